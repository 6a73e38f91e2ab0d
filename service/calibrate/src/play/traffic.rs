//! What a match has in its level besides the level: players, and bodies that come, go and move.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_judge::WorldEvent;
use surefoot_sim::{Bodies, BodyId, Bounds, DVec3, Level};

/// Nearer than this to another player's or a body's latest place, in cm, a player may touch it.
/// It has room for a capsule, and for what a round trip hides.
const NEAR: f64 = 200.0;
/// The most players, and the most bodies, that are kept track of.
const MOST: usize = 256;

#[derive(Debug, Default)]
pub(super) struct Traffic {
    level: Option<Arc<Level>>,
    /// Where each player was last, and the number of that claim among everyone's.
    players: BTreeMap<usize, (DVec3, u64)>,
    claims: u64,
    /// Where each body is, and where the level has it.
    bodies: BTreeMap<BodyId, [Option<Bounds>; 2]>,
}

impl Traffic {
    pub(super) fn new(level: Option<Arc<Level>>) -> Self {
        Self { level, ..Self::default() }
    }

    /// Moves a player, and says whether another is near.
    pub(super) fn enter(&mut self, player: usize, location: DVec3) -> bool {
        /// A player who has claimed nothing in this many claims by others has gone.
        const SILENCE: u64 = 4 * MOST as u64;
        self.claims += 1;
        if self.claims.is_multiple_of(SILENCE) {
            self.players.retain(|_, (_, heard)| *heard + SILENCE > self.claims);
        }
        self.players.remove(&player);
        let is_crowded =
            self.players.values().any(|(other, _)| other.distance_squared(location) < NEAR * NEAR);
        if self.players.len() < MOST {
            self.players.insert(player, (location, self.claims));
        }
        is_crowded
    }

    pub(super) fn is_near_body(&self, location: DVec3) -> bool {
        self.bodies.values().flatten().flatten().any(|it| it.distance_to(location) < NEAR)
    }

    pub(super) fn change(&mut self, event: &WorldEvent) {
        let (id, body) = match *event {
            WorldEvent::PlaceBody(id, body) => (id, Some(body)),
            WorldEvent::RemoveBody(id) => (id, None),
            _ => return,
        };
        let Some(level) = &self.level else { return };
        let mut alone = Bodies::default();
        let home = alone.bounds_of(level, id);
        let placed = body.and_then(|body| alone.place(level, id, body).ok());
        let places = [placed.and_then(|()| alone.bounds_of(level, id)), home];
        self.bodies.remove(&id);
        if places != [None; 2] && self.bodies.len() < MOST {
            self.bodies.insert(id, places);
        }
    }
}
