//! One player on the model game server: their pawn, and what the server reports of it.

use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{
    Bodies, BodyId, Character, Correction, DVec3, Mode, ServerPawn, State, Surroundings,
};

use crate::action::ServerAction;
use crate::exploit::{Arrival, CheatLog, UNREPORTED_BASE};
use crate::packet::{Message, SentMove};
use crate::player::Player;
use crate::script::{Script, Surprises};
use crate::setup::MatchSetup;
use crate::view::pawn_body;
use crate::{Cheat, Layer, Server, wire};

/// The server has been up for a while, and a time of 0 would mean that it is unknown. In seconds.
pub(crate) const UPTIME: f64 = 100.0;

/// How far below the level a pawn dies, in cm. Beside it, it dies at once.
const KILL_DEPTH: f64 = 500.0;
/// A pawn's longest life, in seconds, which also frees one that is trapped. It is long enough for
/// some clocks to reach their reset.
const LONGEST_LIFE: f64 = 300.0;

/// For how long a late joiner plays unreported, and then reported, in seconds.
const UNREPORTED_FOR: Range<f64> = 0.3..3.0;
const REPORTED_FOR: Range<f64> = 20.0..90.0;

/// A round trip is measured this often, and is that old when it is reported, in seconds.
const PING_INTERVAL: f64 = 1.0;

/// What the server does differently for one pawn.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Variation {
    /// In cm/s.
    walk_speed: Option<f32>,
    adopts_claims: bool,
    /// Whether it takes back the time that a client's clock is ahead by.
    checks_clock: bool,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) number: u32,
    pub(crate) player: Player,
    /// Only the players of an eventful match block each other.
    pub(crate) body: Option<BodyId>,
    name: String,
    pawn: ServerPawn,
    world: Surroundings,
    script: Script,
    variation: Variation,
    /// The pawn's character, with that variation.
    character: Character,
    /// In seconds of the match.
    end_of_life: f64,
    /// Whether the player is reported, and when that changes.
    is_reported: bool,
    report_changes: f64,
    /// The last round trip that was reported, and when it is measured next.
    round_trip: Option<f32>,
    next_ping: f64,
    /// The packets of a player who cheats.
    arrivals: Vec<Arrival>,
}

impl Slot {
    pub(crate) fn new(
        setup: &MatchSetup,
        (number, name): (u32, String),
        mut player: Player,
        unborn: State,
    ) -> Self {
        let body = setup.plan.eventful.then(|| pawn_body(number));
        let mut world = Surroundings::new(setup.plan.level.clone());
        world.set_own_body(body);
        let is_late = Self::joins_late(setup, number, &player);
        let report_changes = if is_late { player.random.random_range(UNREPORTED_FOR) } else { 0.0 };
        Self {
            number,
            player,
            body,
            name,
            pawn: ServerPawn::new(unborn, 0.0),
            world,
            script: Script::default(),
            variation: Variation::default(),
            character: setup.character_of(number).clone(),
            end_of_life: 0.0,
            is_reported: false,
            report_changes,
            round_trip: None,
            next_ping: 0.0,
            arrivals: Vec::new(),
        }
    }

    fn joins_late(setup: &MatchSetup, number: u32, player: &Player) -> bool {
        setup.plan.late_joins && !setup.plan.eventful && player.cheater.is_none() && number % 3 == 2
    }

    pub(crate) fn location(&self) -> DVec3 {
        self.pawn.state().location
    }

    pub(crate) fn cheat_log(&self) -> Option<CheatLog> {
        let cheater = self.player.cheater.as_ref()?;
        Some(cheater.log.on_arrival(&self.arrivals, cheater.cheat() == Some(Cheat::Timestamp)))
    }

    /// What other clients are told of this pawn.
    pub(crate) fn update(&mut self, bodies: &Arc<Bodies>) -> Correction {
        self.world.set_bodies(Some(bodies.clone()));
        let update = Correction::of(&self.world, self.pawn.state());
        self.world.set_bodies(None);
        update
    }

    /// Begins or ceases to report the player, if it is time to.
    pub(crate) fn join_or_leave(
        &mut self,
        setup: &MatchSetup,
        now: f64,
        mut report: impl FnMut(Kind),
    ) {
        if now < self.report_changes {
            return;
        }
        self.is_reported = !self.is_reported;
        let lasts = if self.is_reported { REPORTED_FOR } else { UNREPORTED_FOR };
        let is_late = Self::joins_late(setup, self.number, &self.player);
        self.report_changes =
            if is_late { now + self.player.random.random_range(lasts) } else { f64::INFINITY };
        if self.is_reported {
            self.player.join(setup);
            report(self.join(setup));
            self.report_authority(setup, &mut report);
        } else {
            report(Kind::Leave(v1::Leave {}));
        }
    }

    fn join(&mut self, setup: &MatchSetup) -> Kind {
        (self.round_trip, self.next_ping) = (None, 0.0);
        Kind::Join(v1::Join {
            player: self.name.clone(),
            profile: setup.profile_of(self.number).to_owned(),
        })
    }

