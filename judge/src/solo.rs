//! Takes one player out of a match, so that they can be judged again without the others.
//!
//! Others reach a player in two ways: their pawns are in the way, and their silence shows that the
//! server froze. This module is for `surefoot-evidence` alone, and may change in any release.

use std::sync::Arc;

use surefoot_sim::{Bodies, Body, BodyId, Character, DVec3, State};

use crate::judge::CHECKPOINT_VERSION;
use crate::pulse::Pulse;
use crate::{Checkpoint, Judge, PlayerId};

/// The way between two claims, and what was in reach before any allowance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Headway {
    /// Over the ground, in cm/s.
    pub speed: f32,
    /// In cm/s.
    pub most_speed: f32,
    /// In cm. Negative if the character had to fall.
    pub most_rise: f32,
}

/// A pawn as the judge has it.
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
pub struct Totals {
    /// Seconds that their clock has gained.
    pub clock: (f64, f64),
    /// Centimetres that they have crept ahead.
    pub creep: (f64, f64),
}

/// A checkpoint with no other player or player's pawn in it. It has nobody if `name` has not joined.
pub fn checkpoint(judge: &Judge, name: &str) -> Checkpoint {
    let player = judge.player_id(name);
    let mut scenery = judge.scenery.clone();
    if let Some(level) = &judge.level {
        for (id, _) in other_pawns(judge, player) {
            scenery.change(level, id, None);
        }
    }
    let players = Vec::from_iter(player.map(|id| judge.players[id.0].saved()));
    Checkpoint { version: CHECKPOINT_VERSION, players, scenery, pulse: Pulse::default() }
}

/// The pawns of everybody but `player`, as far as they block.
pub fn other_pawns(
    judge: &Judge,
    player: Option<PlayerId>,
) -> impl Iterator<Item = (BodyId, Body)> {
    let others = (0..).zip(&judge.players).filter(move |(at, _)| Some(PlayerId(*at)) != player);
    others.filter_map(|(_, other)| {
        let id = other.session.as_ref()?.tracking.body?;
        Some((id, bodies(judge).get(judge.level.as_ref()?, id)?))
    })
}

/// Moves or removes the pawn of a player who is not there, as their own move would have.
pub fn place_pawn(judge: &mut Judge, id: BodyId, body: Option<Body>) {
    if let Some(level) = &judge.level {
        judge.scenery.change(level, id, body);
    }
}

/// The seconds of a freeze of the server that a move of `player`'s would end.
pub fn freeze_before(judge: &Judge, player: PlayerId, arrival: Option<f64>) -> Option<f64> {
    let mut pulse = judge.pulse;
    pulse.hear(player.0, arrival)
}

/// Tells every player's clock of such a freeze.
pub fn note_freeze(judge: &mut Judge, seconds: f64) {
    judge.sessions().for_each(|session| session.note_server_freeze(seconds));
}

/// The match's bodies and pawns, as they are now.
pub fn bodies(judge: &Judge) -> &Arc<Bodies> {
    &judge.scenery.bodies
}

/// Whether a body could not be placed, so that the match no longer counts as reporting everything.
pub fn lacks_a_body(judge: &Judge) -> bool {
    judge.scenery.is_incomplete
}

/// A player's pawn, if they have one.
pub fn sight(judge: &Judge, player: PlayerId) -> Option<Sight<'_>> {
    judge.players.get(player.0)?.session.as_ref()?.sight()
}

/// What is running against a player now.
pub fn totals(judge: &Judge, player: PlayerId) -> Totals {
    let session = judge.players.get(player.0).and_then(|it| it.session.as_ref());
    session.map_or_else(Totals::default, |session| session.totals())
}

/// Their round-trip time in seconds, if the server has reported it.
pub fn round_trip(judge: &Judge, player: PlayerId) -> Option<f32> {
    judge.players.get(player.0)?.session.as_ref()?.tracking.round_trip
}
