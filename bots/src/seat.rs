//! One player on the model game server: their pawn, and what the server reports of it.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{
    Bodies, BodyId, Character, Correction, DVec3, Mode, ServerPawn, State, Surroundings,
};

use crate::director::{Deed, Director};
use crate::game::TICK;
use crate::packet::Message;
use crate::player::Player;
use crate::venue::{Venue, varied};
use crate::view::pawn_body;
use crate::{Layer, Server, wire};

/// How far below the level a pawn dies, in cm. Beside it, it dies at once.
const KILL_DEPTH: f64 = 500.0;
/// A pawn's longest life, in seconds, which also frees one that is trapped. It is long enough for
/// some clocks to reach their reset.
const LONGEST_LIFE: f64 = 300.0;

#[derive(Debug)]
pub(crate) struct Seat {
    pub(crate) slot: u32,
    pub(crate) player: Player,
    /// Only honest players of an eventful match block each other, and have things done to them.
    pub(crate) body: Option<BodyId>,
    pawn: ServerPawn,
    world: Surroundings,
    director: Director,
    /// In seconds of the match.
    end_of_life: f64,
    pub(crate) cheating_since: Option<f64>,
    name: String,
    /// The pawn's character, and what is varied in it.
    character: Character,
    walk_speed: Option<f32>,
    trusts: bool,
}

impl Seat {
    pub(crate) fn new(
        venue: &Venue,
        (slot, name): (u32, String),
        player: Player,
        unborn: State,
    ) -> Self {
        let body = (venue.is_eventful && !player.cheats()).then(|| pawn_body(slot));
        let mut world = Surroundings::new(venue.level.clone());
        world.set_own_body(body);
        let (pawn, director) = (ServerPawn::new(unborn, 0.0), Director::default());
        let character = venue.character_of(slot).clone();
        Self {
            slot,
            player,
            body,
            pawn,
            world,
            director,
            end_of_life: 0.0,
            cheating_since: None,
            name,
            character,
            walk_speed: None,
            trusts: false,
        }
    }

    pub(crate) fn join(&self, venue: &Venue) -> Kind {
        Kind::Join(v1::Join {
            player: self.name.clone(),
            profile: venue.profile_of(self.slot).to_owned(),
        })
    }

    pub(crate) fn location(&self) -> DVec3 {
        self.pawn.state().location
    }

    /// What other clients are told of this pawn.
    pub(crate) fn update(&mut self, bodies: &Arc<Bodies>) -> Correction {
        self.world.set_bodies(Some(bodies.clone()));
        let update = Correction::of(&self.world, self.pawn.state());
        self.world.set_bodies(None);
        update
    }

    /// One frame of the server, ending at `now`.
    pub(crate) fn tick(
        &mut self,
        venue: &Venue,
        bodies: &mut Arc<Bodies>,
        now: f64,
        mut report: impl FnMut(Kind),
    ) {
        self.world.set_bodies((!bodies.is_empty()).then(|| bodies.clone()));
        self.respawn_if_due(venue, now, &mut report);
        self.player.play(venue, now);

        self.run_moves(venue, now, &mut report);
        if let Some(delta_time) = self.pawn.tick(&self.character, &mut self.world, now, TICK as f32)
        {
            report(Kind::ForcedUpdate(v1::ForcedUpdate { delta_time, outcome: None }));
        }
        if self.body.is_some() || self.player.cheats() {
            let Player { random, .. } = &mut self.player;
            let deeds: Vec<_> = std::iter::from_fn(|| {
                self.director.next(now, self.pawn.state(), &venue.spots, random)
            })
            .collect();
            deeds.into_iter().for_each(|deed| self.carry_out(venue, deed, now, &mut report));
        }
        if let Some(reply) = self.pawn.reply(&self.character.settings().network, now) {
            self.player.from_server.send(now, Message::Reply(reply), &mut self.player.random);
        }

        self.world.set_bodies(None);
        if let Some(id) = self.body {
            // A plan with more players than a match can hold leaves the rest without bodies.
            _ = Arc::make_mut(bodies).place(
                &venue.level,
                id,
                self.character.body_of(self.pawn.state()),
            );
        }
    }

