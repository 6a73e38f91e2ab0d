//! A leap that may be a correction's, held against where a correction could lead.
//!
//! The way from the last claim says nothing then. But the claim must still be behind the best legal
//! run, no higher than that gets, and on this side of every wall.

use serde::{Deserialize, Serialize};
use surefoot_sim::Surroundings;

use super::{Leap, MovementRule, Observation, Residual, Scope, noclip, speed, teleport};
use crate::Rule;
use crate::decision::Size;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnexplainedLeap {}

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
        && seen.is_modelled
        && !seen.disturbances.has_unseen_steps;
    let is_in_the_open = seen.disturbances.is_in_the_open && seen.is_modelled;
    Some(residual.of_measure(match (is_in_the_open, is_ahead) {
        (true, _) => "leap_in_open",
        (false, true) => "leap_ahead",
        (false, false) => "leap",
    }))
}

fn too_high(seen: &Observation<'_>) -> Option<Residual> {
    let (segment, limit) = (seen.segment, f64::from(seen.rules().flight.height));
    let above = (segment.to.location.z - seen.ceiling() - seen.limits.step_height)
        .min(segment.rise() - segment.allowed_rise);
    (above > limit
        && seen.is_modelled
        && !seen.disturbances.has_unseen_steps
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
        let is_teleport = far.as_ref().is_some_and(|it| it.size >= Size::Fourfold);
        let hidden = if is_teleport || leap.from_anchors <= 0.0 {
            None
        } else {
            noclip::behind_wall(seen, world)
        };
        hidden.or(far).or_else(|| too_high(seen))
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
