//! A game whose level or settings are not the ones that were uploaded, played by honest runners.

use std::sync::Arc;

use serde_json::json;
use surefoot_formats::{ImportOptions, LevelFormat, parse_level, parse_profile};
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::r#move::ClaimedMode;
use surefoot_proto::v1::{Join, Move, MoveBatch, MoveOutcome, Spawn, Vector};
use surefoot_sim::{DVec3, Input, Level, Mode, Surroundings};

use super::scene::{STANDING_HEIGHT, Script, TICK};

/// Two and a half seconds, and so about 14 m.
pub(crate) const RUN_MOVES: u32 = 160;

pub(crate) struct Game {
    /// Where crates stand along the x axis, in cm. Each is 4 m long, and low enough to walk over.
    pub(crate) crates: &'static [f64],
    /// The character's real settings.
    pub(crate) profile: &'static str,
    pub(crate) reports_outcomes: bool,
}

impl Game {
    /// The game that `lay_floor` and the stock profile describe.
    pub(crate) const AS_UPLOADED: Self = Self { crates: &[], profile: "", reports_outcomes: false };

    /// A whole match, in which each player runs along the x axis from `start` cm.
    pub(crate) fn run(&self, match_id: &str, players: &[String], start: f64) -> MoveBatch {
        let profile = parse_profile(self.profile).unwrap();
        let (character, mut world) = (profile.character(), Surroundings::new(self.level()));
        let location = DVec3::new(start, 0.0, STANDING_HEIGHT);
        let mut state = character.spawn(&mut world, location, Mode::Walking);

        let mut script = Script::new(match_id);
        for (slot, player) in (0..).zip(players) {
            script.event(slot, Kind::Join(Join { player: player.clone(), ..Default::default() }));
            script
                .event(slot, Kind::Spawn(Spawn { location: wire(location), ..Default::default() }));
        }
        let input = Input::new(DVec3::X * 2_048.0, 0);
        for tick in 1..=RUN_MOVES {
            character.step(&mut world, &mut state, &input, TICK as f32);
            let (location, packed_mode) = (wire(state.location), state.mode.packed().into());
            let outcome = MoveOutcome {
                location,
                velocity: wire(state.velocity),
                packed_mode,
                ..Default::default()
            };
            let sent = Move {
                timestamp: (f64::from(tick) * TICK) as f32,
                acceleration: wire(input.acceleration),
                location,
                claimed_mode: Some(ClaimedMode::PackedMode(packed_mode)),
                outcome: self.reports_outcomes.then(|| Box::new(outcome)),
                ..Default::default()
            };
            script.wait(TICK);
            for slot in 0..players.len() as u32 {
                script.event(slot, Kind::Move(sent.clone()));
            }
        }
        script.last()
    }

    fn level(&self) -> Arc<Level> {
        let crates = self.crates.iter().map(|x| json!({"shape": "crate", "location": [x, 0, 20]}));
        let floor = json!({"shape": "slab", "location": [0, 0, -50]});
        let level = json!({
            "shapes": {
                "slab": {"box": {"half_extent": [20_000, 20_000, 50]}},
                "crate": {"box": {"half_extent": [200, 200, 20]}},
            },
            "instances": Vec::from_iter(crates.chain([floor])),
        });
        let (text, options) = (level.to_string(), ImportOptions::default());
        let imported = parse_level(text.as_bytes(), LevelFormat::NativeJson, &options).unwrap();
        Arc::new(Level::new(&imported.source).unwrap())
    }
}

/// `prefix0`, `prefix1` and so on.
pub(crate) fn players(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}

fn wire(DVec3 { x, y, z }: DVec3) -> Option<Vector> {
    Some(Vector { x, y, z })
}
