//! Keeping count of what a player has drawn on an allowance, and since when.

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

use crate::allowance::ROUNDING;

/// A player's running totals, in cm. What an incident was worth is a difference between two of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Strayed {
    /// How far its claims have left the replay.
    pub(crate) client: f64,
    /// The same for the server's outcomes.
    pub(crate) server: f64,
    /// How far its claims have gone in other modes than walking.
    pub(crate) aloft: f64,
    /// The part of that in which the server went along.
    pub(crate) aloft_accepted: f64,
}

impl std::ops::AddAssign for Strayed {
    fn add_assign(&mut self, more: Self) {
        self.client += more.client;
        self.server += more.server;
        self.aloft += more.aloft;
        self.aloft_accepted += more.aloft_accepted;
    }
}

/// When and where something began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// On the client's clock, in seconds.
    pub(crate) timestamp: f32,
    /// The last believable location, in cm.
    pub(crate) location: Option<DVec3>,
    #[serde(default)]
    pub(crate) strayed: Strayed,
}

/// What a player has drawn from one allowance. Staying under the limit pays it back, but builds no
/// credit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Overdraft {
    owed: f64,
    /// The rest describes the time since nothing was owed.
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) taken: f64,
    pub(crate) allowed: f64,
}

/// One move's use of an allowance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Draw {
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) taken: f64,
    pub(crate) allowed: f64,
    /// What the allowance regains in this move, on top of `allowed`.
    pub(crate) refill: f64,
}

impl Overdraft {
    pub(crate) fn is_owing(&self) -> bool {
        self.owed > ROUNDING
    }

    /// Whether the next draw starts afresh.
    pub(crate) fn is_paid(&self) -> bool {
        self.owed <= 0.0
    }

    /// Books a move, and says whether it overdraws an allowance of this `size`.
    pub(crate) fn exceeds(&mut self, size: f64, draw: Draw) -> bool {
        if self.is_paid() {
            *self = Self { origin: draw.origin, ..Self::default() };
        }
        self.seconds += draw.seconds;
        self.taken += draw.taken;
        self.allowed += draw.allowed;
        self.owed += draw.taken - draw.allowed - draw.refill;
        let exceeded = self.owed > size;
        if exceeded {
            // The excess has been answered for, and rounding alone must not prolong the incident.
            self.owed = size - ROUNDING;
        }
        exceeded
    }
}
