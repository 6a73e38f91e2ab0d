//! What match to play.

use std::sync::Arc;

use surefoot_sim::{Level, Settings, SettingsError};

use crate::{Cheat, classes};

/// The shortest match in which every cheat has time for its act, in seconds.
pub(crate) const SHORTEST_WITH_CHEATS: f64 = 15.0;

/// What match to play. The same plan always gives the same batches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The level that the bots play on.
    pub level: Arc<Level>,
    /// The match's id.
    pub match_id: String,
    /// The name under which the level was uploaded.
    pub level_name: String,
    /// What the names of its [`profiles`](Self::profiles) begin with.
    pub profile_name: String,
    /// Put before each player's name.
    pub player_prefix: String,
    /// Decides everything that is left to chance.
    pub seed: u64,
    /// How long the match lasts, in seconds.
    pub seconds: f64,
    /// How many honest bots there are.
    pub honest: usize,
    /// One more bot plays for each of these. The game server believes whatever they claim.
    pub cheats: Vec<Cheat>,
    /// The slowest link's round trip, in seconds. Each bot gets a share of it.
    pub worst_round_trip: f64,
    /// The worst link's share of lost packets, from 0 to 1. Each honest bot gets a share of it.
    pub worst_loss: f64,
    /// Whether honest bots play several classes, block each other and have server effects done to
    /// them, among moving bodies. If not, all have the cheats' character and are left alone.
    pub eventful: bool,
}

impl Plan {
    /// A minute of ten honest bots and one for every cheat, on links of up to 200 ms and 3% loss.
    pub fn new(level: Arc<Level>) -> Self {
        Self {
            level,
            match_id: "demo".to_owned(),
            level_name: "arena".to_owned(),
            profile_name: "demo".to_owned(),
            player_prefix: String::new(),
            seed: 1,
            seconds: 60.0,
            honest: 10,
            cheats: Cheat::ALL.to_vec(),
            worst_round_trip: 0.2,
            worst_loss: 0.03,
            eventful: true,
        }
    }

    /// The profiles that must be uploaded for the match, each with its name.
    pub fn profiles(&self) -> Vec<(String, Settings)> {
        let used = classes::all().into_iter().take(if self.eventful { usize::MAX } else { 1 });
        used.map(|(ending, settings)| (format!("{}{ending}", self.profile_name), settings))
            .collect()
    }
}

/// Why a plan cannot be played.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// No bot could spawn.
    #[error("the level has no place where a character can stand: check its axes and scale")]
    NoPlaceToStand,
    /// The match would end in the middle of a cheat.
    #[error("a match with cheats must last at least {SHORTEST_WITH_CHEATS} s")]
    TooShort,
    /// A cheat needs settings that the simulation refuses.
    #[error(transparent)]
    Settings(#[from] SettingsError),
}
