//! Matches of bots, as recordings.

use std::path::Path;
use std::sync::Arc;

use surefoot_bots::{Match, Plan};
use surefoot_formats::{RecordingWriter, canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_sim::{Level, LevelSource};

/// The demo's match on `source`, cut to `seconds`.
pub(crate) fn plan(source: &LevelSource, seconds: f64) -> Plan {
    let mut plan = Plan::new(Arc::new(Level::new(source).unwrap()));
    plan.seconds = seconds;
    plan
}

/// Plays `plan`, and records it with its profiles, and with `level` if there is one.
pub(crate) fn record(path: &Path, plan: Plan, level: Option<&LevelSource>) {
    let mut writer = RecordingWriter::append(path).unwrap();
    if let Some(level) = level {
        writer.level(&encode_level(level).unwrap()).unwrap();
    }
    for (name, settings) in plan.profiles() {
        writer
            .profile(&name, &canonical_profile(&Profile::new(settings).unwrap()).unwrap())
            .unwrap();
    }
    Match::new(plan).unwrap().for_each(|batch| writer.batch(&batch).unwrap());
}
