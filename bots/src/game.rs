//! A whole match of bots, as the batches that its game server would send.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{Bodies, DVec3, Mode, Surroundings};

use crate::exploit::Rehearsal;
use crate::link::Quality;
use crate::packet::Message;
use crate::plan::SHORTEST_WITH_CHEATS;
use crate::player::Player;
use crate::seat::Seat;
use crate::venue::Venue;
use crate::{Cheat, Layer, Plan, PlanError, Random, scenery, wire};

/// One frame of the game server, in seconds.
pub(crate) const TICK: f64 = 1.0 / 60.0;
const TICKS_PER_BATCH: usize = 6;
/// Pawns are replicated to other players in one frame of this many.
const TICKS_PER_UPDATE: usize = 3;
/// A pawn is replicated to players this near, in cm. Further off it cannot touch them in time.
const RELEVANT: f64 = 700.0;
/// The server has been up for a while, and a time of 0 would mean that it is unknown. In seconds.
const UPTIME: f64 = 100.0;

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
        let longest_act =
            plan.all_exploits().map(|exploit| f64::from(exploit.seconds())).reduce(f64::max);
        if longest_act.is_some_and(|longest| plan.seconds < longest.max(SHORTEST_WITH_CHEATS)) {
            return Err(PlanError::TooShort);
        }
        let mut random = Random::seed_from_u64(plan.seed);
        let mut world = Surroundings::new(plan.level.clone());
        let venue = Venue::new(&plan, &mut world, &mut random)?;

        let (mut roster, mut seats) = (Vec::new(), Vec::new());
        let rates = plan
            .frame_rates
            .iter()
            .copied()
            .cycle()
            .skip(plan.seed as usize % 64)
            .chain(std::iter::repeat(60.0));
        let roles = plan.all_exploits().map(Some).chain(vec![None; plan.honest]);
        for ((slot, exploit), frame_rate) in (0..).zip(roles).zip(rates) {
            let honest = venue.character_of(slot);
            let mut rehearsal =
                Rehearsal { world: &mut world, spots: &venue.spots, random: &mut random, honest };
            // Shorter moves would be combined, and could take another route than in the rehearsal.
            let frame = (1.0 / frame_rate).max(TICK as f32);
            let act =
                exploit.map(|exploit| rehearsal.prepare(exploit, frame)).transpose()?.flatten();
            let cheat = exploit.and_then(|exploit| exploit.cheat());
            roster.push(Entrant {
                player: name(&plan, slot as usize),
                cheat,
                had_chance: act.is_some(),
            });

            let mut share = || plan.least_share + (1.0 - plan.least_share) * random.random::<f64>();
            let loses = exploit.is_none() || plan.cheats_lose_packets;
            let link = Quality {
                round_trip: plan.worst_round_trip * share(),
                loss: if loses { plan.worst_loss * share() } else { 0.0 },
            };
            let act = act.map(|act| {
                (
                    (plan.seconds - f64::from(act.exploit.seconds()))
                        * random.random_range(0.1..0.4),
                    act,
                )
            });
            let unborn = honest.spawn(&mut world, DVec3::ZERO, Mode::None);
            let player = Player::new(
                &venue,
                slot,
                (frame_rate, link),
                unborn.clone(),
                act,
                Random::from_rng(&mut random),
            );
            seats.push(Seat::new(&venue, (slot, name(&plan, slot as usize)), player, unborn));
        }
        let batches = 0..((plan.seconds / TICK / TICKS_PER_BATCH as f64).round() as usize).max(1);
        Ok(Self { plan, venue, roster, seats, bodies: Arc::default(), batches })
    }

    /// The players, in the order of their slots.
    pub fn roster(&self) -> &[Entrant] {
        &self.roster
    }

    /// The `server_time` at which the first tampered move of the player in `slot` arrived, if it has.
    pub fn cheating_since(&self, slot: usize) -> Option<f64> {
        Some(UPTIME + self.seats.get(slot)?.cheating_since?)
    }

    fn tick(&mut self, tick: usize, events: &mut Vec<v1::Event>) {
        let now = tick as f64 * TICK;
        let reports_events = self.plan.layer > Layer::Moves;
        let mut report = |slot, kind| {
            if reports_events || matches!(kind, Kind::Move(_) | Kind::Join(_) | Kind::Leave(_)) {
                events.push(v1::Event { slot, server_time: UPTIME + now, kind: Some(kind) });
            }
        };
        if tick == 0 {
            self.seats.iter().for_each(|seat| report(seat.slot, seat.join(&self.venue)));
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
                reports_all_effects: self.plan.reports_all_effects(),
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
