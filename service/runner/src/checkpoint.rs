//! Stopping a match between two events, and carrying on from there.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use surefoot_judge::{Judge, ResumeError};

use crate::{EventError, MatchClock, MatchConfig, Player, PlayerState, Runner};

/// All that a [`Runner`] needs to carry on, besides its [`MatchConfig`].
///
/// Store it in a self-describing format that keeps every bit of a float.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The judge's part, which has a version of its own.
    pub judge: surefoot_judge::Checkpoint,
    /// How far the match has come.
    pub clock: MatchClock,
    /// Who is in it.
    pub slots: BTreeMap<u32, PlayerState>,
}

/// Why a [`Checkpoint`] cannot be resumed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// The judge refuses its part.
    #[error(transparent)]
    Judge(#[from] ResumeError),
    /// A slot holds a player whom the judge's part lacks.
    #[error("a slot holds {0:?}, who is unknown to the judge")]
    UnknownPlayer(String),
    /// A player holds two slots.
    #[error(transparent)]
    Slots(#[from] EventError),
}

impl Checkpoint {
    /// For a judge's checkpoint that was kept alone. Match time starts again from 0.
    pub fn new(judge: surefoot_judge::Checkpoint, slots: BTreeMap<u32, PlayerState>) -> Self {
        Self { judge, clock: MatchClock::default(), slots }
    }
}

impl Runner {
    /// Findings that have not been taken are not part of it, so take them first.
    pub fn checkpoint(&self) -> Checkpoint {
        let slots = self.slots.iter().map(|(slot, player)| (slot, player.state.clone())).collect();
        Checkpoint { judge: self.judge.checkpoint(), clock: self.clock.clone(), slots }
    }

    /// Carries on from a checkpoint. `config` needs the profile of each player who is in the match.
    pub fn resume(config: MatchConfig, checkpoint: Checkpoint) -> Result<Self, CheckpointError> {
        let Checkpoint { judge, clock, slots } = checkpoint;
        let profiles: HashMap<_, _> = slots.values().map(|it| (&*it.name, &*it.profile)).collect();
        let profile_of = |player: &str| config.profile(profiles.get(player)?);
        let judge = Judge::resume(config.level.clone(), config.effects, judge, profile_of)?;

        let mut runner = Self { judge, clock, ..Self::new(config) };
        for (slot, state) in slots {
            let name = state.name.clone();
            let Some(id) = runner.judge.player_id(&name) else {
                return Err(CheckpointError::UnknownPlayer(name));
            };
            runner.slots.bind(slot, &name, || Player { id, state })?;
        }
        runner.collect_findings(None);
        Ok(runner)
    }
}
