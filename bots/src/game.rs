//! A whole match of bots, as the batches that its game server would send.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{Character, Level, SettingsError, Surroundings};

use crate::bot::{Act, Bot, Venue};
use crate::link::Quality;
use crate::spots::standing_spots;
use crate::stage::Rehearsal;
use crate::{Cheat, Random, settings};

/// Play time in one batch, in seconds.
const BATCH_SECONDS: f64 = 0.1;

/// The shortest match in which every cheat has time for its act, in seconds.
const SHORTEST_WITH_CHEATS: f64 = 15.0;

const FRAME_RATES: [f32; 6] = [60.0, 144.0, 30.0, 60.0, 240.0, 90.0];

/// Names for the players. They say nothing of who cheats.
const NAMES: [&str; 16] = [
    "ibex", "gecko", "lynx", "otter", "marmot", "heron", "stoat", "chamois", "wren", "tahr",
    "pika", "serow", "vole", "markhor", "newt", "oryx",
];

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
    /// The name under which [`settings`] were uploaded as a profile.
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
        }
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

/// One player of a match.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entrant {
    /// Their account id.
    pub player: String,
    /// The cheat that they came with, if any.
    pub cheat: Option<Cheat>,
    /// Whether they use it. If the level offers it no chance, they play honestly.
    pub had_chance: bool,
}

/// A match in progress. It yields batches from sequence number 1, and the final one is `last`.
#[derive(Debug)]
pub struct Match {
    plan: Plan,
    venue: Venue,
    roster: Vec<Entrant>,
    bots: Vec<Bot>,
    batches: std::ops::Range<usize>,
}

impl Match {
    /// Finds places to spawn and to cheat, and lines the players up.
    pub fn new(plan: Plan) -> Result<Self, PlanError> {
        if !plan.cheats.is_empty() && plan.seconds < SHORTEST_WITH_CHEATS {
            return Err(PlanError::TooShort);
        }
        let mut random = Random::seed_from_u64(plan.seed);
        let mut world = Surroundings::new(plan.level.clone());
        let character = Character::new(settings())?;
        let spots = standing_spots(&character, &mut world, &mut random);
        if spots.is_empty() {
            return Err(PlanError::NoPlaceToStand);
        }
        let venue = Venue { level: plan.level.clone(), character, spots };

        let (mut roster, mut bots) = (Vec::new(), Vec::new());
        let roles = plan.cheats.iter().copied().map(Some).chain(vec![None; plan.honest]);
        for (slot, cheat) in roles.enumerate() {
            let frame_rate = FRAME_RATES[(slot + plan.seed as usize % 64) % FRAME_RATES.len()];
            let act = match cheat {
                Some(cheat) => prepare(cheat, frame_rate, &plan, &venue, &mut world, &mut random)?,
                None => None,
            };
            roster.push(Entrant { player: name(&plan, slot), cheat, had_chance: act.is_some() });
            let link = Quality {
                round_trip: plan.worst_round_trip * random.random::<f64>(),
                loss: if cheat.is_some() { 0.0 } else { plan.worst_loss * random.random::<f64>() },
            };
            let machine = (frame_rate, link);
            bots.push(Bot::new(&venue, slot as u32, machine, act, Random::from_rng(&mut random)));
        }
        let batches = 0..((plan.seconds / BATCH_SECONDS).round() as usize).max(1);
        Ok(Self { plan, venue, roster, bots, batches })
    }

    /// The players, in the order of their slots.
    pub fn roster(&self) -> &[Entrant] {
        &self.roster
    }
}

/// `None` if the level offers the cheat no chance.
fn prepare(
    cheat: Cheat,
    frame_rate: f32,
    plan: &Plan,
    venue: &Venue,
    world: &mut Surroundings,
    random: &mut Random,
) -> Result<Option<Act>, SettingsError> {
    let honest = &venue.character;
    let tampered = cheat.tamper_with(honest)?;
    let stage = Rehearsal { cheat, honest, tampered: &tampered, world, frame: 1.0 / frame_rate }
        .find_stage(&venue.spots, random);
    let spare_time = plan.seconds - f64::from(cheat.seconds());
    let cue = spare_time * random.random_range(0.2..0.8);
    Ok(stage.map(|stage| Act { cheat, tampered, stage, cue }))
}

fn name(plan: &Plan, slot: usize) -> String {
    let (prefix, name) = (&plan.player_prefix, NAMES[slot % NAMES.len()]);
    match slot / NAMES.len() {
        0 => format!("{prefix}{name}"),
        round => format!("{prefix}{name}-{}", round + 1),
    }
}

impl Iterator for Match {
    type Item = v1::MoveBatch;

    fn next(&mut self) -> Option<v1::MoveBatch> {
        let index = self.batches.next()?;
        let mut events = Vec::new();
        for (bot, entrant) in self.bots.iter_mut().zip(&self.roster) {
            if index == 0 {
                let join = v1::Join { player: entrant.player.clone(), ..v1::Join::default() };
                events.push(bot.event(0.0, Kind::Join(join)));
            }
            bot.play(&self.venue, (index + 1) as f64 * BATCH_SECONDS, &mut events);
        }
        // The sort is stable, so each player's events keep their order.
        events.sort_by(|a, b| a.server_time.total_cmp(&b.server_time));
        Some(v1::MoveBatch {
            match_id: self.plan.match_id.clone(),
            sequence: index as u64 + 1,
            start: (index == 0).then(|| v1::MatchStart {
                level: self.plan.level_name.clone(),
                profile: self.plan.profile_name.clone(),
                reports_all_effects: true,
                ..v1::MatchStart::default()
            }),
            events,
            last: self.batches.is_empty(),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.batches.size_hint()
    }
}

impl ExactSizeIterator for Match {}
