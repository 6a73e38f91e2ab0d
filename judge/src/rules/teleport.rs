//! `teleport`: a single claim that is far out of reach.

use surefoot_sim::Surroundings;

use super::{Breach, MovementRule, Observation};
use crate::Rule;

/// Keeps a speed cheat from turning into a teleport whenever moves are lost.
const REACH_FACTOR: f64 = 3.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Teleport;

impl MovementRule for Teleport {
    fn check(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Breach> {
        let stride = seen.stride;
        let (step, least) = (seen.powers.step_height, f64::from(seen.rules().teleport.distance));
        let rise = stride.allowed_rise.max(0.0);
        let (direction, measured, limit) =
            if stride.run() > least + REACH_FACTOR * stride.allowed_run {
                ("", stride.run(), stride.allowed_run)
            } else if stride.rise() > least + REACH_FACTOR * rise + step {
                (" up", stride.rise(), rise)
            } else if -stride.rise() > least + stride.allowed_drop {
                (" down", -stride.rise(), stride.allowed_drop)
            } else {
                return None;
            };
        let seconds = stride.seconds;
        let summary = format!(
            "Moved {measured:.0} cm{direction} in {seconds:.3} s; the limit is {limit:.0} cm."
        );
        Some(Breach::new(Rule::Teleport, stride.origin, (measured, limit, "cm"), summary))
    }

    fn explains_stride(&self) -> bool {
        true
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
