//! The judge of one match.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Body, BodyId, Level};

use crate::dynamic_bodies::DynamicBodies;
use crate::player::{Player, Session, Tracking};
use crate::players::{Players, SavedPlayers};
use crate::record::Record;
use crate::server_stall::ServerStallDetector;
use crate::{
    ClientMove, Effects, Findings, Judgement, Profile, Reason, ServerEvent, Verdict, WorldEvent,
};

/// The version of the checkpoints that this code writes. It reads this one and all before it.
pub const CHECKPOINT_VERSION: u32 = 2;

/// Warnings that wait to be taken at once.
const MOST_WARNINGS: usize = 16;

/// Stands for a player in the [`Judge`] that gave it out, and in any that is resumed from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub(crate) usize);

/// Judges one match. The same events always give the same verdicts and findings.
#[derive(Debug)]
pub struct Judge {
    pub(crate) level: Option<Arc<Level>>,
    effects: Effects,
    pub(crate) bodies: DynamicBodies,
    pub(crate) stalls: ServerStallDetector,
    pub(crate) players: Players,
    findings: Findings,
}

/// All that a [`Judge`] needs to carry on. It holds no moves, level or profiles.
///
/// Store it in a self-describing format that keeps every bit of a float.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(crate) version: u32,
    pub(crate) players: SavedPlayers,
    #[serde(default, rename = "scenery")]
    pub(crate) bodies: DynamicBodies,
    #[serde(default, rename = "pulse")]
    pub(crate) stalls: ServerStallDetector,
}

impl Checkpoint {
    /// Whether an earlier judge wrote it. This one then takes each pawn up afresh, and may not come
    /// to the verdicts that the earlier one did.
    pub fn is_from_earlier_judge(&self) -> bool {
        self.version < CHECKPOINT_VERSION
    }

