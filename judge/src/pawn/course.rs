//! How a client has been moving, by its claims alone.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode};

use super::SinceClaim;
use crate::reach::MoveSegment;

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

    pub(super) fn push(&mut self, pace: Pace, is_leap: bool) {
        self.paces = [pace, self.paces[0]];
        if !is_leap {
            self.steady = pace.velocity;
        }
    }
}
