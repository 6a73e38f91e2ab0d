//! A whole match of bots, as the batches that its game server would send.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{Bodies, Character, DVec3, Level, Mode, SettingsError, Surroundings};

use crate::link::Quality;
use crate::packet::Message;
use crate::plan::SHORTEST_WITH_CHEATS;
use crate::player::{Act, Player};
use crate::seat::Seat;
use crate::spots::standing_spots;
use crate::stage::Rehearsal;
use crate::{Cheat, Plan, PlanError, Random, scenery, wire};

/// One frame of the game server, in seconds.
pub(crate) const TICK: f64 = 1.0 / 60.0;
const TICKS_PER_BATCH: usize = 6;
/// Pawns are replicated to other players in one frame of this many.
const TICKS_PER_UPDATE: usize = 3;
/// A pawn is replicated to players this near, in cm. Further off it cannot touch them in time.
const RELEVANT: f64 = 700.0;
/// The server has been up for a while, and a time of 0 would mean that it is unknown. In seconds.
const UPTIME: f64 = 100.0;

const FRAME_RATES: [f32; 6] = [60.0, 144.0, 30.0, 60.0, 240.0, 90.0];

/// Names for the players. They say nothing of who cheats.
const NAMES: [&str; 16] = [
    "ibex", "gecko", "lynx", "otter", "marmot", "heron", "stoat", "chamois", "wren", "tahr",
    "pika", "serow", "vole", "markhor", "newt", "oryx",
];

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

/// What all the bots of a match share.
#[derive(Debug)]
pub(crate) struct Venue {
    pub(crate) level: Arc<Level>,
    /// Never empty.
    pub(crate) spots: Vec<DVec3>,
    pub(crate) is_eventful: bool,
    /// With their profiles' names. The first is the cheats'.
    classes: Vec<(String, Character)>,
    /// The first class, on a server that believes whatever its client claims.
    gullible: Character,
    /// Cheats have the slots below this.
    first_honest: u32,
}

impl Venue {
    fn new(plan: &Plan, world: &mut Surroundings, random: &mut Random) -> Result<Self, PlanError> {
        let classes = (plan.profiles().into_iter())
            .map(|(name, settings)| Ok((name, Character::new(settings)?)))
            .collect::<Result<Vec<_>, SettingsError>>()?;
        let spots = standing_spots(&classes[0].1, world, random);
        if spots.is_empty() {
            return Err(PlanError::NoPlaceToStand);
        }
        let mut gullible = crate::settings();
        gullible.network.ignore_client_movement_error_checks_and_correction = true;
        gullible.network.server_accept_client_authoritative_position = true;
        let (level, first_honest) = (plan.level.clone(), plan.cheats.len() as u32);
        Ok(Self {
            level,
            spots,
            is_eventful: plan.eventful,
            classes,
            gullible: Character::new(gullible)?,
            first_honest,
        })
    }

    fn class_of(&self, slot: u32) -> &(String, Character) {
        &self.classes[slot.saturating_sub(self.first_honest) as usize % self.classes.len()]
    }

    pub(crate) fn character_of(&self, slot: u32) -> &Character {
        &self.class_of(slot).1
    }

    pub(crate) fn server_character(&self, slot: u32, cheats: bool) -> &Character {
        if cheats { &self.gullible } else { self.character_of(slot) }
    }
}

/// A match in progress. It yields batches from sequence number 1, and the final one is `last`.
#[derive(Debug)]
pub struct Match {
    plan: Plan,
    venue: Venue,
    roster: Vec<Entrant>,
    seats: Vec<Seat>,
    /// As the server has them.
    bodies: Arc<Bodies>,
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
        let venue = Venue::new(&plan, &mut world, &mut random)?;
        let unborn = venue.character_of(0).spawn(&mut world, DVec3::ZERO, Mode::None);

        let (mut roster, mut seats) = (Vec::new(), Vec::new());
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
            let player = Player::new(
                &venue,
                (frame_rate, link),
                unborn.clone(),
                act,
                Random::from_rng(&mut random),
            );
            seats.push(Seat::new(&venue, slot as u32, player, unborn.clone()));
        }
        let batches = 0..((plan.seconds / TICK / TICKS_PER_BATCH as f64).round() as usize).max(1);
        Ok(Self { plan, venue, roster, seats, bodies: Arc::default(), batches })
    }

    /// The players, in the order of their slots.
    pub fn roster(&self) -> &[Entrant] {
        &self.roster
    }

    fn tick(&mut self, tick: usize, events: &mut Vec<v1::Event>) {
        let now = tick as f64 * TICK;
        let mut report = |slot, kind| {
            events.push(v1::Event { slot, server_time: UPTIME + now, kind: Some(kind) })
        };
        if tick == 0 {
            for (slot, entrant) in (0..).zip(&self.roster) {
                let profile = self.venue.class_of(slot).0.clone();
                report(slot, Kind::Join(v1::Join { player: entrant.player.clone(), profile }));
            }
        }
        if self.venue.is_eventful {
            let bodies = Arc::make_mut(&mut self.bodies);
            scenery::animate(&self.venue.level, bodies, now, |id, body| {
                report(0, wire::level_body(id, body))
            });
        }
        for seat in &mut self.seats {
            let slot = seat.slot;
            seat.tick(&self.venue, &mut self.bodies, now, |kind| report(slot, kind));
        }
        if tick.is_multiple_of(TICKS_PER_UPDATE) {
            self.replicate_pawns(now);
        }
    }

    fn replicate_pawns(&mut self, now: f64) {
        for shown in 0..self.seats.len() {
            let seat = &mut self.seats[shown];
            if seat.body.is_none() {
                continue;
            }
            let (slot, location, update) = (seat.slot, seat.location(), seat.update(&self.bodies));
            for viewer in self.seats.iter_mut().filter(|it| it.body.is_some() && it.slot != slot) {
                if viewer.location().distance(location) <= RELEVANT {
                    let Player { from_server, random, .. } = &mut viewer.player;
                    from_server.send(now, Message::Pawn(slot, update.clone(), now), random);
                }
            }
        }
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
    let honest = venue.character_of(0);
    let tampered = cheat.tamper_with(honest)?;
    // Shorter moves would be combined, and could take another route than in the rehearsal.
    let frame = (1.0 / frame_rate).max(TICK as f32);
    let stage = Rehearsal { cheat, honest, tampered: &tampered, world, frame }
        .find_stage(&venue.spots, random);
    let spare_time = plan.seconds - f64::from(cheat.seconds());
    let cue = spare_time * random.random_range(0.2..0.8);
    Ok(stage.map(|stage| Act { cheat, tampered, stage, frame, cue }))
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
        for tick in index * TICKS_PER_BATCH..(index + 1) * TICKS_PER_BATCH {
            self.tick(tick, &mut events);
        }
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
