//! Small matches on a flat floor, whose verdicts can be worked out by hand.

use std::mem;

use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::r#move::ClaimedMode;
use surefoot_proto::v1::*;

use super::Client;

/// Seconds per move. A power of two, so that sums of it are exact.
pub(crate) const TICK: f64 = 1.0 / 64.0;

/// The stock capsule's half height, and the gap that it keeps above a floor, in cm.
pub(crate) const STANDING_HEIGHT: f64 = 88.0 + 2.15;

/// Any origin will do for the game server's clock.
const SERVER_EPOCH: f64 = 5_000.0;

/// A slab 400 m across, with its top at `height` cm.
pub(crate) fn floor(height: f64) -> Vec<u8> {
    let level = serde_json::json!({
        "shapes": {"slab": {"box": {"half_extent": [20_000, 20_000, 50]}}},
        "instances": [{"shape": "slab", "location": [0, 0, height - 50.0]}],
    });
    level.to_string().into_bytes()
}

pub(crate) fn header(name: &str, format: LevelFormat) -> LevelHeader {
    LevelHeader { name: name.into(), format: format.into(), ..Default::default() }
}

/// Uploads the level that a [`Script`] plays on.
pub(crate) async fn lay_floor(client: &Client) {
    client.upload_level(header("floor", LevelFormat::NativeJson), &floor(0.0)).await.unwrap();
}

/// Where a player stands who is `x` cm along the floor.
pub(crate) fn standing_at(x: f64) -> Option<Vector> {
    Some(Vector { x, y: 0.0, z: STANDING_HEIGHT })
}

/// Writes a match, batch by batch. Slots count from 0 in the order that players enter.
pub(crate) struct Script {
    pub(crate) start: MatchStart,
    match_id: String,
    sequence: u64,
    events: Vec<Event>,
    /// Seconds since the start.
    now: f64,
    /// Each slot's place along the floor in cm, and when it spawned.
    pawns: Vec<(f64, f64)>,
}

impl Script {
    pub(crate) fn new(match_id: &str) -> Self {
        let start =
            MatchStart { level: "floor".into(), reports_all_effects: true, ..Default::default() };
        let match_id = match_id.to_owned();
        Self { start, match_id, sequence: 0, events: Vec::new(), now: 0.0, pawns: Vec::new() }
    }

    pub(crate) fn event(&mut self, slot: u32, kind: Kind) -> &mut Self {
        self.events.push(Event { slot, server_time: SERVER_EPOCH + self.now, kind: Some(kind) });
        self
    }

    /// A player joins with the match's profile, and spawns at the origin.
    pub(crate) fn enter(&mut self, player: &str) -> &mut Self {
        self.enter_as(player, "")
    }

    pub(crate) fn enter_as(&mut self, player: &str, profile: &str) -> &mut Self {
        self.spawn(player, profile, 0.0)
    }

    /// The same, `x` cm along the floor.
    pub(crate) fn enter_at(&mut self, player: &str, x: f64) -> &mut Self {
        self.spawn(player, "", x)
    }

    fn spawn(&mut self, player: &str, profile: &str, x: f64) -> &mut Self {
        let slot = self.pawns.len() as u32;
        self.pawns.push((x, self.now));
        self.event(slot, Kind::Join(Join { player: player.into(), profile: profile.into() }));
        self.event(slot, Kind::Spawn(Spawn { location: standing_at(x), yaw: 0.0, body: 0 }))
    }

    pub(crate) fn wait(&mut self, seconds: f64) {
        self.now += seconds;
    }

    /// Every player stands still for `moves` moves.
    pub(crate) fn stand(&mut self, moves: usize) -> &mut Self {
        for _ in 0..moves {
            self.now += TICK;
            for (slot, (x, spawned)) in (0..).zip(self.pawns.clone()) {
                let stay = Move {
                    timestamp: (self.now - spawned) as f32,
                    location: standing_at(x),
                    claimed_mode: Some(ClaimedMode::PackedMode(1)),
                    ..Default::default()
                };
                self.event(slot, Kind::Move(stay));
            }
        }
        self
    }

    /// From its next move on, a player claims to be `distance` cm further along, with no input.
    pub(crate) fn shift(&mut self, slot: usize, distance: f64) -> &mut Self {
        self.pawns[slot].0 += distance;
        self
    }

    /// The events since the previous batch.
    pub(crate) fn batch(&mut self) -> MoveBatch {
        self.sequence += 1;
        MoveBatch {
            match_id: self.match_id.clone(),
            sequence: self.sequence,
            start: (self.sequence == 1).then(|| self.start.clone()),
            events: mem::take(&mut self.events),
            last: false,
        }
    }

    pub(crate) fn last(&mut self) -> MoveBatch {
        MoveBatch { last: true, ..self.batch() }
    }
}

/// A whole match, in which `player` earns one `teleport` incident.
pub(crate) fn one_cheat(match_id: &str, player: &str) -> MoveBatch {
    Script::new(match_id).enter(player).stand(32).shift(0, 5_000.0).stand(4).last()
}

/// The move in a batch's event.
pub(crate) fn move_in(event: &mut Event) -> &mut Move {
    match &mut event.kind {
        Some(Kind::Move(sent)) => sent,
        other => panic!("{other:?} is not a move"),
    }
}

pub(crate) fn is_all_clean(result: &BatchResult) -> bool {
    !result.verdicts.is_empty() && result.verdicts().all(|verdict| verdict == Verdict::Clean)
}
