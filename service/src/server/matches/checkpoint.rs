//! The stored form of an open match.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_evidence::Setting;
use surefoot_judge::{Judge, ResumeError};

use super::clock::MatchClock;
use super::roster::{Occupant, Roster, Seat};
use super::tally::Tally;
use crate::server::error::Refusal;
use crate::server::store::Checkpoint;

/// Raise this with any change that an older replica would misread, and go on reading the earlier
/// versions: matches stay open across an upgrade. The judge's part has a version of its own.
const VERSION: i32 = 1;

/// All that a replay needs besides the match's level and profiles, which are pinned in rows of
/// their own as soon as they are used.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    pub(super) clock: MatchClock,
    pub(super) slots: BTreeMap<u32, Occupant>,
    pub(super) players_seen: usize,
    pub(super) judge: surefoot_judge::Checkpoint,
}

impl Saved {
    pub(super) fn encode(&self) -> Result<Checkpoint, Refusal> {
        let state = serde_json::to_vec(self)
            .map_err(|error| Refusal::fault("the match could not be saved", error))?;
        Ok(Checkpoint { version: VERSION, state })
    }

    pub(super) fn decode(checkpoint: &Checkpoint) -> Result<Self, Refusal> {
        if checkpoint.version > VERSION {
            return Err(Refusal::NewerCheckpoint);
        }
        serde_json::from_slice(&checkpoint.state).map_err(unreadable)
    }
}

pub(super) fn restore(
    setting: &Setting,
    saved: Saved,
    tally: &mut Tally,
) -> Result<(Judge, MatchClock, Roster), Refusal> {
    let profile_names: BTreeMap<_, _> =
        saved.slots.values().map(|occupant| (&*occupant.player, &*occupant.profile)).collect();
    let judge = setting.resume_judge(saved.judge, &profile_names).map_err(|error| match error {
        ResumeError::TooNew(_) => Refusal::NewerCheckpoint,
        other => unreadable(other),
    })?;

    let seats = (saved.slots.into_iter())
        .map(|(slot, occupant)| {
            let (id, sheet) =
                (judge.player_id(&occupant.player)?, tally.sheet_of(&occupant.player));
            Some((slot, Seat { id, sheet, occupant }))
        })
        .collect::<Option<_>>()
        .ok_or_else(|| unreadable("a slot holds a player unknown to the judge"))?;
    Ok((judge, saved.clock, Roster { seats, players_seen: saved.players_seen }))
}

fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::fault("the match's checkpoint cannot be read", cause)
}
