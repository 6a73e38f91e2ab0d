//! Room in the bounds for a server's launches and pushes, which a client applies late.

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

use super::{MovementLimits, Reach};
use crate::tolerance::IN_FLIGHT;

/// A server's launch that the client may apply at any moment for a while.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Launch {
    velocity: DVec3,
    /// In seconds: its age, and the longest that the link has meanwhile taken.
    age: f64,
    #[serde(default)]
    deadline: f64,
}

impl Reach {
    pub(crate) fn expect_launch(&mut self, velocity: DVec3) {
        // The client may apply an earlier launch late too, so the stronger of the two stands.
        let earlier = self.launch.map_or(DVec3::ZERO, |launch| launch.velocity);
        let run = velocity.truncate().length().max(earlier.x);
        let velocity = DVec3::new(
            run,
            0.0,
            if earlier.z > 0.0 { earlier.z.max(velocity.z) } else { velocity.z },
        );
        self.launch = Some(Launch { velocity, age: 0.0, deadline: IN_FLIGHT.into() });
    }

    /// The client may add `change` to whatever velocity it has by then, in cm/s.
    pub(crate) fn expect_push(&mut self, limits: &MovementLimits, change: DVec3) {
        let earlier = self.launch.map_or(DVec3::ZERO, |launch| launch.velocity);
        let run = self.run_speed.max(limits.run_speed).max(earlier.x) + change.truncate().length();
        let rise = self.rise_speed.max(limits.jump_speed).max(earlier.z) + change.z;
        self.fall_speed -= change.z.min(0.0);
        self.expect_launch(DVec3::new(
            run,
            0.0,
            if change.z > 0.0 { rise } else { -limits.terminal_speed },
        ));
    }

    /// Whether a server's launch or push may still show.
    pub(crate) fn expects_push(&self) -> bool {
        self.launch.is_some()
    }

    pub(super) fn allow_launch(&mut self, seconds: f64, deadline: f64) {
        if let Some(Launch { velocity, age, deadline: longest }) = self.launch {
            self.allow(velocity);
            let (age, deadline) = (age + seconds, deadline.max(longest));
            self.launch = (age < deadline).then_some(Launch { velocity, age, deadline });
        }
    }
}
