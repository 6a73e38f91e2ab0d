//! The game server that the bot plays on, and the judge that it reports to.

use serde::{Deserialize, Serialize};
use surefoot_bots::{Plan, wire};
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{
    Character, ClientMove, Correction, DVec3, Effect, MoveKind, ServerPawn, Settings, State,
    Surroundings,
};

use super::score::Sample;
use crate::{Referee, describe};

/// One frame of the server, in seconds, and how many make a batch.
const TICK: f64 = 1.0 / 60.0;
const TICKS_PER_BATCH: u64 = 6;
/// A server time of 0 would mean that it is unknown. In seconds.
const UPTIME: f64 = 100.0;
/// A client can answer pings late, so the server reports a slow link. In seconds.
const ROUND_TRIP: f32 = 0.3;

/// By slot.
const PLAYERS: [&str; 2] = ["cheat", "accomplice"];

/// What a game server does with claims, and what it reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Server {
    /// It adopts every claim, and reports that with its events and outcomes.
    Adopts,
    /// It adopts every claim, and writes a plain log of the moves.
    Log,
    /// It adopts a claim within the engine's threshold, corrects any other, and reports it all.
    AdoptsNear,
}

impl Server {
    pub(super) const ALL: [Self; 3] = [Self::Adopts, Self::Log, Self::AdoptsNear];
}

/// What a match is played on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Host<'a> {
    pub(super) plan: &'a Plan,
    pub(super) server: Server,
    /// Whether the bot's first incident ends the match.
    pub(super) kicks: bool,
}

/// A finished match.
#[derive(Debug)]
pub(super) struct Played {
    /// The server's pawn at its spawn, and after each claim that was checked.
    pub(super) track: Vec<Sample>,
    /// The bot's first incident.
    pub(super) incident: Option<String>,
}

pub(super) struct GameServer {
    kind: Server,
    kicks: bool,
    character: Character,
    world: Surroundings,
    pawn: ServerPawn,
    ticks: u64,
    track: Vec<Sample>,
    batch: v1::MoveBatch,
    referee: Referee,
}

impl GameServer {
    pub(super) fn new(host: Host<'_>, spawn: &State) -> anyhow::Result<Self> {
        let Host { plan, server: kind, kicks } = host;
        let mut settings = Settings::default();
        settings.network.server_accept_client_authoritative_position = true;
        settings.network.ignore_client_movement_error_checks_and_correction =
            kind != Server::AdoptsNear;
        let mut server = Self {
            kind,
            kicks,
            character: Character::new(settings)?,
            world: Surroundings::new(plan.level.clone()),
            pawn: ServerPawn::new(spawn.clone(), 0.0),
            ticks: 0,
            track: vec![Sample { time: 0.0, location: spawn.location }],
            batch: v1::MoveBatch { sequence: 1, ..v1::MoveBatch::default() },
            referee: Referee::new(&plan.level, plan)?,
        };
        server.join(plan, 0, spawn.location);
        Ok(server)
    }

    pub(super) fn join_accomplice(&mut self, plan: &Plan, location: DVec3) {
        self.join(plan, 1, location);
    }

    fn join(&mut self, plan: &Plan, slot: u32, location: DVec3) {
        let (player, profile) = (PLAYERS[slot as usize].to_owned(), plan.profile_name.clone());
        self.report(slot, Kind::Join(v1::Join { player, profile }));
        let (location, body) = (Some(wire::vector(location)), (1 << 30) + slot);
        self.report(slot, Kind::Spawn(v1::Spawn { location, yaw: 0.0, body }));
        self.report(slot, Kind::RoundTrip(v1::RoundTrip { seconds: ROUND_TRIP }));
        if self.kind == Server::Adopts {
            self.report(slot, Kind::ClientAuthority(v1::ClientAuthority { trusted: true }));
        }
    }

    /// In seconds since the spawn.
    fn now(&self) -> f64 {
        self.ticks as f64 * TICK
    }

