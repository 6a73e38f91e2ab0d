//! Honest and cheating players for Surefoot's demo and tests.
//!
//! Each bot is a predicting client and a lossy link to a model game server, which corrects it. A
//! [`Match`] yields the batches that this server would send. The bots share the reference simulation,
//! so they test the judge and the service, and say nothing of how true that simulation is to Unreal.

mod action;
mod arena;
mod cheat;
mod classes;
mod client;
mod exploit;
mod game;
mod link;
mod own_movement;
mod packet;
mod plan;
mod player;
mod roam;
mod scenery;
mod script;
mod setup;
mod slot;
mod spots;
mod tricks;
mod view;
#[doc(hidden)]
pub mod wire;

pub use arena::arena;
pub use cheat::Cheat;
pub use classes::settings;
pub use exploit::{CheatLog, CheatPlan, Disguise, Exploit};
pub use game::{Entrant, Match};
pub use plan::{Layer, Physics, Plan, PlanError, Server};
pub use spots::SpawnPoints;

/// A generator whose sequence for a seed is the same on every platform and in every version.
type Random = rand::rngs::Xoshiro256PlusPlus;
