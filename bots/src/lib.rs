//! Honest and cheating players for Surefoot's demo and tests.
//!
//! Each bot is a predicting client, a lossy link and a game server that corrects it. A [`Match`]
//! yields the batches that such a server would send. The bots share the reference simulation, so
//! they test the judge and the service, and say nothing of how true that simulation is to Unreal.

mod arena;
mod bot;
mod cheat;
mod client;
mod game;
mod game_server;
mod link;
mod packet;
mod roam;
mod spots;
mod stage;

pub use arena::arena;
pub use cheat::Cheat;
pub use game::{Entrant, Match, Plan, PlanError};
use surefoot_sim::{Settings, WallRunSettings};

/// A generator whose sequence for a seed is the same on every platform and in every version.
type Random = rand::rngs::Xoshiro256PlusPlus;

/// The bots' character: the engine's defaults, with crouching and the wall run.
pub fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.movement.can_crouch = true;
    settings.abilities.wall_run = Some(WallRunSettings::default());
    settings
}