    fn run_moves(&mut self, venue: &Venue, now: f64, report: &mut impl FnMut(Kind)) {
        while let Some(packet) = self.player.to_server.receive(now) {
            for sent in &packet {
                self.cheating_since = self.cheating_since.or(sent.is_tampered.then_some(now));
                let mut sent = sent.whole();
                let delta = self.pawn.receive(&self.character, &mut self.world, &sent, now).ok();
                venue.round(self.pawn.state_mut());
                if venue.layer == Layer::Outcomes {
                    sent.outcome = delta.map(|_| self.pawn.outcome(sent.timestamp));
                }
                let was_withheld = self.pawn.time_discrepancies() > 0;
                report(wire::client_move(&sent, delta.filter(|_| was_withheld).unwrap_or(0.0)));
            }
        }
    }

    fn carry_out(&mut self, venue: &Venue, deed: Deed, now: f64, report: &mut impl FnMut(Kind)) {
        let own = venue.character_of(self.slot);
        match deed {
            Deed::Effect(ref effect) | Deed::Told(ref effect) => {
                self.pawn.apply(&self.character, &mut self.world, effect);
                wire::effect(effect).into_iter().for_each(&mut *report);
            }
            Deed::Dilation(factor) => {
                self.pawn.set_dilation(factor);
                report(Kind::TimeDilation(v1::TimeDilation { factor }));
            }
            Deed::WalkSpeed(speed) => {
                self.walk_speed = speed;
                let value = speed.unwrap_or(own.settings().movement.max_walk_speed).into();
                let parameters = vec![v1::Parameter { name: "max_walk_speed".to_owned(), value }];
                report(Kind::ParameterChange(v1::ParameterChange { parameters }));
            }
            Deed::Trust(trusted) => {
                self.trusts = trusted;
                report(Kind::ClientAuthority(v1::ClientAuthority { trusted }));
            }
        }
        if matches!(deed, Deed::WalkSpeed(_) | Deed::Trust(_)) {
            self.character = varied(own, self.walk_speed, self.trusts);
        }
        if !matches!(deed, Deed::Effect(_) | Deed::Trust(_)) {
            self.player.from_server.send_reliably(
                now,
                Message::Deed(deed),
                &mut self.player.random,
            );
        }
    }

    fn respawn_if_due(&mut self, venue: &Venue, now: f64, report: &mut impl FnMut(Kind)) {
        let (bounds, at) = (venue.level.bounds(), self.location());
        let is_over =
            !bounds.covers(at) || at.z < bounds.min.z - KILL_DEPTH || now >= self.end_of_life;
        let (location, yaw, script) = match self.player.due_act(now) {
            Some(act) => (act.stage.location, act.stage.yaw, act.script()),
            None if is_over
                && !(self.player.is_performing() && at.z >= bounds.min.z - KILL_DEPTH) =>
            {
                let random = &mut self.player.random;
                (
                    venue.spots.choose(random).copied().unwrap_or_default(),
                    random.random_range(0.0..360.0),
                    Vec::new(),
                )
            }
            None => return,
        };
        self.end_of_life = now + self.player.random.random_range(LONGEST_LIFE / 10.0..LONGEST_LIFE);

        let cheats = self.player.cheats();
        (self.walk_speed, self.trusts) = (None, cheats && venue.server != Server::Corrects);
        self.character = varied(venue.character_of(self.slot), None, self.trusts);
        let mut state = self.character.spawn(&mut self.world, location, Mode::Walking);
        state.rotation.yaw = yaw;
        self.announce(venue, &state, now, report);
        self.player.possess(state.clone(), self.body, now);
        self.director = if cheats { Director::scripted(now, script) } else { Director::default() };
        self.pawn = ServerPawn::new(state, now);
    }

    fn announce(&self, venue: &Venue, state: &State, now: f64, report: &mut impl FnMut(Kind)) {
        if venue.layer == Layer::Moves && !venue.is_eventful && now > 0.0 {
            // With no word for a respawn, the player leaves and comes back.
            report(Kind::Leave(v1::Leave {}));
            report(self.join(venue));
        }
        let (yaw, body) = (state.rotation.yaw, self.body.map_or(0, |id| id.component));
        report(Kind::Spawn(v1::Spawn { location: Some(wire::vector(state.location)), yaw, body }));
        // A dilation outlasts a pawn, since the world's is part of it.
        report(Kind::TimeDilation(v1::TimeDilation { factor: 1.0 }));
        if self.trusts && venue.server == Server::Trusts {
            report(Kind::ClientAuthority(v1::ClientAuthority { trusted: true }));
        }
        if venue.layer == Layer::Outcomes {
            report(Kind::RoundTrip(v1::RoundTrip {
                seconds: 2.0 * self.player.from_server.latency() as f32,
            }));
        }
    }
}
