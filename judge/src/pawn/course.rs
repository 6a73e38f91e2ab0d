//! How a client has been moving, by its claims alone.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode};

use super::SinceClaim;
use crate::reach::{ESTIMATE_SLACK, MoveSegment, MovementLimits};

/// The share of what gravity adds by which an arc may differ from it.
const ARC_SLACK: f64 = 0.05;

/// The most that an arc can begin with, as multiples of the speeds of a run and of a jump.
const STRONGEST_PUSH: [f64; 2] = [3.0, 2.0];

/// What is kept of one segment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    /// The mean, in cm/s.
    pub(crate) velocity: DVec3,
    pub(crate) seconds: f64,
    /// Whether the client may have moved that way by itself, and not by a correction.
    pub(crate) is_own: bool,
    /// How it differs from what the replay did, in cm/s.
    pub(crate) residual: DVec3,
    /// Whether it began and ended in a fall.
    pub(crate) is_airborne: bool,
    /// Whether it is more than one move.
    pub(crate) is_blurred: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Course {
    /// The last two segments, the later first.
    pub(crate) paces: [Pace; 2],
    /// The last velocity that was no leap's, in cm/s.
    steady: DVec3,
    /// The velocity that its present arc began with in cm/s, and the seconds since.
    #[serde(default)]
    arc: Option<(DVec3, f64)>,
    /// Whether its speed on that arc has been voted on.
    #[serde(default)]
    pub(super) is_arc_counted: bool,
}

impl Pace {
    /// Of a segment between two `modes` that ends `residual` cm from the replay's.
    pub(super) fn of(
        segment: &MoveSegment,
        residual: DVec3,
        modes: [Mode; 2],
        since: &SinceClaim,
    ) -> Self {
        Self {
            velocity: segment.mean_velocity(),
            seconds: segment.seconds,
            is_own: true,
            residual: residual * segment.seconds.recip(),
            is_airborne: modes == [Mode::Falling; 2],
            is_blurred: since.moves > 1 || since.has_missing_moves,
        }
    }
}

impl Course {
    /// How a segment differs from going on as before, in cm.
    pub(super) fn kink(&self, segment: &MoveSegment) -> DVec3 {
        let [last, steady] = [self.paces[0].velocity, self.steady].map(|it| segment.kink(it));
        if last.length_squared() < steady.length_squared() { last } else { steady }
    }

    /// Takes note of the next segment, and gives the seconds for which it has been in one free fall.
    /// All of its velocity in that time has come from one event.
    pub(super) fn follow_arc(&mut self, pace: &Pace, limits: &MovementLimits) -> f64 {
        let since_last = pace.seconds.midpoint(self.paces[0].seconds);
        let goes_on = |&(start, seconds): &(DVec3, f64)| {
            let fall = limits.gravity * seconds;
            let due = (start.z - fall).max(-limits.terminal_speed);
            let fastest = start.truncate().length().max(limits.run_speed) + ESTIMATE_SLACK;
            (pace.velocity.z - due).abs() <= ESTIMATE_SLACK / 2.0 + ARC_SLACK * fall
                && pace.velocity.truncate().length() <= fastest
        };
        let arc = self.arc.map(|(start, seconds)| (start, seconds + since_last)).filter(goes_on);
        let is_plausible = pace.velocity.truncate().length()
            <= STRONGEST_PUSH[0] * limits.run_speed
            && pace.velocity.z <= STRONGEST_PUSH[1] * limits.jump_speed;
        let begun = is_plausible.then_some((pace.velocity, 0.0));
        self.arc = arc.or(begun).filter(|_| pace.is_airborne);
        self.arc.map_or(0.0, |(_, seconds)| seconds)
    }

    /// The next segment is none that `follow_arc` needs to see.
    pub(super) fn end_arc(&mut self) {
        (self.arc, self.is_arc_counted) = (None, false);
    }

    pub(super) fn push(&mut self, pace: Pace, is_leap: bool) {
        self.paces = [pace, self.paces[0]];
        if !is_leap {
            self.steady = pace.velocity;
        }
    }
}
