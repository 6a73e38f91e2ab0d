//! `teleport`: a single claim that is far out of reach.

use serde::{Deserialize, Serialize};
use surefoot_sim::Surroundings;

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::decision::Size;

/// Keeps a speed cheat from turning into a teleport whenever moves are lost.
const REACH_FACTOR: f64 = 3.0;

/// Nothing honest puts a client this many times the rule's distance out of reach: 20 m by default.
const IMPOSSIBLE: f64 = 20.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Teleport {}

/// Whether physics that nothing describes may have thrown it, and its server has put that right.
fn is_games_own(seen: &Observation<'_>) -> bool {
    seen.is_refused && seen.disturbances.is_driven && !seen.is_modelled
}

/// The size of a claim that is `beyond` cm further than anything explains.
pub(super) fn size_of(seen: &Observation<'_>, beyond: f64) -> Size {
    let ratio = beyond / f64::from(seen.rules().teleport.distance);
    // A pawn under it may have been teleported, and a correction may be in that pawn's frame or very old.
    let lately = seen.disturbances;
    let is_behind_run = seen.leap.is_some_and(|it| it.lead <= 0.0);
    let may_be_far = ((lately.has_effect || is_behind_run) && seen.delays.has_queue())
        || (seen.is_refused && (lately.is_in_crowd || seen.delays.are_long()));
    let may_be_framed =
        lately.is_carried || is_games_own(seen) || (seen.may_be_corrected && may_be_far);
    if ratio >= IMPOSSIBLE && !may_be_framed { Size::Impossible } else { Size::of(ratio) }
}

/// The way from the last claim, if that is far out of reach.
pub(super) fn out_of_reach(seen: &Observation<'_>) -> Option<Residual> {
    let (segment, least) = (seen.segment, f64::from(seen.rules().teleport.distance));
    let (run, rise, drop) =
        (segment.allowed_run, segment.allowed_rise.max(0.0), segment.allowed_drop);
    let ways = [
        ("", segment.run(), run, REACH_FACTOR * run),
        (" up", segment.rise(), rise, REACH_FACTOR * rise + seen.limits.step_height),
        (" down", -segment.rise(), drop, drop),
    ];
    let (direction, measured, limit, _) = ways.into_iter().find(|way| way.1 > least + way.3)?;
    let seconds = segment.seconds;
    let summary =
        format!("Moved {measured:.0} cm{direction} in {seconds:.3} s; the limit is {limit:.0} cm.");
    let size = size_of(seen, measured - limit);
    Some(Residual::new(Rule::Teleport, size, segment.origin, (measured, limit, "cm"), summary))
}

/// A base that the client sees late puts a claim wherever that base has got to.
pub(super) fn attribute(residual: &mut Residual, seen: &Observation<'_>) {
    // A lost move may have held anything that a game of its own can do.
    let is_unseen = seen.is_refused && !seen.is_modelled && seen.delays.loses_packets;
    if residual.rule == Rule::Teleport && seen.disturbances.is_carried {
        residual.measure = "leap_on_base";
    } else if residual.rule == Rule::Teleport && (is_unseen || is_games_own(seen)) {
        residual.measure = "leap";
    }
}

impl MovementRule for Teleport {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        // The game's own code may have moved both, if not quite alike.
        let least = f64::from(seen.rules().teleport.distance);
        let is_with_server = seen
            .own_outcome
            .is_some_and(|it| it.location.distance(seen.segment.to.location) < least);
        out_of_reach(seen).filter(|_| !is_with_server)
    }

    fn scope(&self) -> Scope {
        Scope::Steps
    }

    fn explains_segment(&self) -> bool {
        true
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
