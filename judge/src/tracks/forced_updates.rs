//! The steps that a server makes by itself for a silent client.

use serde::{Deserialize, Serialize};
use surefoot_sim::{ClientMove, Input, NetworkSettings};

/// A server ignores a move that is less than this after the timestamp that it has, in seconds.
const SHORTEST_MOVE: f32 = 1e-6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ForcedUpdates {
    /// Of the last move that the server ran.
    input: Input,
    /// The timestamp that they have taken the server to, while the client is behind it.
    until: Option<f32>,
    /// Whether the match has reported one.
    are_reported: bool,
}

impl ForcedUpdates {
    pub(crate) fn are_reported(&self) -> bool {
        self.are_reported
    }

    /// Notes one of `seconds` after the move with the timestamp `last`, and gives its input.
    pub(crate) fn begin(&mut self, last: f32, seconds: f32) -> Input {
        (self.until, self.are_reported) = (Some(self.until.unwrap_or(last) + seconds), true);
        self.input
    }

    pub(crate) fn forget(&mut self) {
        self.until = None;
    }

    /// The part of a move's `delta` that the server runs: none of what it has run already.
    pub(crate) fn left_of(
        &mut self,
        received: &ClientMove<'_>,
        delta: f32,
        network: &NetworkSettings,
    ) -> f32 {
        let left = self.until.map_or(delta, |until| {
            let period = network.min_time_between_time_stamp_resets;
            let has_reset = received.timestamp - until < -period / 2.0;
            received.timestamp - if has_reset { until - period } else { until }
        });
        if left < SHORTEST_MOVE {
            return 0.0;
        }
        (self.until, self.input) = (None, received.input);
        left.min(delta)
    }
}
