//! Steering, accelerating and braking.

use glam::DVec3;

use super::{MIN_TICK, Motion};
use crate::math::{EPSILON, EngineVector};

/// A squared speed must pass the squared limit by this factor to count as over it.
const OVER_LIMIT: f64 = 1.01;

/// Speed at which braking snaps to rest, in cm/s.
const BRAKE_TO_STOP: f64 = 10.0;

/// What a mode brings to the velocity update.
#[derive(Debug, Clone, Copy)]
pub(super) struct Traction {
    /// In 1/s.
    pub(super) friction: f32,
    /// In cm/s².
    pub(super) braking_deceleration: f32,
    /// At full input, in cm/s.
    pub(super) top_speed: f32,
}

impl Motion<'_> {
    /// The velocity after `seconds` under `acceleration`.
    pub(super) fn updated_velocity(
        &self,
        velocity: DVec3,
        acceleration: DVec3,
        seconds: f32,
        traction: Traction,
    ) -> DVec3 {
        let limit = (traction.top_speed * self.analog).max(self.settings.min_analog_walk_speed);
        let limit = f64::from(limit);
        let is_over = |velocity: DVec3| velocity.length_squared() > OVER_LIMIT * limit * limit;
        if acceleration == DVec3::ZERO {
            return self.braked(velocity, seconds, traction);
        }

        let turned = if is_over(velocity) {
            let braked = self.braked(velocity, seconds, traction);
            let overshot =
                braked.length_squared() < limit * limit && acceleration.dot(velocity) > 0.0;
            if overshot { velocity.direction() * limit } else { braked }
        } else {
            let aimed = acceleration.direction() * velocity.length();
            velocity - (velocity - aimed).times((traction.friction * seconds).min(1.0))
        };
        // Excess speed can be steered, but not added to.
        let most = if is_over(turned) { turned.length() } else { limit };
        (turned + acceleration.times(seconds)).limited_to(most)
    }

    fn braked(&self, mut velocity: DVec3, seconds: f32, traction: Traction) -> DVec3 {
        let settings = self.settings;
        let friction = if settings.use_separate_braking_friction {
            settings.braking_friction
        } else {
            traction.friction
        };
        let drag = friction * settings.braking_friction_factor;
        let deceleration = traction.braking_deceleration;
        if velocity == DVec3::ZERO || (drag == 0.0 && deceleration == 0.0) {
            return velocity;
        }

        let longest = settings.braking_sub_step_time.clamp(1.0 / 75.0, 1.0 / 20.0);
        let forward = velocity.direction();
        let mut remaining = seconds.min(LONGEST_BRAKING);
        while remaining >= MIN_TICK {
            let splits = remaining > longest && drag > 0.0;
            let step = if splits { longest.min(remaining / 2.0) } else { remaining };
            remaining -= step;
            velocity -= (velocity.times(drag) + forward.times(deceleration)).times(step);
            if velocity.dot(forward) <= 0.0 {
                return DVec3::ZERO;
            }
        }
        let rest = if deceleration > 0.0 { BRAKE_TO_STOP * BRAKE_TO_STOP } else { EPSILON };
        if velocity.length_squared() <= rest { DVec3::ZERO } else { velocity }
    }
}

/// Bounds the braking loop, in seconds. No real sub-step comes near it.
const LONGEST_BRAKING: f32 = 10.0;
