//! Which way the character faces. It never affects collision, only abilities.

use super::Motion;
use crate::math::{EPSILON, yaw_of};

/// A yaw this close to its target is left alone, in degrees.
const TOLERANCE: f32 = 1e-3;

impl Motion<'_> {
    pub(super) fn face_controller(&mut self) {
        if let Some(yaw) = self.input.yaw.filter(|_| self.settings.use_controller_rotation_yaw) {
            self.state.yaw = wrapped(yaw);
        }
    }

    pub(super) fn turn(&mut self, seconds: f32) {
        let settings = self.settings;
        let acceleration = self.input.acceleration;
        let target = if settings.orient_rotation_to_movement {
            (acceleration.truncate().length_squared() >= EPSILON).then(|| yaw_of(acceleration))
        } else {
            self.input.yaw.filter(|_| settings.use_controller_desired_rotation)
        };
        let Some(target) = target else { return };
        let rate = settings.rotation_rate_yaw;
        let most = if rate < 0.0 { 180.0 } else { rate * seconds };
        let short_way = wrapped(target - self.state.yaw);
        if short_way.abs() > TOLERANCE {
            self.state.yaw = wrapped(self.state.yaw + short_way.clamp(-most, most));
        }
    }
}

/// The same angle between −180 and 180 degrees.
fn wrapped(degrees: f32) -> f32 {
    if degrees.abs() <= 180.0 { degrees } else { libm::remainderf(degrees, 360.0) }
}
