//! Adding up how far a quantity has been over its limit, and since when.

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

use crate::advantage::Distances;
use crate::decision::Size;
use crate::tolerance::ROUNDING;

/// A sum that has been reported starts again once nothing has been added for this long, in seconds.
const ENDS_AFTER: f64 = 1.0;

/// When and where something began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// On the client's clock, in seconds.
    pub(crate) timestamp: f32,
    /// The last believable location, in cm.
    pub(crate) location: Option<DVec3>,
    #[serde(default, rename = "strayed")]
    pub(crate) distances: Distances,
}

/// A cumulative sum of what is over a limit. Staying under the limit lowers it, but never below 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cusum {
    excess: f64,
    /// Seconds since the sum last grew while over its threshold.
    since_report: Option<f64>,
    /// The rest describes the time since the sum was 0, but for rounding.
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) taken: f64,
    pub(crate) allowed: f64,
}

/// What one segment adds to a [`Cusum`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) taken: f64,
    pub(crate) allowed: f64,
    /// The error of measurement that is not counted, on top of `allowed`.
    pub(crate) slack: f64,
}

impl Cusum {
    /// Whether it is more than rounding could make it.
    pub(crate) fn is_raised(&self) -> bool {
        self.excess > ROUNDING
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.excess <= 0.0
    }

    pub(crate) fn has_passed_threshold(&self) -> bool {
        self.is_raised() && self.since_report.is_some()
    }

    /// Lowers the sum for a time in which nothing was over the limit.
    pub(crate) fn drain(&mut self, slack: f64) {
        self.excess -= slack;
    }

    /// Adds a sample. If that raises the sum and leaves it over `threshold`, it says by how much.
    pub(crate) fn add(&mut self, threshold: f64, sample: Sample) -> Option<Size> {
        if self.is_zero() || self.since_report.is_some_and(|idle| idle > ENDS_AFTER) {
            *self = Self { origin: sample.origin, ..Self::default() };
        }
        if !self.is_raised() {
            *self = Self { excess: self.excess, origin: sample.origin, ..Self::default() };
        }
        self.seconds += sample.seconds;
        self.taken += sample.taken;
        self.allowed += sample.allowed;
        let gain = sample.taken - sample.allowed - sample.slack;
        self.excess += gain;
        let is_over = gain > 0.0 && self.excess > threshold;
        self.since_report =
            if is_over { Some(0.0) } else { self.since_report.map(|idle| idle + sample.seconds) };
        is_over.then(|| Size::of(self.excess / threshold))
    }
}
