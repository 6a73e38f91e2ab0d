//! A whole match of bots, as the batches that its game server would send.

use std::ops::Range;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{Bodies, DVec3, Mode, Surroundings};

use crate::action::TICK;
use crate::exploit::Cheater;
use crate::link::Quality;
use crate::packet::Message;
use crate::plan::SHORTEST_WITH_CHEATS;
use crate::player::Player;
use crate::setup::MatchSetup;
use crate::slot::{Slot, UPTIME};
use crate::{Cheat, CheatLog, Layer, Plan, PlanError, Random, scenery, wire};

const TICKS_PER_BATCH: usize = 6;
/// Pawns are replicated to other players in one frame of this many.
const TICKS_PER_UPDATE: usize = 3;
/// A crowd turns towards its cheat in one frame of this many.
const TICKS_PER_TURN: usize = 40;
/// A pawn is replicated to players this near, in cm. Further off it cannot touch them in time.
const RELEVANT: f64 = 700.0;
/// How long the server freezes for, in seconds.
const SERVER_HITCH: Range<f64> = 0.1..1.5;
/// A cheat begins after this share of the match's first minute.
const HISTORY: Range<f64> = 0.15..0.35;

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
    /// Whether they have used it so far. If the level offers it no chance, they play honestly.
    pub had_chance: bool,
}

/// A match in progress. It yields batches from sequence number 1, and the final one is `last`.
#[derive(Debug)]
pub struct Match {
    setup: MatchSetup,
    slots: Vec<Slot>,
    /// As the server has them.
    bodies: Arc<Bodies>,
    batches: Range<usize>,
    random: Random,
    /// When the server's last frame ended, and until when it is frozen, in seconds.
    now: f64,
    frozen_until: f64,
}

impl Match {
    /// Finds places to spawn, and lines the players up. Those who cheat take the first slots.
    pub fn new(plan: Plan) -> Result<Self, PlanError> {
        if plan.all_cheats().next().is_some() && plan.seconds < SHORTEST_WITH_CHEATS {
            return Err(PlanError::TooShort);
        }
        let mut random = Random::seed_from_u64(plan.seed);
        let mut world = Surroundings::new(plan.level.clone());
        let setup = MatchSetup::new(plan, &mut random)?;
        let (plan, mut slots) = (&setup.plan, Vec::new());

        let rates = plan.frame_rates.iter().copied().cycle().skip(plan.seed as usize % 64);
        let roles = plan.all_cheats().map(Some).chain(vec![None; plan.honest]);
        for ((slot, cheat), frame_rate) in
            (0..).zip(roles).zip(rates.chain(std::iter::repeat(60.0)))
        {
            let mut share = || plan.least_share + (1.0 - plan.least_share) * random.random::<f64>();
            let loses = cheat.is_none() || plan.cheats_lose_packets;
            let link = Quality {
                round_trip: plan.worst_round_trip * share(),
                loss: if loses { plan.worst_loss * share() } else { 0.0 },
            };
            let cue = plan.seconds.min(60.0) * random.random_range(HISTORY);
            let cheater =
                cheat.map(|it| Cheater::new(&setup, slot, (it, cue), &mut random)).transpose()?;
            let unborn = setup.character_of(slot).spawn(&mut world, DVec3::ZERO, Mode::None);
            let luck = Random::from_rng(&mut random);
            let player =
                Player::new(&setup, slot, (frame_rate, link), unborn.clone(), cheater, luck);
            slots.push(Slot::new(&setup, (slot, name(plan, slot as usize)), player, unborn));
        }
        let batches = 0..((plan.seconds / TICK / TICKS_PER_BATCH as f64).round() as usize).max(1);
        Ok(Self {
            setup,
            slots,
            bodies: Arc::default(),
            batches,
            random,
            now: -TICK,
            frozen_until: 0.0,
        })
    }

