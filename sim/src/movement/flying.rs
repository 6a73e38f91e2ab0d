//! Flying, and the free movement that swimming and abilities share with it.

use glam::DVec3;

use super::Motion;
use crate::collision::Hit;
use crate::math::EngineVector;

/// A face whose normal rises or falls less than this may be the side of a step.
const STEP_SIDE_Z: f64 = 0.2;
/// The downward part of a direction in which a step is tried.
const STEPPING_DESCENT: std::ops::Range<f64> = -0.2..0.5;

impl Motion<'_> {
    /// Flies for all of `seconds`.
    pub(super) fn fly(&mut self, seconds: f32) -> f32 {
        self.begin_whole_step();
        if !self.is_driven() {
            if self.settings.cheat_flying && self.input.acceleration == DVec3::ZERO {
                self.state.velocity = DVec3::ZERO;
            }
            self.accelerate(seconds);
        }
        self.apply_root_motion(seconds);
        self.glide(seconds);
        self.follow_water();
        0.0
    }

    /// Moves at the velocity for `seconds`, stepping over or sliding along what is in the way.
    /// The velocity becomes what was achieved.
    pub fn glide(&mut self, seconds: f32) {
        let mut start = self.state.location;
        let travel = self.state.velocity.times(seconds);
        if let Some(hit) = self.move_by(travel) {
            start.z += self.step_or_slide(travel, &hit);
        }
        if !self.teleported && !self.is_driven() && seconds > 0.0 {
            self.state.velocity = (self.state.location - start).per(seconds);
        }
    }

    /// Spends what `hit` left of `travel`. It gives the height gained by stepping, which is no speed.
    pub(super) fn step_or_slide(&mut self, travel: DVec3, hit: &Hit) -> f64 {
        let (height, unused) = (self.state.location.z, 1.0 - hit.fraction);
        let may_step = hit.impact_normal.z.abs() < STEP_SIDE_Z
            && STEPPING_DESCENT.contains(&-self.state.velocity.direction().z);
        if may_step && self.step_up(travel.times(unused), hit).is_some() {
            return self.state.location.z - height;
        }
        self.slide(travel, unused, hit);
        0.0
    }
}