    /// The server's frame that covers `frame`, in seconds of the match.
    pub(crate) fn tick(
        &mut self,
        setup: &MatchSetup,
        bodies: &mut Arc<Bodies>,
        frame: Range<f64>,
        mut report: impl FnMut(Kind),
    ) {
        let (now, layer, is_reported) = (frame.end, setup.plan.layer, self.is_reported);
        let mut report = |kind| {
            if is_reported {
                report(kind)
            }
        };
        self.world.set_bodies((!bodies.is_empty()).then(|| bodies.clone()));
        self.respawn_if_due(setup, now, &mut report);
        if layer >= Layer::Outcomes && now >= self.next_ping {
            self.ping(now, &mut report);
        }
        self.player.play(setup, now);

        self.run_moves(setup, now, &mut report);
        let seconds = (now - frame.start) as f32;
        if let Some(delta_time) = self.pawn.tick(&self.character, &mut self.world, now, seconds) {
            let outcome =
                (layer >= Layer::Corrections).then(|| wire::outcome(self.pawn.forced_outcome()));
            report(Kind::ForcedUpdate(v1::ForcedUpdate { delta_time, outcome }));
        }
        for (time, action) in self.player.cheater.iter_mut().flat_map(|it| it.requests.drain(..)) {
            self.script.add(time, action);
        }
        while let Some(action) =
            self.script.next(now, self.pawn.state(), &setup.spots, &mut self.player.random)
        {
            self.carry_out(setup, action, now, &mut report);
        }
        if let Some(reply) = self.pawn.reply(&self.character.settings().network, now) {
            if let Some(correction) =
                reply.correction.as_ref().filter(|_| layer >= Layer::Corrections)
            {
                report(wire::correction_sent(reply.timestamp, correction));
            }
            self.player.from_server.send(now, Message::Reply(reply), &mut self.player.random);
        }

        self.world.set_bodies(None);
        if let Some(id) = self.body {
            // A plan with more players than a match can hold leaves the rest without bodies.
            _ = Arc::make_mut(bodies).place(
                &setup.plan.level,
                id,
                self.character.body_of(self.pawn.state()),
            );
        }
    }

    /// Reports the round trip, if it has changed.
    fn ping(&mut self, now: f64, report: &mut impl FnMut(Kind)) {
        let Player { to_server, from_server, .. } = &self.player;
        let then = now - PING_INTERVAL;
        let seconds = (to_server.delay(then) + from_server.delay(then)) as f32;
        self.next_ping = now + PING_INTERVAL;
        if self.round_trip.replace(seconds) != Some(seconds) {
            report(Kind::RoundTrip(v1::RoundTrip { seconds }));
        }
    }

    fn run_moves(&mut self, setup: &MatchSetup, now: f64, report: &mut impl FnMut(Kind)) {
        while let Some((made_at, packet)) = self.player.to_server.receive(now) {
            let mut was_run = false;
            for sent in &packet {
                was_run = self.run_move(setup, sent, now, report);
            }
            if self.player.cheater.is_some() {
                self.arrivals.push(Arrival { made_at, server_time: UPTIME + now, was_run });
            }
        }
    }

    /// False if the server ignores it.
    fn run_move(
        &mut self,
        setup: &MatchSetup,
        sent: &SentMove,
        now: f64,
        report: &mut impl FnMut(Kind),
    ) -> bool {
        let believed = sent.believed.as_deref().filter(|_| setup.plan.server == Server::Believes);
        if setup.plan.server == Server::Believes && self.player.cheater.is_some() {
            self.vary(setup, Variation { adopts_claims: believed.is_some(), ..self.variation });
        }
        let mut received = sent.whole();
        let base = received.base;
        received.base.take_if(|it| it.component == UNREPORTED_BASE);
        let delta = self.pawn.receive(&self.character, &mut self.world, &received, now).ok();
        received.base = base;
        if let Some(state) = believed.filter(|_| delta.is_some()) {
            self.pawn.state_mut().clone_from(state);
        }
        setup.round(self.pawn.state_mut());

        if setup.plan.layer >= Layer::Outcomes && delta.is_some() {
            let mut outcome = self.pawn.outcome(received.timestamp);
            let adopted = outcome.adopted.map(|it| it && believed.is_none());
            outcome.adopted = adopted.filter(|_| setup.plan.layer >= Layer::Corrections);
            received.outcome = Some(outcome);
        }
        let was_withheld = self.pawn.time_discrepancies() > 0;
        report(wire::client_move(&received, delta.filter(|_| was_withheld).unwrap_or(0.0)));
        delta.is_some()
    }

    fn vary(&mut self, setup: &MatchSetup, variation: Variation) {
        if std::mem::replace(&mut self.variation, variation) == variation {
            return;
        }
        let Variation { walk_speed, adopts_claims, checks_clock } = variation;
        self.character = setup.varied(self.number, |settings| {
            let (movement, network) = (&mut settings.movement, &mut settings.network);
            movement.max_walk_speed = walk_speed.unwrap_or(movement.max_walk_speed);
            network.ignore_client_movement_error_checks_and_correction = adopts_claims;
            network.server_accept_client_authoritative_position = adopts_claims;
            network.movement_time_discrepancy_detection |= checks_clock;
            network.movement_time_discrepancy_resolution |= checks_clock;
        });
    }

