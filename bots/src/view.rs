//! The match as one client has it: late, and with other players as simulated proxies.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_sim::{Bodies, BodyId, Character, Correction, DVec3, Mode, Proxy, Surroundings};

use crate::scenery;
use crate::setup::MatchSetup;

/// A pawn that has not been heard of for this long is no longer relevant, in seconds.
const FORGOTTEN_AFTER: f32 = 0.5;

/// Players' pawns are numbered from here, clear of any level's bodies.
const FIRST_PAWN: u32 = 1 << 30;

pub(crate) fn pawn_body(slot: u32) -> BodyId {
    (FIRST_PAWN + slot).into()
}

#[derive(Debug)]
struct Other {
    proxy: Proxy,
    world: Surroundings,
    /// In seconds.
    unheard: f32,
}

#[derive(Debug, Default)]
pub(crate) struct View {
    bodies: Arc<Bodies>,
    others: BTreeMap<u32, Other>,
}

impl View {
    pub(crate) fn bodies(&self) -> Option<Arc<Bodies>> {
        (!self.bodies.is_empty()).then(|| self.bodies.clone())
    }

    pub(crate) fn hear_of(
        &mut self,
        setup: &MatchSetup,
        slot: u32,
        update: &Correction,
        sent_at: f64,
    ) {
        let (character, bodies) = (setup.character_of(slot), self.bodies());
        let other = self.others.entry(slot).or_insert_with(|| {
            let mut world = Surroundings::new(setup.plan.level.clone());
            let unplaced = character.spawn(&mut world, DVec3::splat(1e9), Mode::None);
            Other { proxy: Proxy::new(unplaced, f64::NEG_INFINITY), world, unheard: 0.0 }
        });
        other.unheard = 0.0;
        other.among(bodies, character, |proxy, character, world| {
            proxy.receive(character, world, update, sent_at)
        });
    }

    /// Runs a frame of `seconds`, which shows the scenery as the server had it at `time`.
    pub(crate) fn advance(&mut self, setup: &MatchSetup, time: f64, seconds: f32) {
        let level = &setup.plan.level;
        if setup.plan.eventful {
            scenery::animate(level, Arc::make_mut(&mut self.bodies), time, |_, _| {});
        }
        self.others.retain(|&slot, other| {
            let character = setup.character_of(slot);
            other.among(Some(self.bodies.clone()), character, |proxy, character, world| {
                proxy.advance(character, world, seconds)
            });
            other.unheard += seconds;
            let bodies = Arc::make_mut(&mut self.bodies);
            let stays = other.unheard < FORGOTTEN_AFTER
                && bodies
                    .place(level, pawn_body(slot), character.body_of(other.proxy.state()))
                    .is_ok();
            if !stays {
                bodies.remove(level, pawn_body(slot));
            }
            stays
        });
    }
}

impl Other {
    fn among(
        &mut self,
        bodies: Option<Arc<Bodies>>,
        character: &Character,
        act: impl FnOnce(&mut Proxy, &Character, &mut Surroundings),
    ) {
        self.world.set_bodies(bodies);
        act(&mut self.proxy, character, &mut self.world);
        self.world.set_bodies(None);
    }
}
