//! A leap that may be a correction's, held against where a correction could lead.
//!
//! The way from the last claim says nothing then. But the claim must still be behind the best legal
//! run, no higher than that gets, and on this side of every wall.

use serde::{Deserialize, Serialize};
use surefoot_sim::{RuleState, Surroundings};

use super::{Leap, MovementRule, Observation, Residual, Scope, flight, noclip, speed, teleport};
use crate::Rule;
use crate::decision::Size;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnexplainedLeap {
    /// The time of the last search for a way, in seconds on the server's clock if that is known.
    searched: Option<f64>,
}

fn too_far(seen: &Observation<'_>, leap: Leap) -> Option<Residual> {
    let (segment, rules) = (seen.segment, seen.rules());
    let beyond = (segment.run() - segment.allowed_run).min(leap.further);
    let far =
        teleport::out_of_reach(seen).filter(|_| leap.further > rules.teleport.distance.into());
    let residual = far.map(|it| Residual { size: teleport::size_of(seen, leap.further), ..it });
    let residual = residual.or_else(|| {
        let ratio = beyond / f64::from(rules.speed.ahead);
        (ratio > 1.0 && seen.is_modelled).then(|| speed::in_one_move(segment, Size::Slight))
    })?;
    let is_ahead = leap.lead > rules.speed.ahead.into()
        && leap.from_anchors > segment.run() / 2.0
        && seen.is_modelled
        && !seen.disturbances.has_unseen_steps;
    // With no outcomes, a server's track that has strayed says little of where its pawn is.
    let is_tracked = seen.sent.outcome.is_some()
        || seen.comparison.last_anchor_range < rules.teleport.distance.into();
    let is_in_the_open = seen.disturbances.is_in_the_open && seen.is_modelled;
    let lately = seen.disturbances;
    let is_undisturbed = seen.is_modelled
        && !(seen.delays.loses_packets || seen.delays.has_queue())
        && !(lately.is_in_crowd || lately.has_unseen_steps || seen.is_helped());
    let is_replayable = seen.sent.outcome.is_some() && !lately.is_lossy;
    let size = if is_in_the_open && !is_tracked && !is_ahead && residual.size < Size::Tenfold {
        Size::Slight
    } else {
        residual.size
    };
    // Among obstacles such a track stays lost, and each correction then leads away from it.
    if size == Size::Slight && !(is_tracked || is_in_the_open) && leap.lead <= 0.0 {
        return None;
    }
    Some(Residual { size, ..residual }.of_measure(
        match (is_in_the_open, is_ahead, is_undisturbed) {
            (true, ..) => "leap_in_open",
            (_, true, _) => "leap_ahead",
            (.., true) if is_replayable => "leap_without_loss",
            (.., true) if !segment.is_gap() => "leap_on_good_link",
            _ if segment.is_gap() => "leap_in_gap",
            _ => "leap",
        },
    ))
}

fn too_high(seen: &Observation<'_>) -> Option<Residual> {
    let (segment, limit) = (seen.segment, f64::from(seen.rules().flight.height));
    let lately = seen.disturbances;
    let above = (segment.to.location.z - seen.ceiling() - seen.limits.step_height)
        .min(segment.rise() - segment.allowed_rise);
    (above > limit
        && seen.is_modelled
        && !(lately.has_unseen_steps || lately.is_pushed || lately.is_driven)
        && !segment.to.is_on_floor())
    .then(|| {
        let summary =
            format!("Leapt to {above:.0} cm higher than it could get; the limit is {limit:.0} cm.");
        Residual::new(
            Rule::Flight,
            Size::of(above / limit),
            segment.origin,
            (above, limit, "cm"),
            summary,
        )
        .of_measure("leap_up")
    })
}

impl MovementRule for UnexplainedLeap {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let leap = seen.leap.filter(|_| !seen.comparison.is_confirmed)?;
        let far = too_far(seen, leap);
        // Behind a long queue a client takes corrections that are older than any anchor.
        if seen.delays.are_long()
            && seen.is_refused
            && far.as_ref().is_none_or(|it| it.size < Size::Tenfold)
        {
            return None;
        }
        // Steps that the server ran unseen may have begun elsewhere, unless they were in this gap.
        let is_unseen = seen.disturbances.has_unseen_steps
            && leap.from_anchors <= 0.0
            && (seen.is_helped() || !seen.segment.is_gap());
        let is_long = far.as_ref().is_some_and(|it| it.size >= Size::Fourfold);
        // Behind a long queue, the way from a correction may be longer than the search looks.
        let hidden = if is_unseen || (is_long && seen.delays.are_long()) {
            None
        } else {
            noclip::behind_wall(seen, world, &mut self.searched)
        };
        // A long leap is named for its length, and weighed for any other rule that is on.
        let weighed_as = |far: Residual, other: Residual| {
            if seen.rules().state_of(other.rule.label()) != RuleState::On {
                return far;
            }
            Residual { size: far.size.max(other.size), ..far.of_measure(other.measure) }
        };
        if let Some(hidden) = hidden {
            return Some(match far {
                Some(far) if is_long => weighed_as(far, hidden),
                _ => hidden,
            });
        }
        let high = match seen.segment.is_gap() {
            true if seen.is_modelled && leap.from_anchors > 0.0 => {
                flight::has_no_way_up(seen, world)
            }
            _ => too_high(seen),
        };
        match (far, high) {
            (Some(far), Some(high)) if far.rule == Rule::Teleport => Some(weighed_as(far, high)),
            (far, high) => high.or(far),
        }
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
