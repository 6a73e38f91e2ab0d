//! `timestamp`: a time that no clock can show, a false reset, or a flood of tiny moves.

use serde::{Deserialize, Serialize};
use surefoot_sim::Settings;

use super::Residual;
use crate::Rule;
use crate::cusum::{Cusum, Origin, Sample};
use crate::decision::Size;
use crate::timeline::Interval;

/// Moves that may come at once beyond the rate. The engine keeps 96 that are not acknowledged.
const BURST: f64 = 100.0;

/// A clock that leaps further than this beyond real time was set, and did not run fast, in seconds.
const LEAP: f64 = 10.0;

/// The engine drops a client that is silent for longer, in seconds.
const TIME_OUT: f64 = 60.0;

/// A clock that was set back counts once the client has played on it for this long, in seconds.
const SET_BACK_FOR: f32 = 0.4;

/// `origin` holds the last good timestamp, since this one cannot go into a report as a number.
pub(crate) fn impossible(origin: Origin, timestamp: f32) -> Residual {
    let summary = format!("Sent the timestamp {timestamp:?}, which no clock can show.");
    Residual::new(Rule::Timestamp, Size::Impossible, origin, (1.0, 0.0, "fields"), summary)
        .beyond_effects()
}

/// The pawn's own client has played for `seconds` on a clock that went from `last` to `first`.
pub(crate) fn set_back(
    origin: Origin,
    [last, first]: [f32; 2],
    seconds: f32,
    settings: &Settings,
) -> Option<Residual> {
    let period = settings.network.min_time_between_time_stamp_resets;
    (seconds >= SET_BACK_FOR).then(|| {
        let summary = format!(
            "Set its clock from {last:.1} s to {first:.1} s; it resets only at {period:.0} s."
        );
        Residual::new(
            Rule::Timestamp,
            Size::Impossible,
            origin,
            (last.into(), period.into(), "s"),
            summary,
        )
    })
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timestamps {
    #[serde(default)]
    moves: Cusum,
    /// Seconds that the server has simulated since the last reset.
    since_reset: Option<f64>,
}

impl Timestamps {
    /// `real` is the most real time that the move can stand for, in the pawn's seconds, if known.
    pub(crate) fn check(
        &mut self,
        &origin: &Origin,
        interval: &Interval,
        (real, dilation): (Option<f64>, f32),
        settings: &Settings,
    ) -> Option<Residual> {
        let elapsed = f64::from(interval.elapsed);
        let since_reset = self.since_reset.map(|seconds| seconds + f64::from(interval.delta));
        self.since_reset = if interval.reset { Some(0.0) } else { since_reset };
        let most = real.or(interval.reset.then_some(TIME_OUT));
        if let Some(real) = most.filter(|real| elapsed > real + LEAP) {
            let how = if interval.reset {
                "Reset its clock early, skipping"
            } else {
                "Set its clock forward by"
            };
            let summary = format!("{how} {elapsed:.1} s when at most {real:.1} s had passed.");
            return Some(Residual::new(
                Rule::Timestamp,
                Size::Impossible,
                origin,
                (elapsed, real, "s"),
                summary,
            ));
        }
        let period = f64::from(settings.network.min_time_between_time_stamp_resets);
        if let Some(played) =
            since_reset.filter(|&played| interval.reset && real.is_none() && played < period / 20.0)
        {
            let summary = format!(
                "Reset its clock again after {played:.1} s of play; it resets every {period:.0} s."
            );
            return Some(Residual::new(
                Rule::Timestamp,
                Size::Impossible,
                origin,
                (played, period, "s"),
                summary,
            ));
        }

        let (seconds, limit) =
            (elapsed / f64::from(dilation), f64::from(settings.rules.timestamp.move_rate));
        let sample = Sample { origin, seconds, taken: 1.0, allowed: seconds * limit, slack: 0.0 };
        self.moves.add(BURST, sample).map(|_| {
            let Cusum { origin, seconds, taken, .. } = self.moves;
            let summary = format!("Sent {taken:.0} moves for {seconds:.3} s of play; the limit is {limit:.0} a second.");
            Residual::new(Rule::Timestamp, Size::Impossible, origin, (taken / seconds, limit, "moves/s"), summary)
        })
    }
}
