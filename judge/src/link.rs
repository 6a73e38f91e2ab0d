//! How long messages take between a game server and one client.

use serde::{Deserialize, Serialize};

use crate::timeline::Interval;
use crate::tolerance::IN_FLIGHT;

/// A link counts as one that loses packets for this long after it has lost one, in seconds.
const LOSSY_FOR: f32 = 10.0;

/// A client forgets its moves once 96 are unanswered, and ignores the corrections to those. That
/// may happen from this delay on, in a queue or there and back, and for up to this long, in seconds.
const CONGESTED_FROM: [f32; 2] = [0.3, 0.8];
const LONGEST_CONGESTION: f32 = 30.0;

/// From this delay on, nothing that a client hears of can be timed, in seconds.
const DELAYED_FROM: f32 = 2.0;

/// Times are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Link {
    /// If the server reports it.
    pub(crate) round_trip: Option<f32>,
    /// For how much longer it counts as one that loses packets.
    lossy_for: f32,
    /// For how long its client may have been unable to take a correction.
    congested_for: f32,
}

/// How late things may show in a client's moves, in seconds of its clock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Delays {
    /// News that is sent reliably, such as a grant.
    pub(crate) deadline: f32,
    /// A correction, which is sent once.
    pub(crate) correction: f32,
    /// The part of that which is due to a queue.
    pub(crate) queue: f32,
    /// The longest that its moves have lately waited, which unlike `queue` does not grow as that goes on.
    pub(crate) wait: f32,
    pub(crate) loses_packets: bool,
}

impl Link {
    /// `queue` is how long its moves are waiting, in seconds.
    pub(crate) fn observe(&mut self, interval: &Interval, queue: f32) {
        let is_congested = queue > CONGESTED_FROM[0] || self.round_trip > Some(CONGESTED_FROM[1]);
        let change = if is_congested { interval.delta } else { -interval.delta };
        self.congested_for = (self.congested_for + change).clamp(0.0, LONGEST_CONGESTION);
        self.lossy_for = if interval.surely_lossy {
            LOSSY_FOR
        } else {
            (self.lossy_for - interval.delta).max(0.0)
        };
    }

    /// `usual` is the round trip of a player for whom none is reported.
    pub(crate) fn delays(&self, usual: f32, queue: f32, dilation: f32) -> Delays {
        let (round_trip, loses_packets) = (self.round_trip.unwrap_or(usual), self.lossy_for > 0.0);
        // Each lost packet costs another round trip, and even a link with no loss so far may lose one.
        let deadline = if loses_packets { 4.0 * round_trip + 1.0 } else { 2.0 * round_trip + 0.2 };
        let correction = match self.round_trip {
            Some(round_trip) => 1.5 * round_trip + 0.3,
            None => IN_FLIGHT.max(1.5 * usual),
        };
        // The same queue may hold up both directions.
        let deadline = deadline * dilation.max(1.0) + 2.0 * queue;
        // It falls as the age of what waited goes on rising, and so has to be twice that.
        let (wait, queue) = (queue, queue + 2.0 * self.congested_for);
        let correction = correction * dilation.max(1.0) + queue;
        Delays { deadline, correction, queue, wait, loses_packets }
    }
}

impl Delays {
    /// Whether the client may have run out of saved moves, and take corrections that are very old.
    pub(crate) fn has_queue(&self) -> bool {
        self.queue >= CONGESTED_FROM[0]
    }

    pub(crate) fn are_long(&self) -> bool {
        self.queue >= DELAYED_FROM
    }
}
