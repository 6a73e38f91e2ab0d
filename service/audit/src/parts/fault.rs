//! A fault in a level or a profile.

use std::fmt;

use serde::Serialize;
use surefoot_proto::v1::{self, fault};

use super::{coordinates, counted, one_line, utc};

#[derive(Serialize)]
pub struct Fault {
    pub(crate) id: u64,
    state: String,
    level: String,
    build: String,
    level_hash: String,
    #[serde(flatten)]
    subject: Option<Subject>,
    exposed: u64,
    failed: u64,
    counted: u64,
    backed: u64,
    matches: u64,
    summary: String,
    comment: String,
    find_time: Option<String>,
    change_time: Option<String>,
    held_incidents: u64,
}

/// Lengths are in cm.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Subject {
    Level { centre: [f64; 3], half_extent: f64, max_spread: f64 },
    Profile { profile: String, profile_hash: String, mode: String },
}

impl From<v1::Fault> for Fault {
    fn from(fault: v1::Fault) -> Self {
        let v1::FaultEvidence { exposed, failed, counted, backed, matches } =
            fault.evidence.unwrap_or_default();
        Self {
            id: fault.id,
            state: fault.state().as_str_name().trim_start_matches("FAULT_STATE_").to_lowercase(),
            level: fault.level,
            build: fault.build,
            level_hash: fault.level_hash,
            subject: fault.subject.map(Subject::from),
            exposed,
            failed,
            counted,
            backed,
            matches,
            summary: fault.summary,
            comment: fault.comment,
            find_time: fault.find_time.and_then(utc),
            change_time: fault.change_time.and_then(utc),
            held_incidents: fault.held_incidents,
        }
    }
}

impl From<fault::Subject> for Subject {
    fn from(subject: fault::Subject) -> Self {
        match subject {
            fault::Subject::Spot(v1::FaultySpot { centre, half_extent, max_spread }) => {
                let centre = coordinates(centre.unwrap_or_default());
                Self::Level { centre, half_extent, max_spread }
            }
            fault::Subject::Mode(v1::FaultyMode { profile, profile_hash, mode }) => {
                Self::Profile { profile, profile_hash, mode }
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, state, level, build, .. } = self;
        write!(out, "Fault {id} on level {level:?}")?;
        if !build.is_empty() {
            write!(out, ", build {build:?}")?;
        }
        let since = self.change_time.as_deref().unwrap_or_default();
        let held = counted(self.held_incidents, "incident");
        writeln!(out, ": {state} since {since}, and holds back {held}")?;
        writeln!(out, "  {}", one_line(&self.summary))?;
        if !self.comment.is_empty() {
            writeln!(out, "  Comment: {}", one_line(&self.comment))?;
        }
        Ok(())
    }
}
