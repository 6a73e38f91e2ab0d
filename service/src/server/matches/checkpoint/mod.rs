//! The stored form of an open match.

mod version_1;

use surefoot_judge::ResumeError;
use surefoot_runner::{CheckpointError, MatchConfig, Runner};

use crate::server::error::Refusal;
use crate::server::store::Checkpoint;

/// Raise this with any change that an older replica would misread, and go on reading the earlier
/// versions: matches stay open across an upgrade. The judge's part has a version of its own.
const VERSION: i32 = 2;

/// It lacks the match's level and profiles, which are pinned in rows of their own as soon as they
/// are used.
pub(super) fn save(runner: &Runner) -> Result<Checkpoint, Refusal> {
    let state = serde_json::to_vec(&runner.checkpoint())
        .map_err(|error| Refusal::fault("the match could not be saved", error))?;
    Ok(Checkpoint { version: VERSION, state })
}

pub(super) fn restore(config: MatchConfig, stored: &Checkpoint) -> Result<Runner, Refusal> {
    let checkpoint = match stored.version {
        ..=1 => version_1::read(&stored.state),
        VERSION => serde_json::from_slice(&stored.state),
        _ => return Err(Refusal::NewerCheckpoint),
    };
    Runner::resume(config, checkpoint.map_err(unreadable)?).map_err(|error| match error {
        CheckpointError::Judge(ResumeError::TooNew(_)) => Refusal::NewerCheckpoint,
        other => unreadable(other),
    })
}

fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::fault("the match's checkpoint cannot be read", cause)
}