    /// The players, in the order of their slots.
    pub fn roster(&self) -> Vec<Entrant> {
        let entrant = |(number, slot): (usize, &Slot)| Entrant {
            player: name(&self.setup.plan, number),
            cheat: slot.player.cheater.as_ref().and_then(Cheater::cheat),
            had_chance: slot.cheat_log().is_some_and(|log| log.first_tampered.is_some()),
        };
        self.slots.iter().enumerate().map(entrant).collect()
    }

    /// What the cheat in `slot` has done so far.
    pub fn cheat_log(&self, slot: usize) -> Option<CheatLog> {
        self.slots.get(slot)?.cheat_log()
    }

    /// Plays until every cheat has been over for `seconds`, or to the end if that comes first.
    pub fn play_past_cheats(&mut self, seconds: f64) -> Vec<v1::MoveBatch> {
        let mut batches = Vec::new();
        while let Some(batch) = self.next() {
            batches.push(batch);
            let mut cheaters = self.slots.iter().filter_map(|slot| slot.player.cheater.as_ref());
            if cheaters.all(|it| it.ended().is_some_and(|ended| self.now > ended + seconds)) {
                self.batches.end = self.batches.end.min(self.batches.start + 1);
            }
        }
        batches
    }

    fn tick(&mut self, tick: usize, events: &mut Vec<v1::Event>) {
        let (now, plan) = (tick as f64 * TICK, &self.setup.plan);
        if now < self.frozen_until {
            return;
        }
        let frame = std::mem::replace(&mut self.now, now)..now;
        if self.random.random::<f64>() < plan.server_hitch_rate * TICK {
            self.frozen_until = now + self.random.random_range(SERVER_HITCH);
        }
        let reports_events = plan.layer > Layer::Moves;
        let mut report = |slot, kind| {
            if reports_events || matches!(kind, Kind::Move(_) | Kind::Join(_) | Kind::Leave(_)) {
                events.push(v1::Event { slot, server_time: UPTIME + now, kind: Some(kind) });
            }
        };
        for slot in &mut self.slots {
            let number = slot.number;
            slot.join_or_leave(&self.setup, now, |kind| report(number, kind));
        }
        if plan.eventful {
            let bodies = Arc::make_mut(&mut self.bodies);
            scenery::animate(&plan.level, bodies, now, |id, body| {
                report(0, wire::level_body(id, body))
            });
        }
        for slot in &mut self.slots {
            let number = slot.number;
            slot.tick(&self.setup, &mut self.bodies, frame.clone(), |kind| report(number, kind));
        }
        if plan.crowds_cheat && tick.is_multiple_of(TICKS_PER_TURN) {
            self.crowd_cheat();
        }
        if self.setup.plan.eventful && tick.is_multiple_of(TICKS_PER_UPDATE) {
            self.replicate_pawns(now);
        }
    }

    fn crowd_cheat(&mut self) {
        let Some(goal) = self.slots.first().map(Slot::location) else { return };
        for slot in self.slots.iter_mut().filter(|slot| slot.player.cheater.is_none()) {
            let way = goal - slot.location();
            slot.player.roamer.head(way);
        }
    }

    fn replicate_pawns(&mut self, now: f64) {
        for shown in 0..self.slots.len() {
            let (number, location) = (self.slots[shown].number, self.slots[shown].location());
            let sees =
                |it: &Slot| it.number != number && it.location().distance(location) <= RELEVANT;
            if !self.slots.iter().any(sees) {
                continue;
            }
            let update = self.slots[shown].update(&self.bodies);
            for viewer in self.slots.iter_mut().filter(|it| sees(it)) {
                let Player { from_server, random, .. } = &mut viewer.player;
                from_server.send(now, Message::Pawn(number, update.clone(), now), random);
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
        let plan = &self.setup.plan;
        Some(v1::MoveBatch {
            match_id: plan.match_id.clone(),
            sequence: index as u64 + 1,
            start: (index == 0).then(|| v1::MatchStart {
                level: plan.level_name.clone(),
                profile: plan.profile_name.clone(),
                reports_all_effects: plan.reports_all_effects(),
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