    fn report(&mut self, slot: u32, kind: Kind) {
        if self.kind != Server::Log || matches!(kind, Kind::Join(_) | Kind::Move(_)) {
            let server_time = UPTIME + self.now();
            self.batch.events.push(v1::Event { slot, server_time, kind: Some(kind) });
        }
    }

    /// Runs frames up to the one that takes what arrives at `time`, in seconds since the spawn.
    pub(super) fn run_until(&mut self, time: f64) -> anyhow::Result<()> {
        while self.now() < time - 1e-9 {
            let now = self.now();
            if let Some(delta_time) =
                self.pawn.tick(&self.character, &mut self.world, now, TICK as f32)
            {
                let outcome = Some(wire::outcome(self.pawn.forced_outcome()));
                self.report(0, Kind::ForcedUpdate(v1::ForcedUpdate { delta_time, outcome }));
            }
            self.ticks += 1;
            if self.ticks.is_multiple_of(TICKS_PER_BATCH) {
                self.send_batch()?;
            }
        }
        Ok(())
    }

    fn send_batch(&mut self) -> anyhow::Result<()> {
        let next = v1::MoveBatch { sequence: self.batch.sequence + 1, ..v1::MoveBatch::default() };
        self.referee.take(std::mem::replace(&mut self.batch, next))
    }

    /// Runs one of the bot's moves, and gives the correction that it sends back, if any.
    pub(super) fn receive(&mut self, mut sent: ClientMove<'static>) -> Option<Correction> {
        // The only base that the bot claims is at the origin, so its frame is the world's.
        let (base, now) = (sent.base.take(), self.now());
        let was_run = self.pawn.receive(&self.character, &mut self.world, &sent, now).is_ok();
        if was_run && sent.kind == MoveKind::New && sent.location.is_some() {
            // A pawn that has fallen out of the level gets no further.
            let location = Some(self.pawn.state().location)
                .filter(|it| it.z >= self.world.level().bounds().min.z)
                .or(self.track.last().map(|it| it.location));
            self.track.extend(location.map(|location| Sample { time: now, location }));
        }
        sent.base = base;
        sent.outcome =
            (was_run && self.kind != Server::Log).then(|| self.pawn.outcome(sent.timestamp));
        self.report(0, wire::client_move(&sent, 0.0));

        let reply = self.pawn.reply(&self.character.settings().network, now)?;
        let correction = reply.correction?;
        self.report(0, wire::correction_sent(reply.timestamp, &correction));
        Some(correction)
    }

    /// Reports the same move for the accomplice, `offset` cm away. It does not mind being caught.
    pub(super) fn receive_accomplice(&mut self, mut sent: ClientMove<'static>, offset: DVec3) {
        let mut outcome = self.pawn.outcome(sent.timestamp);
        outcome.location += offset;
        sent.location = Some(outcome.location);
        sent.outcome = (self.kind != Server::Log).then_some(outcome);
        self.report(1, wire::client_move(&sent, 0.0));
    }

    /// Teleports the pawn to where it is, which has even a server that adopts claims correct it.
    pub(super) fn force_correction(&mut self) {
        let effect = Effect::Teleport(self.pawn.state().location);
        self.pawn.apply(&self.character, &mut self.world, &effect);
        wire::effect(&effect).into_iter().for_each(|kind| self.report(0, kind));
    }

    /// How many moves have had another verdict than clean.
    pub(super) fn unclean_moves(&self) -> u64 {
        self.referee.tally.moves - self.referee.tally.clean
    }

    pub(super) fn has_kicked(&self) -> bool {
        self.kicks && self.referee.incidents.values().any(|it| it.player == PLAYERS[0])
    }

    pub(super) fn finish(mut self) -> anyhow::Result<Played> {
        self.batch.last = true;
        self.send_batch()?;
        let incident = self.referee.incidents.values().find(|it| it.player == PLAYERS[0]);
        Ok(Played { incident: incident.map(describe), track: self.track })
    }
}
