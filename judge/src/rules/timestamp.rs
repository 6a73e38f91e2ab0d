//! `timestamp`: a time that no clock can show.

use super::Breach;
use crate::Rule;
use crate::allowance::Origin;

/// `origin` holds the last good timestamp, since this one cannot go into a report as a number.
pub(crate) fn impossible(origin: Origin, timestamp: f32) -> Breach {
    Breach {
        rule: Rule::Timestamp,
        origin,
        measured: 1.0,
        limit: 0.0,
        unit: "fields",
        summary: format!("Sent the timestamp {timestamp:?}, which no clock can show."),
        effect_could_explain: false,
    }
}
