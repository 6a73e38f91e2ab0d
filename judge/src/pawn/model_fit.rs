//! Whether a game server's own steps show that the profile does not describe its game.

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

/// A step that is further from the reference's is another game's physics, in cm.
const OTHER_PHYSICS: f64 = 0.25;

/// In seconds, and in cm/s.
const LONG_STEP: f64 = 0.05;
const VELOCITY_ROUNDING: f64 = 0.2;

/// No contact that the reference missed makes a step this much longer or higher, in cm.
const PLAINLY_MORE: f64 = 2.0;

/// Other steps show a gap once this many have come together. This many are forgotten in a second.
const MISSES: f32 = 4.0;
const FORGOTTEN: f32 = 2.0;

/// For how long a gap that has shown itself is taken to be there, in seconds.
const GAP_LASTS: f32 = 60.0;

/// The profile is taken to describe a game once their pawns have run alike for this long, in seconds.
const PROVEN_AFTER: f32 = 1.5;

/// A slower pawn says nothing of the game's top speed, in cm/s.
const RUNNING: f64 = 150.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ModelFit {
    /// Whether the server has shown a step of its own.
    is_tested: bool,
    misses: f32,
    /// In seconds: for how much longer a gap holds, and for how long the two have run alike.
    gap_for: f32,
    agreed_for: f32,
}

impl ModelFit {
    pub(super) fn age(&mut self, seconds: f32) {
        self.misses = (self.misses - FORGOTTEN * seconds).max(0.0);
        self.gap_for = (self.gap_for - seconds).max(0.0);
    }

    pub(super) fn has_gap(&self) -> bool {
        self.gap_for > 0.0
    }

    pub(super) fn note_outcome(&mut self) {
        self.is_tested = true;
    }

    pub(super) fn is_tested(&self) -> bool {
        self.is_tested
    }

    pub(super) fn holds(&self) -> bool {
        !self.has_gap() && self.agreed_for >= PROVEN_AFTER
    }

    /// Notes a walk of `seconds` that is the reference's, and ends at `velocity` in cm/s.
    pub(super) fn note_match(&mut self, seconds: f32, velocity: DVec3) {
        if self.agreed_for < PROVEN_AFTER && velocity.length_squared() > RUNNING * RUNNING {
            self.agreed_for += seconds;
        }
    }

    /// Whether a step that ends `residual` cm from the reference's differs from it.
    pub(super) fn differs(residual: DVec3) -> bool {
        residual.length_squared() > OTHER_PHYSICS * OTHER_PHYSICS
    }

    /// Of two velocities in cm/s.
    pub(super) fn is_same_velocity(one: DVec3, other: DVec3) -> bool {
        one.distance(other) <= 5.0 * VELOCITY_ROUNDING
    }

    /// What rising `faster` cm/s than the reference after `seconds` would make of a long step, in cm.
    /// A short one shows another jump or gravity in its velocity alone.
    pub(super) fn height_of(faster: f64, seconds: f64) -> f64 {
        (faster - VELOCITY_ROUNDING).max(0.0) / seconds.min(LONG_STEP) * LONG_STEP * LONG_STEP
    }

    /// Notes a step that differs for no known reason, and ends at `velocity` in cm/s.
    pub(super) fn note_miss(&mut self, residual: DVec3, velocity: DVec3) {
        let further = residual.dot(velocity.normalize_or_zero());
        self.misses = (self.misses + 1.0).min(MISSES);
        if further > PLAINLY_MORE || self.misses >= MISSES {
            self.gap_for = GAP_LASTS;
        }
    }
}
