//! Tells the time of a match from its events alone, so that a resend gives the same times.

use serde::{Deserialize, Serialize};

/// The latest match time, in seconds. It bounds the database partitions that a wild `server_time`
/// can call into being.
const LONGEST_MATCH: f64 = 30.0 * 86_400.0;

/// How far a match has come.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchClock {
    /// The `server_time` at which the match started, once an event has had one.
    origin: Option<f64>,
    /// The furthest match time of any event.
    latest: f64,
}

impl MatchClock {
    pub(crate) fn latest(&self) -> f64 {
        self.latest
    }

    /// The match time of an event: by its `server_time`, or else `estimate`.
    pub(crate) fn observe(&mut self, server_time: Option<f64>, estimate: f64) -> f64 {
        let elapsed = match server_time.filter(|time| time.is_finite()) {
            Some(time) => time - *self.origin.get_or_insert(time - estimate),
            None => estimate,
        };
        let elapsed = elapsed.clamp(0.0, LONGEST_MATCH);
        self.latest = self.latest.max(elapsed);
        elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn server_time_carries_on_from_played_time_and_stays_within_the_match() {
        let mut clock = MatchClock::default();

        assert_eq!(clock.observe(None, 5.0), 5.0);
        assert_eq!(clock.observe(Some(f64::NAN), 5.5), 5.5);
        assert_eq!(clock.observe(Some(1_000.0), 6.0), 6.0);
        assert_eq!(clock.observe(Some(1_010.0), 7.0), 16.0);
        assert_eq!(clock.observe(Some(-1e9), 7.0), 0.0);
        assert_eq!(clock.latest(), 16.0);
        assert_eq!(clock.observe(Some(1e11), 7.0), LONGEST_MATCH);
    }
}
