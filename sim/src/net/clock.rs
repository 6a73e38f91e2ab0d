//! The game server's view of a client's clock: which timestamps it accepts, and the Δt they give.

use serde::{Deserialize, Serialize};

use crate::movement::MIN_TICK;
use crate::settings::NetworkSettings;

/// The last timestamp accepted from one client. It starts at 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MoveClock {
    last: f32,
    dilation: f32,
}

/// The time that an accepted move stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tick {
    /// Seconds on the client's clock since the last accepted move.
    pub elapsed: f32,
    /// Seconds that the server simulates: `elapsed`, up to the cap on one move.
    pub delta: f32,
    /// Whether the client's clock was reset on the way.
    pub reset: bool,
}

/// Why the server ignores a move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// No clock shows this.
    #[error("the timestamp is not a positive, finite number")]
    Invalid,
    /// It is a duplicate, or was overtaken. Both are normal.
    #[error("the timestamp is not after the last accepted one")]
    Stale,
    /// It is taken for a leftover from before the last reset.
    #[error("the timestamp is over half a reset period ahead of the last accepted one")]
    BeforeReset,
    /// It resets the clock, less than half a period of the server's time after the last reset.
    #[error("the timestamp resets the clock again too soon")]
    EarlyReset,
}

impl Default for MoveClock {
    fn default() -> Self {
        Self { last: 0.0, dilation: 1.0 }
    }
}

impl MoveClock {
    /// The last accepted timestamp, in seconds.
    pub fn last(&self) -> f32 {
        self.last
    }

    /// Takes `timestamp` as the last accepted one, as for a client first seen in mid-run.
    pub fn set_last(&mut self, timestamp: f32) {
        self.last = timestamp;
    }

    /// Game seconds per real second for this pawn.
    pub fn dilation(&self) -> f32 {
        self.dilation
    }

    /// Sets the dilation. It scales only the cap on Δt, since the client's clock is already dilated.
    pub fn set_dilation(&mut self, dilation: f32) {
        self.dilation = dilation;
    }

    /// Advances to `timestamp` if the server would. A rejected timestamp changes nothing.
    pub fn accept(&mut self, timestamp: f32, network: &NetworkSettings) -> Result<Tick, Rejection> {
        if !(timestamp.is_finite() && timestamp > 0.0) {
            return Err(Rejection::Invalid);
        }
        let period = network.min_time_between_time_stamp_resets;
        // All in f32, as on the client, so that both sides get the same Δt to the bit.
        let step = timestamp - self.last;
        if step > period / 2.0 {
            return Err(Rejection::BeforeReset);
        }
        let reset = step < -period / 2.0;
        let elapsed = if reset { timestamp - (self.last - period) } else { step };
        if elapsed < MIN_TICK {
            return Err(Rejection::Stale);
        }
        self.last = timestamp;
        Ok(Tick { elapsed, delta: elapsed.min(network.max_move_delta_time * self.dilation), reset })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn accept(last: f32, timestamp: f32) -> (Result<Tick, Rejection>, f32) {
        let mut clock = MoveClock::default();
        clock.set_last(last);
        (clock.accept(timestamp, &NetworkSettings::default()), clock.last())
    }

    #[test]
    fn delta_has_the_rounding_of_f32_timestamps() {
        let tick = accept(200.0, 200.0 + 1.0 / 60.0).0.unwrap();
        assert_abs_diff_eq!(tick.delta, 0.016_662_6, epsilon = 1e-7);
    }

    #[test]
    fn time_beyond_the_cap_is_dropped_but_the_clock_advances_in_full() {
        assert_eq!(accept(1.0, 3.0), (Ok(Tick { elapsed: 2.0, delta: 0.125, reset: false }), 3.0));
    }

    #[test]
    fn dilation_scales_only_the_cap() {
        let mut clock = MoveClock::default();
        clock.set_dilation(2.0);
        let mut delta = |at| clock.accept(at, &NetworkSettings::default()).unwrap().delta;
        assert_eq!([delta(0.0625), delta(1.0)], [0.0625, 0.25]);
    }

    #[test]
    fn a_reset_keeps_delta_continuous() {
        let tick = accept(239.99, 0.01).0.unwrap();
        assert!(tick.reset);
        assert_abs_diff_eq!(tick.delta, 0.02, epsilon = 1e-4);
    }

    #[test]
    fn rejected_timestamps_change_nothing() {
        for (timestamp, why) in [
            (f32::NAN, Rejection::Invalid),
            (f32::INFINITY, Rejection::Invalid),
            (0.0, Rejection::Invalid),
            (5.0, Rejection::Stale),
            (4.9, Rejection::Stale),
            (239.9, Rejection::BeforeReset),
        ] {
            assert_eq!(accept(5.0, timestamp), (Err(why), 5.0));
        }
    }
}
