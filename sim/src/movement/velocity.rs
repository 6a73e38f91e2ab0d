//! Steering, accelerating and braking.

use glam::DVec3;

use super::{MIN_TICK, Motion};
use crate::math::{EPSILON, EngineVector};
use crate::mode::Mode;

/// A squared speed must pass the squared limit by this factor to count as over it.
const OVER_LIMIT: f64 = 1.01;

/// Speed at which braking snaps to rest, in cm/s.
const BRAKE_TO_STOP: f64 = 10.0;

/// What a mode brings to the velocity update.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Traction {
    /// How quickly velocity turns towards the input, in 1/s.
    pub friction: f32,
    /// Drag while braking, in 1/s.
    pub braking_drag: f32,
    /// Constant deceleration while braking, in cm/s².
    pub braking_deceleration: f32,
    /// Drag at all times, in 1/s.
    pub fluid_drag: f32,
    /// At full input, in cm/s.
    pub top_speed: f32,
    /// The top speed under the faintest input, in cm/s.
    pub least_top_speed: f32,
}

impl Motion<'_> {
    /// That of the present mode, as the abilities have adjusted it.
    pub fn traction(&self) -> Traction {
        let (settings, mode) = (self.settings, self.state.mode);
        let fluid = || self.medium().fluid_friction.unwrap_or(settings.fluid_friction) / 2.0;
        let (friction, braking_deceleration, top_speed) = match mode {
            Mode::Walking | Mode::NavWalking => (
                settings.ground_friction,
                settings.braking_deceleration_walking,
                if self.state.crouched {
                    settings.max_walk_speed_crouched
                } else {
                    settings.max_walk_speed
                },
            ),
            Mode::Falling => (
                settings.falling_lateral_friction,
                settings.braking_deceleration_falling,
                settings.max_walk_speed,
            ),
            Mode::Flying => (fluid(), settings.braking_deceleration_flying, settings.max_fly_speed),
            Mode::Swimming => (
                fluid() * self.immersion() as f32,
                settings.braking_deceleration_swimming,
                settings.max_swim_speed,
            ),
            Mode::None | Mode::Custom(_) => (0.0, 0.0, settings.max_custom_movement_speed),
        };
        let braking_friction = if settings.use_separate_braking_friction {
            settings.braking_friction
        } else {
            friction
        };
        let has_least = mode.is_ground() || mode == Mode::Falling;
        let mut traction = Traction {
            friction,
            braking_drag: braking_friction * settings.braking_friction_factor,
            braking_deceleration,
            fluid_drag: if matches!(mode, Mode::Flying | Mode::Swimming) { friction } else { 0.0 },
            top_speed,
            least_top_speed: if has_least { settings.min_analog_walk_speed } else { 0.0 },
        };
        for (ability, memory) in self.character.abilities().iter().zip(&self.state.memory) {
            ability.adjust_traction(mode, memory, &mut traction);
        }
        traction
    }

    /// Updates the velocity by the input and the mode's traction.
    pub(super) fn accelerate(&mut self, seconds: f32) {
        let input = self.input.acceleration;
        let input = if self.state.mode.is_ground() { input.flat() } else { input };
        self.state.velocity = self.updated_velocity(self.state.velocity, input, seconds);
    }

    /// The engine's velocity update: `velocity` after `seconds` under `acceleration` and the
    /// present [`traction`](Self::traction).
    pub fn updated_velocity(&self, velocity: DVec3, acceleration: DVec3, seconds: f32) -> DVec3 {
        let traction = self.traction();
        let limit = f64::from((traction.top_speed * self.analog).max(traction.least_top_speed));
        let is_over = |velocity: DVec3| velocity.length_squared() > OVER_LIMIT * limit * limit;
        let after_drag = 1.0 - (traction.fluid_drag * seconds).min(1.0);
        if acceleration == DVec3::ZERO {
            return self.braked(velocity, seconds, traction).times(after_drag);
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
        let turned = turned.times(after_drag);
        // Excess speed can be steered, but not added to.
        let most = if is_over(turned) { turned.length() } else { limit };
        (turned + acceleration.times(seconds)).limited_to(most)
    }

    fn braked(&self, mut velocity: DVec3, seconds: f32, traction: Traction) -> DVec3 {
        let (drag, deceleration) = (traction.braking_drag, traction.braking_deceleration);
        if velocity == DVec3::ZERO || (drag == 0.0 && deceleration == 0.0) {
            return velocity;
        }

        let longest = self.settings.braking_sub_step_time.clamp(1.0 / 75.0, 1.0 / 20.0);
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
