//! `teleport`: a single claim that is far out of reach.

use surefoot_sim::Surroundings;

use super::{Breach, MovementRule, Observation};
use crate::Rule;

/// A stride is a teleport once it is this far beyond [`REACH_FACTOR`] times its reach, in cm.
/// Anything less is left to the rules that add strides up.
const LEAST_JUMP: f64 = 100.0;

/// Keeps a speed cheat from turning into a teleport whenever moves are lost.
const REACH_FACTOR: f64 = 3.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Teleport;

impl MovementRule for Teleport {
    fn check(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Breach> {
        let stride = seen.stride;
        let step = f64::from(seen.character.settings().movement.max_step_height);
        let rise = stride.allowed_rise.max(0.0);
        let (direction, measured, limit) =
            if stride.run() > LEAST_JUMP + REACH_FACTOR * stride.allowed_run {
                ("", stride.run(), stride.allowed_run)
            } else if stride.rise() > LEAST_JUMP + REACH_FACTOR * rise + step {
                (" up", stride.rise(), rise)
            } else if -stride.rise() > LEAST_JUMP + stride.allowed_drop {
                (" down", -stride.rise(), stride.allowed_drop)
            } else {
                return None;
            };
        let seconds = stride.seconds;
        Some(Breach {
            rule: Rule::Teleport,
            origin: stride.origin,
            measured,
            limit,
            unit: "cm",
            summary: format!(
                "Moved {measured:.0} cm{direction} in {seconds:.3} s; the limit is {limit:.0} cm."
            ),
            effect_could_explain: true,
        })
    }

    fn explains_stride(&self) -> bool {
        true
    }
}
