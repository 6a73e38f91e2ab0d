//! Free flight: air control, gravity and the top of a jump.

use glam::DVec3;

use super::Motion;
use super::swimming::Departure;
use super::travel::free_share;
use crate::math::{EPSILON, EngineVector};

/// A squared horizontal speed at or under this becomes zero, in cm²/s².
const HORIZONTAL_REST: f64 = 1e-3;

/// One sub-step of flight, as planned before anything is hit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flight {
    pub(super) seconds: f32,
    /// The part of `seconds` in which gravity acts.
    gravity_seconds: f32,
    pub(super) start: DVec3,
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
            let hit = self.move_by(flight.travel);
            if self.follow_water() {
                let departure =
                    Departure { location: flight.start, velocity: flight.start_velocity };
                let unused = flight.seconds * (1.0 - free_share(hit));
                return self.plunge(departure, flight.seconds, remaining + unused);
            }
            if let Some(landing) = hit.and_then(|hit| self.land_or_deflect(&flight, hit)) {
                return landing.time_left(remaining);
            }
            if self.state.velocity.flat().length_squared() <= HORIZONTAL_REST {
                self.state.velocity = DVec3::Z * self.state.velocity.z;
            }
        }
        0.0
    }

    fn air_acceleration(&self) -> DVec3 {
        if self.is_driven() {
            return DVec3::ZERO;
        }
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
        let layered_start = self.state.velocity;
        let mut seconds = self.begin_sub_step(remaining);
        let start_velocity = self.state.velocity;
        let held = self.spend_jump_force(seconds);
        let weightless = if self.settings.apply_gravity_while_jumping { 0.0 } else { held };
        let gravity_seconds = seconds - weightless;
        self.state.velocity =
            self.flight_velocity(start_velocity, acceleration, seconds, gravity_seconds);
        self.apply_root_motion(seconds);
        let mut velocity = self.state.velocity;

        // Cutting the sub-step at the apex makes a jump equally high at every frame rate.
        let may_split = self.apex_splits < self.settings.max_jump_apex_attempts_per_simulation;
        if may_split && layered_start.z > 0.0 && velocity.z <= 0.0 {
            let rate = (velocity - layered_start).per(seconds);
            let to_apex = (-layered_start.z / rate.z) as f32;
            if f64::from(to_apex) >= EPSILON && to_apex < seconds {
                velocity = (layered_start + rate.times(to_apex)).flat();
                self.state.root_motion.rewind(seconds - to_apex);
                *remaining += seconds - to_apex;
                seconds = to_apex;
                self.iterations -= 1;
                self.apex_splits += 1;
            }
        }

        self.state.velocity = velocity;
        let weightless = if weightless < seconds { weightless } else { 0.0 };
        let midpoint = (layered_start + velocity) / 2.0;
        let travel = layered_start.times(weightless) + midpoint.times(seconds - weightless);
        Flight {
            seconds,
            gravity_seconds,
            start: self.state.location,
            start_velocity,
            acceleration,
            travel,
        }
    }

    /// The velocity that `flight` would have ended with, had there been no input.
    pub(super) fn unsteered_velocity(&self, flight: &Flight) -> DVec3 {
        self.flight_velocity(
            flight.start_velocity,
            DVec3::ZERO,
            flight.seconds,
            flight.gravity_seconds,
        ) + self.layers.addition.unwrap_or_default()
    }

    fn flight_velocity(
        &self,
        start: DVec3,
        acceleration: DVec3,
        seconds: f32,
        gravity_seconds: f32,
    ) -> DVec3 {
        let vertical = start.z - f64::from(self.settings.gravity()) * f64::from(gravity_seconds);
        self.updated_velocity(start.flat(), acceleration, seconds)
            .with_z(vertical.max((-self.terminal_velocity()).into()))
    }

    /// In cm/s.
    pub(super) fn terminal_velocity(&self) -> f32 {
        self.medium().terminal_velocity.unwrap_or(self.settings.terminal_velocity)
    }
}
