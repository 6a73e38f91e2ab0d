//! Free flight: air control, gravity and the top of a jump.

use glam::DVec3;

use super::Motion;
use super::velocity::Traction;
use crate::math::{EPSILON, EngineVector};

/// A squared horizontal speed at or under this becomes zero, in cm²/s².
const HORIZONTAL_REST: f64 = 1e-3;

/// One sub-step of flight, as planned before anything is hit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flight {
    pub(super) seconds: f32,
    /// The part of `seconds` in which gravity acts.
    gravity_seconds: f32,
    start_velocity: DVec3,
    /// The input, scaled by air control.
    pub(super) acceleration: DVec3,
    travel: DVec3,
}

impl Motion<'_> {
    /// Falls for `remaining` seconds, and returns the time that is left after a landing.
    pub(super) fn fall(&mut self, mut remaining: f32) -> f32 {
        let acceleration = self.air_acceleration();
        while self.has_time(remaining) {
            let flight = self.plan_flight(acceleration, &mut remaining);
            if let Some(hit) = self.move_by(flight.travel)
                && let Some(landing) = self.land_or_deflect(&flight, hit)
            {
                return landing.time_left(remaining);
            }
            if self.state.velocity.flat().length_squared() <= HORIZONTAL_REST {
                self.state.velocity = DVec3::Z * self.state.velocity.z;
            }
        }
        0.0
    }

    fn air_acceleration(&self) -> DVec3 {
        let settings = self.settings;
        let boost = settings.air_control_boost_multiplier;
        let slow = f64::from(settings.air_control_boost_velocity_threshold);
        let control = if boost > 0.0 && self.state.velocity.flat().length_squared() < slow * slow {
            (settings.air_control * boost).min(1.0)
        } else {
            settings.air_control
        };
        self.input.acceleration.flat().times(control).limited_to(settings.max_acceleration.into())
    }

    /// Updates the velocity for the next sub-step, and works out its displacement.
    fn plan_flight(&mut self, acceleration: DVec3, remaining: &mut f32) -> Flight {
        let mut seconds = self.begin_sub_step(remaining);
        let start_velocity = self.state.velocity;
        let held = self.spend_jump_force(seconds);
        let weightless = if self.settings.apply_gravity_while_jumping { 0.0 } else { held };
        let gravity_seconds = seconds - weightless;
        let mut velocity =
            self.flight_velocity(start_velocity, acceleration, seconds, gravity_seconds);

        // Cutting the sub-step at the apex makes a jump equally high at every frame rate.
        let may_split = self.apex_splits < self.settings.max_jump_apex_attempts_per_simulation;
        if may_split && start_velocity.z > 0.0 && velocity.z <= 0.0 {
            let rate = (velocity - start_velocity).per(seconds);
            let to_apex = (-start_velocity.z / rate.z) as f32;
            if f64::from(to_apex) >= EPSILON && to_apex < seconds {
                velocity = (start_velocity + rate.times(to_apex)).flat();
                *remaining += seconds - to_apex;
                seconds = to_apex;
                self.iterations -= 1;
                self.apex_splits += 1;
            }
        }

        self.state.velocity = velocity;
        let weightless = if weightless < seconds { weightless } else { 0.0 };
        let midpoint = (start_velocity + velocity) / 2.0;
        let travel = start_velocity.times(weightless) + midpoint.times(seconds - weightless);
        Flight { seconds, gravity_seconds, start_velocity, acceleration, travel }
    }

    /// The velocity that `flight` would have ended with, had there been no input.
    pub(super) fn unsteered_velocity(&self, flight: &Flight) -> DVec3 {
        self.flight_velocity(
            flight.start_velocity,
            DVec3::ZERO,
            flight.seconds,
            flight.gravity_seconds,
        )
    }

    fn flight_velocity(
        &self,
        start: DVec3,
        acceleration: DVec3,
        seconds: f32,
        gravity_seconds: f32,
    ) -> DVec3 {
        let settings = self.settings;
        let traction = Traction {
            friction: settings.falling_lateral_friction,
            braking_deceleration: settings.braking_deceleration_falling,
            top_speed: settings.max_walk_speed,
        };
        let vertical = start.z - f64::from(settings.gravity()) * f64::from(gravity_seconds);
        self.updated_velocity(start.flat(), acceleration, seconds, traction)
            .with_z(vertical.max((-settings.terminal_velocity).into()))
    }
}
