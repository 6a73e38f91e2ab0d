//! The judge of one match.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_sim::Level;

use crate::player::{Player, Record, Session, Tracking};
use crate::{ClientMove, Effects, Findings, Judgement, Profile, Reason, ServerEvent, Verdict};

/// The version of the checkpoints that this code writes. It reads this one and all before it.
const CHECKPOINT_VERSION: u32 = 1;

/// Stands for a player in the [`Judge`] that gave it out, and in any that is resumed from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PlayerId(usize);

/// Judges one match. The same events always give the same verdicts and findings.
#[derive(Debug)]
pub struct Judge {
    level: Option<Arc<Level>>,
    effects: Effects,
    players: Vec<Player>,
    ids: HashMap<String, PlayerId>,
    findings: Findings,
}

/// All that a [`Judge`] needs to carry on. It holds no moves, level or profiles.
///
/// Store it in a self-describing format that keeps every bit of a float.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    version: u32,
    players: Vec<(Record, Option<Tracking>)>,
}

/// Why a [`Checkpoint`] cannot be resumed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// A later version of Surefoot wrote it.
    #[error(
        "the checkpoint has version {0}, but this build reads up to {CHECKPOINT_VERSION}: upgrade"
    )]
    TooNew(u32),
    /// The caller gave no profile for a player who is in the match.
    #[error("no profile was given for player {0:?}")]
    MissingProfile(String),
}

impl Judge {
    /// A judge for a new match. Without a level, only clocks and timestamps can be checked.
    pub fn new(level: Option<Arc<Level>>, effects: Effects) -> Self {
        Self {
            level,
            effects,
            players: Vec::new(),
            ids: HashMap::new(),
            findings: Findings::default(),
        }
    }

    /// Carries on from a checkpoint. `profile_of` is asked about each player who has not left.
    pub fn resume(
        level: Option<Arc<Level>>,
        effects: Effects,
        checkpoint: Checkpoint,
        mut profile_of: impl FnMut(&str) -> Option<Arc<Profile>>,
    ) -> Result<Self, ResumeError> {
        if checkpoint.version > CHECKPOINT_VERSION {
            return Err(ResumeError::TooNew(checkpoint.version));
        }
        let mut judge = Self::new(level, effects);
        for (record, tracking) in checkpoint.players {
            let session = tracking.map(|tracking| {
                let missing = || ResumeError::MissingProfile(record.name.clone());
                let profile = profile_of(&record.name).ok_or_else(missing)?;
                Ok(Box::new(Session::new(tracking, profile, judge.level.as_ref())))
            });
            let session = session.transpose()?;
            judge.add(Player { record, session });
        }
        Ok(judge)
    }

    /// The judge's state. Findings that have not been taken are not part of it, so take them first.
    pub fn checkpoint(&self) -> Checkpoint {
        let saved = |player: &Player| {
            (player.record.clone(), player.session.as_ref().map(|session| session.tracking.clone()))
        };
        Checkpoint {
            version: CHECKPOINT_VERSION,
            players: self.players.iter().map(saved).collect(),
        }
    }

    /// Lets a player in, or changes the profile of one who is in already.
    pub fn join(&mut self, player: &str, profile: Arc<Profile>) -> PlayerId {
        let id = (self.player_id(player))
            .unwrap_or_else(|| self.add(Player { record: Record::new(player), session: None }));
        match &mut self.players[id.0].session {
            Some(session) => session.set_profile(profile),
            absent => {
                let session = Session::new(Tracking::default(), profile, self.level.as_ref());
                *absent = Some(Box::new(session));
            }
        }
        id
    }

    /// The id of a player who has joined, even if they have left since.
    pub fn player_id(&self, player: &str) -> Option<PlayerId> {
        self.ids.get(player).copied()
    }

    /// Closes a player's findings and frees what was kept to follow them.
    pub fn leave(&mut self, player: PlayerId) {
        if let Some(player) = self.players.get_mut(player.0) {
            player.session = None;
            player.record.close(&mut self.findings);
        }
    }

    /// Judges the next move of a player. That of one who has left is unverified.
    pub fn judge_move(&mut self, player: PlayerId, received: &ClientMove<'_>) -> Judgement {
        match self.players.get_mut(player.0) {
            Some(Player { record, session: Some(session) }) => {
                session.judge(record, received, self.effects, &mut self.findings)
            }
            _ => {
                Judgement { verdict: Verdict::Unverified(Reason::Joining), error: 0.0, played: 0.0 }
            }
        }
    }

    /// Takes note of something that the game server did to a player's pawn.
    pub fn server_event(&mut self, player: PlayerId, event: &ServerEvent) {
        if let Some(Player { session: Some(session), .. }) = self.players.get_mut(player.0) {
            session.apply(event);
        }
    }

    /// Events were lost on the way to the judge, so every player's next claim is a new start.
    pub fn data_dropped(&mut self) {
        let sessions = self.players.iter_mut().filter_map(|player| player.session.as_mut());
        sessions.for_each(|session| session.lose_track());
    }

    /// Closes every open incident and episode, at the end of the match.
    pub fn finish(&mut self) {
        for player in &mut self.players {
            player.record.close(&mut self.findings);
        }
    }

    /// What has been found since the last call.
    pub fn take_findings(&mut self) -> Findings {
        for player in &mut self.players {
            player.record.report(&mut self.findings);
        }
        std::mem::take(&mut self.findings)
    }

    fn add(&mut self, player: Player) -> PlayerId {
        let id = PlayerId(self.players.len());
        self.ids.insert(player.record.name.clone(), id);
        self.players.push(player);
        id
    }
}
