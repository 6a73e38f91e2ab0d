//! Notices a move log whose times are missing or in the wrong unit, which no verdict would say.

use surefoot_judge::ClientMove;

/// No client's moves are longer than this as a rule, in seconds.
const LONGEST_USUAL_MOVE: f64 = 1.0;
/// A server's clock that runs this many times as fast as the client's has another unit.
const OTHER_UNIT: f64 = 100.0;
/// An f32 counts only whole seconds from about here.
const TIME_OF_DAY: f32 = 1e7;

/// What the times of one player's moves look like.
#[derive(Debug, Default)]
pub(super) struct ClockDoubts {
    last: Option<(f32, Option<f64>)>,
    steps: u64,
    long_steps: u64,
    long_deltas: u64,
    /// The time that has passed on each clock over the steps that have both, in the log's units.
    client: f64,
    server: f64,
}

impl ClockDoubts {
    pub(super) fn observe(&mut self, logged: &ClientMove<'_>) {
        let Some((timestamp, arrival)) = self.last.replace((logged.timestamp, logged.server_time))
        else {
            return;
        };
        let step = f64::from(logged.timestamp - timestamp);
        self.steps += 1;
        self.long_steps += u64::from(step > LONGEST_USUAL_MOVE);
        self.long_deltas +=
            u64::from(logged.delta_time.is_some_and(|dt| f64::from(dt) > LONGEST_USUAL_MOVE));
        if let Some(waited) = logged.server_time.zip(arrival).map(|(now, last)| now - last)
            && step > 0.0
            && (step + waited).is_finite()
        {
            (self.client, self.server) = (self.client + step, self.server + waited);
        }
    }

    /// What looks wrong with the client's own clock.
    pub(super) fn timestamp_warning(&self) -> Option<&'static str> {
        let (timestamp, _) = self.last.filter(|_| self.steps > 0)?;
        if timestamp.is_finite() && timestamp > TIME_OF_DAY {
            Some("timestamp looks like the time of day, but must be the client's movement clock")
        } else if self.long_steps * 2 > self.steps {
            Some(
                "most moves are over a second long; if timestamp is in milliseconds, the results are wrong",
            )
        } else if self.long_deltas * 2 > self.steps {
            Some("dt is mostly over a second; if it is in milliseconds, the results are wrong")
        } else {
            None
        }
    }

    /// What looks wrong with either clock.
    pub(super) fn warning(&self) -> Option<&'static str> {
        self.timestamp_warning().or_else(|| self.server_time_warning().filter(|_| self.steps > 0))
    }

    fn server_time_warning(&self) -> Option<&'static str> {
        if self.client == 0.0 {
            Some("clocks were not checked where the log has no server_time")
        } else if self.server > OTHER_UNIT * self.client {
            Some(
                "server_time runs far faster than timestamp; unless it is in seconds, clocks were not checked",
            )
        } else {
            None
        }
    }
}
