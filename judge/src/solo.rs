//! Looks at one player, and takes them out of a match to be judged again without the others.

use std::sync::Arc;

use surefoot_sim::{Bodies, Body, BodyId, Character, DVec3, State};

use crate::judge::CHECKPOINT_VERSION;
use crate::server_stall::ServerStallDetector;
use crate::{Checkpoint, Judge, PlayerId};

/// The way between two claims, and what was in reach before any allowance.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Headway {
    /// Over the ground, in cm/s.
    pub speed: f32,
    /// In cm/s.
    pub most_speed: f32,
    /// In cm. Negative if the character had to fall.
    pub most_rise: f32,
}

/// A pawn as the judge has it.
#[non_exhaustive]
pub struct Sight<'a> {
    /// With the server's parameter changes.
    pub character: &'a Character,
    /// The line that follows the claims.
    pub client: &'a State,
    /// The line that follows only the inputs and the server.
    pub server: &'a State,
    /// The last claim, in cm.
    pub claimed: DVec3,
    /// The id under which it blocks others.
    pub body: Option<BodyId>,
}

/// What has been added up against a player, and over how many seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Seconds that their clock has gained.
    pub clock: (f64, f64),
    /// Centimetres that they have crept ahead.
    pub creep: (f64, f64),
}

impl Judge {
    /// A checkpoint with no other player or player's pawn in it. It has nobody if `name` has not
    /// joined.
    ///
    /// Others reach a player in two ways: their pawns are in the way, and their silence shows that
    /// the server froze. So a judge that is resumed from this gives the same verdicts if it is told
    /// of [`Self::other_pawns`] with [`AbsentPawn`](crate::WorldEvent::AbsentPawn), and of each
    /// [`Self::stall_ended_by`] with [`ServerStall`](crate::WorldEvent::ServerStall).
    pub fn checkpoint_of(&self, name: &str) -> Checkpoint {
        let player = self.player_id(name);
        let mut bodies = self.bodies.clone();
        if let Some(level) = &self.level {
            for (id, _) in self.other_pawns(player) {
                bodies.change(level, id, None);
            }
        }
        let saved = player.map(|id| self.players.save_one(id));
        let (players, stalls) = (Vec::from_iter(saved).into(), ServerStallDetector::default());
        Checkpoint { version: CHECKPOINT_VERSION, players, bodies, stalls }
    }

    /// The pawns of everybody but `player`, as far as they block.
    pub fn other_pawns(&self, player: Option<PlayerId>) -> impl Iterator<Item = (BodyId, Body)> {
        let others = self.players.present().iter().filter(move |&&other| Some(other) != player);
        others.filter_map(|&other| {
            let id = self.players.session(other)?.tracking.body?;
            Some((id, self.bodies().get(self.level.as_ref()?, id)?))
        })
    }

    /// The seconds of the server's freeze that a move of `player`'s would end, if it arrived at
    /// this server time.
    pub fn stall_ended_by(&self, player: PlayerId, arrival: Option<f64>) -> Option<f64> {
        let mut stalls = self.stalls;
        stalls.hear(player.0, arrival)
    }

    /// The match's bodies and pawns, as they are now.
    pub fn bodies(&self) -> &Arc<Bodies> {
        &self.bodies.bodies
    }

    /// A player's pawn, if they have one.
    pub fn sight(&self, player: PlayerId) -> Option<Sight<'_>> {
        self.players.session(player)?.sight()
    }

    /// What is running against a player now.
    pub fn totals(&self, player: PlayerId) -> Totals {
        self.players.session(player).map_or_else(Totals::default, |session| session.totals())
    }

    /// A player's round-trip time in seconds, if the server has reported it.
    pub fn round_trip(&self, player: PlayerId) -> Option<f32> {
        self.players.session(player)?.tracking.link.round_trip
    }
}
