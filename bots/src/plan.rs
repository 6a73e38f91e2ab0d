//! What match to play.

use std::sync::Arc;

use surefoot_sim::{Level, Positions, Settings, SettingsError};

use crate::{Cheat, CheatPlan, SpawnPoints, classes};

/// The shortest match in which a bot has time to play honestly and then cheat, in seconds.
pub(crate) const SHORTEST_WITH_CHEATS: f64 = 15.0;

/// What match to play. The same plan always gives the same batches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The level that the bots play on.
    pub level: Arc<Level>,
    /// Where they spawn. With `None`, the match searches the level.
    pub spawn_points: Option<SpawnPoints>,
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
    /// One more bot plays for each of these.
    pub cheats: Vec<Cheat>,
    /// The slowest link's round trip, in seconds. Each bot gets a share of it.
    pub worst_round_trip: f64,
    /// The worst link's share of lost packets, from 0 to 1. Each honest bot gets a share of it.
    pub worst_loss: f64,
    /// Whether bots block each other and have server effects done to them, among moving bodies,
    /// and honest ones play several classes. If not, they have the plainest and are left alone.
    pub eventful: bool,
    /// One more bot plays for each of these too.
    pub cheat_plans: Vec<CheatPlan>,
    /// What the game server does about cheats.
    pub server: Server,
    /// How much the game server reports.
    pub layer: Layer,
    /// How the game's physics differs from its profiles'.
    pub physics: Physics,
    /// The share of the worst round trip and loss that even the best link has, from 0 to 1.
    pub least_share: f64,
    /// Whether the cheats' links lose packets too.
    pub cheats_lose_packets: bool,
    /// The players' frame rates, in turn.
    pub frame_rates: Vec<f32>,
    /// How often a link stalls for up to 5 s or queues up to 3 s, in 1/s. Unless that is never,
    /// some players also join behind a queue.
    pub backlog_rate: f32,
    /// How often the game server freezes for up to 1.5 s, in 1/s.
    pub server_hitch_rate: f64,
    /// Whether the game server adopts the honest bots' claims too, and reports that it does.
    pub trusts_honest_bots: bool,
    /// Whether every third honest bot is first reported in mid-run, again and again, with no
    /// spawn. It needs a match that is not eventful.
    pub late_joins: bool,
    /// Whether the honest bots keep close to the first cheat.
    pub crowds_cheat: bool,
    /// Whether every class has the engine's defaults in place of its own settings and abilities.
    pub stock_characters: bool,
}

/// What a game server does about a cheat's claims.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Server {
    /// It corrects them.
    Corrects,
    /// It adopts them, and reports that it does.
    Trusts,
    /// It adopts them, and sends no `ClientAuthority`.
    IsFooled,
    /// It believes a false wall normal, target or right, and simulates what follows by itself.
    Believes,
}

/// How much a game server reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Layer {
    /// Only the moves. In an eventful match, it says that it leaves effects out.
    Moves,
    /// Its own events too.
    Events,
    /// What it made of each move too, and the round trips.
    Outcomes,
    /// Also the corrections that it sent, whether it adopted a claim, and where a forced update led.
    Corrections,
}

/// How a game's physics differs from the reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Physics {
    /// Not at all.
    Reference,
    /// Its capsule, step height, walkable slope and edge landings are a little off, by the seed, so
    /// that borderline contacts go the other way.
    Borderline,
    /// It keeps positions in f32, and its profiles say so.
    F32,
    /// It has movement of its own that no profile describes, chosen by the seed: speed by
    /// direction, curves, heavier falls, a jump cut, coyote time, air strafing, speed kept off a
    /// ramp, a ladder and a zipline. Its server simulates all that by itself.
    OwnMovement,
}

impl Plan {
    /// A minute of ten honest bots and one for every cheat, on links of up to 200 ms and 3% loss.
    pub fn new(level: Arc<Level>) -> Self {
        Self {
            level,
            spawn_points: None,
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
            cheat_plans: Vec::new(),
            server: Server::Trusts,
            layer: Layer::Corrections,
            physics: Physics::Reference,
            least_share: 0.0,
            cheats_lose_packets: false,
            frame_rates: vec![60.0, 144.0, 30.0, 60.0, 240.0, 90.0],
            backlog_rate: 0.0,
            server_hitch_rate: 0.0,
            trusts_honest_bots: false,
            late_joins: false,
            crowds_cheat: false,
            stock_characters: false,
        }
    }

    /// The profiles that must be uploaded for the match, each with its name.
    pub fn profiles(&self) -> Vec<(String, Settings)> {
        let cheats_need = self.all_cheats().map(|it| it.exploit.class() + 1).max().unwrap_or(1);
        let used = classes::all().into_iter().take(cheats_need.max(self.honest_classes()));
        used.map(|(ending, mut settings)| {
            if self.stock_characters {
                settings = Settings::default();
            }
            if self.physics == Physics::F32 {
                settings.rules.positions = Positions::F32;
            }
            (format!("{}{ending}", self.profile_name), settings)
        })
        .collect()
    }

    /// Whether its match says that it reports all of the server's effects.
    pub fn reports_all_effects(&self) -> bool {
        self.layer > Layer::Moves || !self.eventful
    }

    /// How many classes the honest bots play. A game's own movement takes the abilities' flags.
    pub(crate) fn honest_classes(&self) -> usize {
        if self.eventful && self.physics != Physics::OwnMovement { classes::COUNT } else { 1 }
    }

    pub(crate) fn all_cheats(&self) -> impl Iterator<Item = CheatPlan> {
        let is_corrected = self.server == Server::Corrects;
        let examples = self.cheats.iter().map(move |&it| CheatPlan::example(it, is_corrected));
        examples.chain(self.cheat_plans.iter().copied())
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
