//! One player on the model game server: their pawn, and what the server reports of it.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{
    Bodies, BodyId, Correction, DVec3, Effect, Mode, ServerPawn, State, Surroundings,
};

use crate::director::{Deed, Director};
use crate::game::{TICK, Venue};
use crate::packet::Message;
use crate::player::Player;
use crate::view::pawn_body;
use crate::wire;

/// How far outside the level a pawn dies, in cm.
const KILL_DISTANCE: f64 = 500.0;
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
}

impl Seat {
    pub(crate) fn new(venue: &Venue, slot: u32, player: Player, unborn: State) -> Self {
        let body = (venue.is_eventful && !player.cheats()).then(|| pawn_body(slot));
        let mut world = Surroundings::new(venue.level.clone());
        world.set_own_body(body);
        let (pawn, director) = (ServerPawn::new(unborn, 0.0), Director::default());
        Self { slot, player, body, pawn, world, director, end_of_life: 0.0 }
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
        let character = venue.server_character(self.slot, self.player.cheats());
        self.world.set_bodies((!bodies.is_empty()).then(|| bodies.clone()));
        self.respawn_if_due(venue, now, &mut report);
        self.player.play(venue, venue.character_of(self.slot), now);

        while let Some(packet) = self.player.to_server.receive(now) {
            for sent in &packet {
                let sent = sent.whole();
                let delta = self.pawn.receive(character, &mut self.world, &sent, now);
                let was_withheld = self.pawn.time_discrepancies() > 0;
                report(wire::client_move(
                    &sent,
                    delta.ok().filter(|_| was_withheld).unwrap_or(0.0),
                ));
            }
        }
        if let Some(delta_time) = self.pawn.tick(character, &mut self.world, now, TICK as f32) {
            report(Kind::ForcedUpdate(v1::ForcedUpdate { delta_time }));
        }
        if self.body.is_some() {
            self.direct(venue, now, &mut report);
        }
        if let Some(reply) = self.pawn.reply(&character.settings().network, now) {
            self.player.from_server.send(now, Message::Reply(reply), &mut self.player.random);
        }

        self.world.set_bodies(None);
        if let Some(id) = self.body {
            // A plan with more players than a match can hold leaves the rest without bodies.
            _ = Arc::make_mut(bodies).place(&venue.level, id, character.body_of(self.pawn.state()));
        }
    }

    fn direct(&mut self, venue: &Venue, now: f64, report: &mut impl FnMut(Kind)) {
        let Player { from_server, random, .. } = &mut self.player;
        while let Some(deed) = self.director.next(now, self.pawn.state(), &venue.spots, random) {
            match deed {
                Deed::Effect(effect) => {
                    self.pawn.apply(venue.character_of(self.slot), &mut self.world, &effect);
                    wire::effect(&effect).into_iter().for_each(&mut *report);
                    if matches!(effect, Effect::Grant { .. } | Effect::RemoveRootMotion(_)) {
                        from_server.send_reliably(now, Message::Effect(effect), random);
                    }
                }
                Deed::Dilation(factor) => {
                    self.pawn.set_dilation(factor);
                    report(Kind::TimeDilation(v1::TimeDilation { factor }));
                    from_server.send_reliably(now, Message::Dilation(factor), random);
                }
            }
        }
    }

    fn respawn_if_due(&mut self, venue: &Venue, now: f64, report: &mut impl FnMut(Kind)) {
        let (bounds, at) = (venue.level.bounds(), self.location());
        let is_lost = bounds.distance_to(at.with_z(at.z.min(bounds.max.z))) > KILL_DISTANCE;
        let cue = self.player.take_cue(now);
        let random = &mut self.player.random;
        let (location, yaw) = match cue {
            Some(stage) => (stage.location, stage.yaw),
            None if is_lost || now >= self.end_of_life => (
                venue.spots.choose(random).copied().unwrap_or_default(),
                random.random_range(0.0..360.0),
            ),
            None => return,
        };
        self.end_of_life = now + random.random_range(LONGEST_LIFE / 10.0..LONGEST_LIFE);

        let mut state =
            venue.character_of(self.slot).spawn(&mut self.world, location, Mode::Walking);
        state.rotation.yaw = yaw;
        let body = self.body.map_or(0, |id| id.component);
        report(Kind::Spawn(v1::Spawn { location: Some(wire::vector(state.location)), yaw, body }));
        if self.player.cheats() {
            report(Kind::ClientAuthority(v1::ClientAuthority { trusted: true }));
        } else if self.body.is_some() {
            // A dilation outlasts a pawn, since the world's is part of it.
            report(Kind::TimeDilation(v1::TimeDilation { factor: 1.0 }));
        }
        self.player.possess(state.clone(), self.body);
        (self.pawn, self.director) = (ServerPawn::new(state, now), Director::default());
    }
}