    fn carry_out(
        &mut self,
        setup: &MatchSetup,
        action: ServerAction,
        now: f64,
        report: &mut impl FnMut(Kind),
    ) {
        match action {
            ServerAction::Effect(ref effect) | ServerAction::Told(ref effect) => {
                self.pawn.apply(&self.character, &mut self.world, effect);
                wire::effect(effect).into_iter().for_each(&mut *report);
            }
            ServerAction::Dilation(factor) => {
                self.pawn.set_dilation(factor);
                report(Kind::TimeDilation(v1::TimeDilation { factor }));
            }
            ServerAction::WalkSpeed(walk_speed) => {
                self.vary(setup, Variation { walk_speed, ..self.variation });
                let value = self.character.settings().movement.max_walk_speed.into();
                let parameters = vec![v1::Parameter { name: "max_walk_speed".to_owned(), value }];
                report(Kind::ParameterChange(v1::ParameterChange { parameters }));
            }
            ServerAction::Trust(trusted) => {
                self.vary(setup, Variation { adopts_claims: trusted, ..self.variation });
                report(Kind::ClientAuthority(v1::ClientAuthority { trusted }));
            }
        }
        if !matches!(action, ServerAction::Effect(_) | ServerAction::Trust(_)) {
            self.player.from_server.send_reliably(
                now,
                Message::Action(action),
                &mut self.player.random,
            );
        }
    }

    /// What the server does about this player's claims.
    fn server(&self, setup: &MatchSetup) -> Server {
        match self.player.cheater {
            Some(_) => setup.plan.server,
            None if setup.plan.trusts_honest_bots => Server::Trusts,
            None => Server::Corrects,
        }
    }

    fn respawn_if_due(&mut self, setup: &MatchSetup, now: f64, report: &mut impl FnMut(Kind)) {
        let (bounds, at, cheater) =
            (setup.plan.level.bounds(), self.location(), self.player.cheater.as_ref());
        let is_spared = self.end_of_life > 0.0 && cheater.is_some_and(|it| it.ended().is_none());
        if bounds.covers(at)
            && at.z >= bounds.min.z - KILL_DEPTH
            && (now < self.end_of_life || is_spared)
        {
            return;
        }
        let server = self.server(setup);
        let adopts_claims = matches!(server, Server::Trusts | Server::IsFooled);
        let checks_clock =
            !adopts_claims && cheater.is_some_and(|it| it.cheat() == Some(Cheat::Clock));
        self.vary(setup, Variation { walk_speed: None, adopts_claims, checks_clock });

        let random = &mut self.player.random;
        let location = setup.spots.choose(random).copied().unwrap_or_default();
        let mut state = self.character.spawn(&mut self.world, location, Mode::Walking);
        state.rotation.yaw = random.random_range(0.0..360.0);
        self.end_of_life = now + random.random_range(LONGEST_LIFE / 10.0..LONGEST_LIFE);
        self.announce(setup, &state, now, report);
        self.player.possess(setup, state.clone(), self.body);
        self.pawn = ServerPawn::new(state, now);

        let surprises = match setup.own_movement {
            _ if adopts_claims => Surprises::Announced,
            None if server == Server::Corrects => Surprises::All,
            _ => Surprises::NeverTrusting,
        };
        // Those of a cheat are over a second before it begins.
        let until =
            self.player.cheater.as_ref().map_or(f64::INFINITY, |it| it.cue().unwrap_or(now) - 1.0);
        self.script = if setup.plan.eventful {
            Script::surprising(surprises, now..until, &mut self.player.random)
        } else {
            Script::default()
        };
    }

    fn announce(
        &mut self,
        setup: &MatchSetup,
        state: &State,
        now: f64,
        report: &mut impl FnMut(Kind),
    ) {
        if setup.plan.layer == Layer::Moves && !setup.plan.eventful && now > 0.0 {
            // With no word for a respawn, the player leaves and comes back.
            report(Kind::Leave(v1::Leave {}));
            report(self.join(setup));
        }
        let (yaw, body) = (state.rotation.yaw, self.body.map_or(0, |id| id.component));
        report(Kind::Spawn(v1::Spawn { location: Some(wire::vector(state.location)), yaw, body }));
        // A dilation outlasts a pawn, since the world's is part of it.
        report(Kind::TimeDilation(v1::TimeDilation { factor: 1.0 }));
        self.report_authority(setup, report);
        (self.round_trip, self.next_ping) = (None, now);
    }

    fn report_authority(&self, setup: &MatchSetup, report: &mut impl FnMut(Kind)) {
        if self.variation.adopts_claims && self.server(setup) == Server::Trusts {
            report(Kind::ClientAuthority(v1::ClientAuthority { trusted: true }));
        }
    }
}
