//! Room in the bounds for a server's launches and pushes, which a client applies late.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec2, DVec3, Mode};

use super::{Arrival, MovementLimits, Reach};
use crate::tolerance::IN_FLIGHT;

/// A claim shows a launch from this share of its velocity on, and this multiple of the pawn's own.
const SHOWS_FROM: f64 = 0.5;
const BEYOND_OWN: f64 = 1.25;

/// It has been taken once it has shown in this many claims. One or two may be another pawn's pushes.
const TAKEN_AFTER: u8 = 3;

/// A server's launch that the client may apply at any moment for a while, and only once.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Launch {
    velocity: DVec3,
    /// In seconds: its age, and the longest that the link has meanwhile taken.
    age: f64,
    #[serde(default)]
    deadline: f64,
    /// In how many claims it has shown, unless something else could look like it.
    #[serde(default)]
    shown: Option<u8>,
}

impl Reach {
    pub(crate) fn expect_launch(&mut self, limits: &MovementLimits, velocity: DVec3) {
        let had = DVec2::new(self.run_speed.max(limits.run_speed), self.rise_speed);
        let is_plain = self.launch.is_none() && !had.cmpge(least_shown(limits, velocity)).any();
        self.expect(velocity, is_plain.then_some(0));
    }

    fn expect(&mut self, velocity: DVec3, shown: Option<u8>) {
        // The client may apply an earlier launch late too, so the stronger of the two stands.
        let earlier = self.launch.map_or(DVec3::ZERO, |launch| launch.velocity);
        let run = velocity.truncate().length().max(earlier.x);
        let velocity = DVec3::new(
            run,
            0.0,
            if earlier.z > 0.0 { earlier.z.max(velocity.z) } else { velocity.z },
        );
        self.launch = Some(Launch { velocity, age: 0.0, deadline: IN_FLIGHT.into(), shown });
    }

    /// The client may add `change` to whatever velocity it has by then, in cm/s.
    pub(crate) fn expect_push(&mut self, limits: &MovementLimits, change: DVec3) {
        let earlier = self.launch.map_or(DVec3::ZERO, |launch| launch.velocity);
        let run = self.run_speed.max(limits.run_speed).max(earlier.x) + change.truncate().length();
        let rise = self.rise_speed.max(limits.jump_speed).max(earlier.z) + change.z;
        self.fall_speed -= change.z.min(0.0);
        let rise = if change.z > 0.0 { rise } else { -limits.terminal_speed };
        self.expect(DVec3::new(run, 0.0, rise), None);
    }

    /// Whether a server's launch or push may still show.
    pub(crate) fn expects_push(&self) -> bool {
        self.launch.is_some()
    }

    pub(super) fn allow_launch(&mut self, limits: &MovementLimits, arrival: &Arrival<'_>) {
        let Some(mut launch) = self.launch else { return };
        self.allow(launch.velocity);
        launch.age += arrival.seconds;
        launch.deadline = launch.deadline.max(arrival.deadline);

        let least = least_shown(limits, launch.velocity);
        let ability = if arrival.may_use_ability { limits.burst_speed } else { 0.0 };
        let velocity = parts_of((arrival.stance.location - self.last.location) / arrival.seconds);
        let is_launch = velocity.min(parts_of(launch.velocity)).cmpge(least)
            & least.cmpgt(DVec2::splat(ability.max(self.driven_speed)));
        // A correction may bring it once more.
        let shows = is_launch.any() && arrival.mode == Mode::Falling && !arrival.may_be_corrected;
        launch.shown = launch.shown.map(|count| count + u8::from(shows));
        let is_over = launch.shown >= Some(TAKEN_AFTER) || launch.age >= launch.deadline;
        self.launch = (!is_over).then_some(launch);
    }
}

/// The speeds over the ground and upward that only a launch at `velocity` gives, in cm/s.
fn least_shown(limits: &MovementLimits, velocity: DVec3) -> DVec2 {
    (SHOWS_FROM * parts_of(velocity))
        .max(BEYOND_OWN * DVec2::new(limits.run_speed, limits.jump_speed))
}

/// Over the ground, and upward.
fn parts_of(velocity: DVec3) -> DVec2 {
    DVec2::new(velocity.truncate().length(), velocity.z)
}
