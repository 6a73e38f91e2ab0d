//! Correction statistics.

use std::fmt;

use serde::Serialize;
use surefoot_proto::v1;

use super::{Table, convert_all, count};

/// Times are in seconds and sizes in cm.
#[derive(Serialize)]
pub struct Corrections {
    pub(crate) total: Group,
    pub(crate) by_cause: Vec<Group>,
    by_mode: Vec<Group>,
    by_level: Vec<Group>,
    by_build: Vec<Group>,
}

#[derive(Serialize)]
pub(crate) struct Group {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) label: String,
    pub(crate) episodes: u64,
    play_time: f64,
    pub(crate) per_minute: f64,
    snapped: u64,
    median_size: f64,
    p95_size: f64,
    max_size: f64,
}

impl From<v1::CorrectionStatistics> for Corrections {
    fn from(statistics: v1::CorrectionStatistics) -> Self {
        Self {
            total: statistics.total.unwrap_or_default().into(),
            by_cause: convert_all(statistics.by_cause),
            by_mode: convert_all(statistics.by_mode),
            by_level: convert_all(statistics.by_level),
            by_build: convert_all(statistics.by_build),
        }
    }
}

impl From<v1::CorrectionGroup> for Group {
    fn from(group: v1::CorrectionGroup) -> Self {
        Self {
            label: group.label,
            episodes: group.episodes,
            play_time: group.play_time,
            per_minute: group.per_minute,
            snapped: group.snapped,
            median_size: group.median_size,
            p95_size: group.p95_size,
            max_size: group.max_size,
        }
    }
}

impl Corrections {
    pub(crate) fn is_empty(&self) -> bool {
        self.total.episodes == 0
    }

    pub(crate) fn table_of_causes(&self) -> Table<7> {
        let total = (self.by_cause.len() != 1).then_some(&self.total);
        table("Cause", self.by_cause.iter().chain(total), "all")
    }
}

fn table<'a>(heading: &str, groups: impl Iterator<Item = &'a Group>, unnamed: &str) -> Table<7> {
    let mut table = Table::new(b"<>>>>>>").indented();
    table.row([heading, "Episodes", "Per minute", "Snapped", "Median", "95th", "Largest"]);
    for group in groups {
        let label = if group.label.is_empty() { unnamed } else { &group.label };
        let [median, p95, max] = &[group.median_size, group.p95_size, group.max_size]
            .map(|size| format!("{size:.1} cm"));
        let rate = format!("{:.2}", group.per_minute);
        table.row([label, &count(group.episodes), &rate, &count(group.snapped), median, p95, max]);
    }
    table
}

impl fmt::Display for Corrections {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let minutes = self.total.play_time / 60.0;
        if self.is_empty() {
            return write!(out, "No corrections in {minutes:.1} minutes of play");
        }
        write!(out, "Corrections in {minutes:.1} minutes of play\n\n{}", self.table_of_causes())?;
        [("Mode", &self.by_mode), ("Level", &self.by_level), ("Build", &self.by_build)]
            .into_iter()
            .try_for_each(|(name, groups)| {
                write!(out, "\n{}", table(name, groups.iter(), "(none)"))
            })
    }
}
