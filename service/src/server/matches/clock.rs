//! Tells the time of a match from its events alone, so that a resend gives the same rows.

use serde::{Deserialize, Serialize};

use crate::server::time::Time;

/// The latest that anything is recorded, in seconds after a match's start. It bounds the partitions
/// that a wild `server_time` can call into being.
const LONGEST_MATCH: f64 = 30.0 * 86_400.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct MatchClock {
    started_at: Time,
    /// The `server_time` at which the match started, once an event has had one.
    origin: Option<f64>,
    /// The furthest that any event has come, in seconds since the start.
    latest: f64,
}

impl MatchClock {
    pub(super) fn new(started_at: Time) -> Self {
        Self { started_at, origin: None, latest: 0.0 }
    }

    pub(super) fn latest(&self) -> f64 {
        self.latest
    }

    /// Seconds since the start for an event: by its `server_time`, or else `estimate`.
    pub(super) fn observe(&mut self, server_time: Option<f64>, estimate: f64) -> f64 {
        let elapsed = match server_time {
            Some(time) => time - *self.origin.get_or_insert(time - estimate),
            None => estimate,
        };
        let elapsed = elapsed.clamp(0.0, LONGEST_MATCH);
        self.latest = self.latest.max(elapsed);
        elapsed
    }

    pub(super) fn time_at(&self, elapsed: f64) -> Time {
        self.started_at.plus_seconds(elapsed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn server_time_carries_on_from_played_time_and_stays_within_the_match() {
        let mut clock = MatchClock::new(Time::MIN);

        assert_eq!(clock.observe(None, 5.0), 5.0);
        assert_eq!(clock.observe(Some(1_000.0), 6.0), 6.0);
        assert_eq!(clock.observe(Some(1_010.0), 7.0), 16.0);
        assert_eq!(clock.observe(Some(-1e9), 7.0), 0.0);
        assert_eq!(clock.latest(), 16.0);
        assert_eq!(clock.observe(Some(1e11), 7.0), LONGEST_MATCH);
    }
}
