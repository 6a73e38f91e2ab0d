//! Honest and cheating players for Surefoot's demo and tests.
//!
//! Each bot is a predicting client and a lossy link to a model game server, which corrects it. A
//! [`Match`] yields the batches that this server would send. The bots share the reference simulation,
//! so they test the judge and the service, and say nothing of how true that simulation is to Unreal.

mod arena;
mod cheat;
mod classes;
mod client;
mod director;
mod exploit;
mod game;
mod link;
mod packet;
mod plan;
mod player;
mod roam;
mod scenery;
mod seat;
mod spots;
mod tricks;
mod venue;
mod view;
mod wire;

pub use arena::arena;
pub use cheat::Cheat;
pub use classes::settings;
pub use exploit::Exploit;
pub use game::{Entrant, Match};
pub use plan::{Layer, Physics, Plan, PlanError, Server};

/// A generator whose sequence for a seed is the same on every platform and in every version.
type Random = rand::rngs::Xoshiro256PlusPlus;