    /// Whether this player had joined and not left.
    pub fn has_player(&self, player: &str) -> bool {
        self.players.iter().any(|(record, tracking)| record.name == player && tracking.is_some())
    }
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
    /// A judge for a new match. Without a level, only clocks, timestamps and input can be checked.
    pub fn new(level: Option<Arc<Level>>, effects: Effects) -> Self {
        Self {
            level,
            effects,
            bodies: DynamicBodies::default(),
            stalls: ServerStallDetector::default(),
            players: Players::default(),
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
        let mut judge = Self {
            bodies: checkpoint.bodies,
            stalls: checkpoint.stalls,
            ..Self::new(level, effects)
        };
        for (record, tracking) in checkpoint.players.iter().cloned() {
            let session = tracking.map(|tracking| {
                let missing = || ResumeError::MissingProfile(record.name.clone());
                let profile = profile_of(&record.name).ok_or_else(missing)?;
                Ok(Box::new(Session::new(*tracking, profile, judge.level.as_ref())))
            });
            let session = session.transpose()?;
            judge.players.add(Player { record, session });
        }
        Ok(judge)
    }

    /// The judge's state. Findings that have not been taken are not part of it, so take them first.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            version: CHECKPOINT_VERSION,
            players: self.players.save(),
            bodies: self.bodies.clone(),
            stalls: self.stalls,
        }
    }

    /// Lets a player in, or changes the profile of one who is in already.
    pub fn join(&mut self, player: &str, profile: Arc<Profile>) -> PlayerId {
        let id = (self.player_id(player)).unwrap_or_else(|| {
            self.players.add(Player { record: Record::new(player), session: None })
        });
        if let Some((session, _)) = self.players.open(id) {
            session.set_profile(profile);
        } else {
            self.players.enter(id, Session::new(Tracking::default(), profile, self.level.as_ref()));
        }
        id
    }

    /// The id of a player who has joined, even if they have left since.
    pub fn player_id(&self, player: &str) -> Option<PlayerId> {
        self.players.id_of(player)
    }

    /// How many different players have joined, including those who have left.
    pub fn players_seen(&self) -> usize {
        self.players.len()
    }

    /// As the match declared, or unreported once a body could not be placed.
    pub fn effects(&self) -> Effects {
        if self.bodies.is_incomplete { Effects::Unreported } else { self.effects }
    }

    /// Closes a player's findings and frees what was kept to follow them.
    pub fn leave(&mut self, player: PlayerId) {
        self.server_event(player, &ServerEvent::Despawn);
        self.players.leave(player, &mut self.findings);
    }

    /// Judges the next move of a player. That of one who has left is unverified.
    pub fn judge_move(&mut self, player: PlayerId, received: &ClientMove<'_>) -> Judgement {
        let effects = self.effects();
        if let Some(seconds) = self.stalls.hear(player.0, received.server_time) {
            self.world_event(&WorldEvent::ServerStall(seconds));
        }
        let mut judgement = Judgement::new(Verdict::Unverified(Reason::Joining));
        self.visit(player, |session, record, findings| {
            session.judge(record, (received, effects), &mut judgement, findings)
        });
        judgement
    }

    /// Takes note of something that the game server did to a player's pawn.
    pub fn server_event(&mut self, player: PlayerId, event: &ServerEvent) {
        if let Some(Err(wrong)) =
            self.visit(player, |session, record, _| session.apply(event, &mut record.learnt))
        {
            let warning = format!("a parameter change was ignored: {wrong}");
            if !self.bodies.warnings.contains(&warning)
                && self.bodies.warnings.len() < MOST_WARNINGS
            {
                self.bodies.warnings.push(warning);
            }
        }
    }

    /// Takes note of something that concerns every player.
    pub fn world_event(&mut self, event: &WorldEvent) {
        match *event {
            WorldEvent::PlaceBody(id, body) => self.change_body(id, Some(body)),
            WorldEvent::RemoveBody(id) => self.change_body(id, None),
            WorldEvent::DataDropped => self.players.for_each_session(Session::lose_track),
            WorldEvent::AbsentPawn(id, body) => {
                let change = self.level.as_ref().and_then(|it| self.bodies.change(it, id, body));
                if change.is_some_and(|it| it.is_leap()) {
                    self.players.for_each_session(|session| session.note_pawn_leap(id));
                }
            }
            WorldEvent::ServerStall(seconds) => {
                self.players.for_each_session(|session| session.note_server_freeze(seconds));
            }
        }
    }

    /// What the game's developers should know, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.bodies.warnings)
    }

    /// Acts on a player among the match's bodies, and then puts their pawn where it has got to.
    fn visit<T>(
        &mut self,
        player: PlayerId,
        act: impl FnOnce(&mut Session, &mut Record, &mut Findings) -> T,
    ) -> Option<T> {
        let (session, record) = self.players.open(player)?;
        let before = session.tracking.body;
        session.show(self.bodies.lend());
        let result = act(session, record, &mut self.findings);
        session.show(None);
        if let Some(level) = &self.level {
            if let Some(gone) = before.filter(|_| before != session.tracking.body) {
                self.bodies.change(level, gone, None);
            }
            if let Some(id) = session.tracking.body
                && self.bodies.change(level, id, session.body()).is_some_and(|it| it.is_leap())
            {
                self.players.for_each_session(|other| other.note_pawn_leap(id));
            }
        }
        Some(result)
    }

    fn change_body(&mut self, id: BodyId, body: Option<Body>) {
        let Some(level) = &self.level else { return };
        if let Some(change) = self.bodies.change(level, id, body) {
            self.players.for_each_session(|session| session.note_body_change(&change));
        }
    }

    /// Closes every open incident and episode, at the end of the match.
    pub fn finish(&mut self) {
        self.players.close_records(&mut self.findings);
    }

    /// What has been found since the last call. It is cheap enough to call after every move.
    pub fn take_findings(&mut self) -> Findings {
        self.players.report(&mut self.findings);
        std::mem::take(&mut self.findings)
    }
}
