//! Measures how often the judge accuses honest bots, catches cheating ones, and what slips through.
//!
//! All of it is cut into shards, each of which follows from its seed and number alone.

pub mod adaptive;
pub mod cheats;
pub mod classes;
pub mod honest;
mod levels;
pub mod limits;
mod link;
pub mod recordings;
mod referee;
pub mod residuals;

pub use levels::{LevelCache, Levels};
pub use link::Link;
pub use referee::{Referee, Tally};

type Random = rand::rngs::Xoshiro256PlusPlus;

/// The seed of one shard. No two shards of any two seeds share one.
fn shard_seed(seed: u32, shard: u32) -> u64 {
    u64::from(seed) << 32 | u64::from(shard)
}

/// One of `options`, which must not be empty.
fn pick<T: Copy>(random: &mut Random, options: &[T]) -> T {
    options[rand::RngExt::random_range(random, 0..options.len())]
}

/// An incident on one line, with its times on the client's clock.
pub fn describe(incident: &surefoot_judge::Incident) -> String {
    let surefoot_judge::Incident { player, rule, from, to, summary, .. } = incident;
    let at = incident.location.unwrap_or_default();
    format!("{player} {rule} {from:.3}..{to:.3} s at {at:.0}: {summary}")
}
