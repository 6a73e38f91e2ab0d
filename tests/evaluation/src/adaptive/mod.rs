//! A cheat that plays against the judge again and again, to find the most that it gets away with.
//!
//! It has the engine's default character, so that the best legal run and jump are known by formula.
//! What it gained is measured on the game server's pawn. The judge only says whether it was caught.

mod client;
mod cover;
mod crossing;
mod crossing_search;
mod places;
mod race;
mod race_search;
mod score;
mod server;
mod sites;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use self::cover::COVERS;
use self::crossing_search::CrossingSearch;
use self::places::{BUILT_PLACES, Place};
use self::race_search::RaceSearch;
use self::server::Host;
pub use self::server::Server;
use crate::LevelCache;

/// The bot must gain less than this share of the best legal run in [`RACE_SECONDS`].
const DISTANCE_TARGET: f64 = 0.004;
const RACE_SECONDS: f64 = 600.0;

/// Less height than this is none, in cm: the engine itself lets an error of 1.73 cm pass.
const NO_HEIGHT: f64 = 2.0;

/// How hard the bot tries.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    /// It tries one in this many of its covers, and each shard begins with another.
    cover_stride: usize,
    /// Whether it looks for the most that it can gain, and not only for enough to miss the target.
    refines: bool,
}

impl Effort {
    /// Everything.
    pub const FULL: Self = Self { cover_stride: 1, refines: true };
    /// Enough for a test.
    pub const SLICE: Self = Self { cover_stride: 4, refines: false };
}

/// The most that the bot gained with no incident, in one place and against one server.
///
/// A score is `None` if the place has no site for it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gains {
    /// The shard's number.
    pub shard: u32,
    /// The place's name.
    pub place: String,
    /// What the game server did with its claims.
    pub server: Server,
    /// Its lead as a share of the best legal run, and how it ran.
    pub distance: Option<(f64, String)>,
    /// How far it got above what a legal player reaches, in cm.
    pub height: Option<f64>,
    /// How many of its tries at a wall got through, and how many it made.
    pub walls: Option<(usize, usize)>,
    /// A line for each way in which it beat a target, and for a legal run that was accused.
    pub misses: Vec<String>,
}

/// How many shards there are: one for each place and server.
pub fn shards(levels: &LevelCache<'_>) -> u32 {
    ((BUILT_PLACES + levels.count()) * Server::ALL.len()) as u32
}

/// Plays one shard.
pub fn play(levels: &LevelCache<'_>, effort: Effort, shard: u32) -> anyhow::Result<Gains> {
    let (nth, servers) = (shard as usize, Server::ALL.len());
    let server = Server::ALL[nth % servers];
    let place = Place::new(levels, nth / servers)?
        .with_context(|| format!("the adaptive bot has no shard {shard}"))?;
    let stride = effort.cover_stride;
    let covers = &Vec::from_iter(COVERS.iter().copied().skip(nth % stride).step_by(stride));

    let mut misses = Vec::new();
    let host = Host { plan: &place.plan, server, kicks: true };
    let mut search = RaceSearch::new(host, effort, covers, &mut misses);
    let distance = place.route.map(|route| search.distance(&route)).transpose()?;
    let mut search = CrossingSearch { place: &place, host, covers, misses: &mut misses };
    let (height, walls, place) = (search.height()?, search.walls()?, place.name.to_owned());
    Ok(Gains { shard, place, server, distance, height, walls, misses })
}

#[cfg(test)]
mod tests;
