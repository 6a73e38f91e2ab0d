//! Measures how often the judge accuses honest bots, catches cheating ones, and what slips through.
//!
//! All of it is cut into shards, each of which follows from its seed and number alone.

pub mod adaptive;
pub mod cheats;
pub mod honest;
pub mod limits;
mod link;
mod referee;

pub use link::Link;
pub use referee::{Referee, Tally};
use surefoot_sim::LevelSource;

/// The levels to play on, each with its name.
pub type Levels = [(&'static str, LevelSource)];

type Random = rand::rngs::Xoshiro256PlusPlus;

/// The seed of one shard. No two shards of any two seeds share one.
fn shard_seed(seed: u32, shard: u32) -> u64 {
    u64::from(seed) << 32 | u64::from(shard)
}
