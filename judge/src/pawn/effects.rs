//! What the server does to a pawn, and which of the replay's lines that goes into.

use surefoot_sim::{Character, DVec3, Effect, Mode, Surroundings};

use super::recent::renew;
use super::{BodyChange, Pawn};
use crate::ClientMove;
use crate::allowance::{BLIND_SNAPS, CATCHING_UP, IN_FLIGHT};
use crate::timeline::{Interval, LONGEST_DELTA};

/// Teleports that are remembered at once.
const MOST_DESTINATIONS: usize = 16;

/// A server ignores a move that is less than this after the timestamp that it has, in seconds.
const SHORTEST_MOVE: f32 = 1e-6;

impl Pawn {
    /// A one-off effect reaches the client in a correction, and so only the server's line takes it.
    /// Both take a lasting one, or it would be lost if the two lines never met.
    pub(crate) fn apply(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        effect: &Effect,
    ) {
        let is_lasting = self.expect(character, effect);
        let is_grant = matches!(effect, Effect::Grant { .. });
        *(if is_grant { &mut self.recent.grant } else { &mut self.recent.effect }) = IN_FLIGHT;
        if is_lasting {
            self.replay.lines().for_each(|line| character.apply(world, line, effect));
        } else {
            character.apply(world, self.replay.displace_server(), effect);
        }
        if self.recent.root_motion > 0.0 {
            self.drives.root_motion =
                self.drives.root_motion.max(self.replay.server().root_motion_speed());
        }
    }

    /// Makes room for an effect in the bounds, and says whether it is a lasting one.
    fn expect(&mut self, character: &Character, effect: &Effect) -> bool {
        let powers = *self.rights.powers(character, self.replay.client(), IN_FLIGHT);
        let movement = character.movement(self.replay.server());
        let mass = f64::from(movement.mass);
        let knockback = match *effect {
            Effect::Launch(velocity) => Some((velocity, true)),
            Effect::VelocityChange(change) => Some((change, false)),
            Effect::Impulse(impulse) => Some((impulse / mass, false)),
            _ => None,
        };
        match knockback {
            // One that comes on the heels of another effect may be lost in it.
            Some((velocity, is_launch)) if self.recent.effect == 0.0 => {
                let plane = movement.plane_constraint_normal.normalize_or_zero();
                let across = if movement.constrain_to_plane { velocity.dot(plane) } else { 0.0 };
                self.impulse.expect(velocity - plane * across, is_launch)
            }
            _ if matches!(effect, Effect::Grant { .. }) => {}
            _ => self.impulse.call_off(),
        }
        match *effect {
            Effect::Teleport(to) => self.note_destination(to),
            Effect::Launch(velocity) | Effect::Velocity(velocity) => {
                self.reach.expect_launch(velocity)
            }
            Effect::VelocityChange(change) => self.reach.expect_push(&powers, change),
            Effect::Impulse(impulse) => self.reach.expect_push(&powers, impulse / mass),
            Effect::Force(force) => self.drives.force += force / mass,
            Effect::Grant { .. } => self.rights.lapse(character, self.replay.client()),
            Effect::Mode(mode) => {
                if self.given_mode == Some(Mode::Flying) {
                    self.recent.lapsed_flight = IN_FLIGHT + CATCHING_UP;
                }
                self.given_mode = Some(mode);
            }
            Effect::Gravity(_) => self.recent.other_physics = IN_FLIGHT,
            Effect::Animation { translation, .. } => self.drives.animation += translation.length(),
            Effect::AddRootMotion(ref source) => {
                self.is_root_motion_added =
                    source.additive || (self.is_root_motion_added && self.recent.root_motion > 0.0);
            }
            _ => {}
        }
        let is_root_motion = matches!(
            effect,
            Effect::Animation { .. }
                | Effect::AddRootMotion(_)
                | Effect::RemoveRootMotion(_)
                | Effect::RetargetRootMotion { .. }
        );
        renew(&mut self.recent.root_motion, is_root_motion);
        is_root_motion
            || matches!(effect, Effect::Grant { .. } | Effect::Mode(_) | Effect::Gravity(_))
    }

    /// The server runs `seconds` by itself, after the move with the timestamp `last`.
    pub(crate) fn force(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        last: f32,
        seconds: f32,
    ) {
        let seconds = seconds.min(LONGEST_DELTA);
        character.force_step(world, self.replay.displace_server(), &self.last_input, seconds);
        self.forced_until = Some(self.forced_until.unwrap_or(last) + seconds);
        self.recent.note_silence();
        self.reports_forced_updates = true;
    }

    /// The part of a move that the server runs: none of what a forced update has run already.
    pub(super) fn server_delta(
        &mut self,
        character: &Character,
        received: &ClientMove<'_>,
        interval: &Interval,
    ) -> f32 {
        let Some(forced) = self.forced_until else { return interval.delta };
        let period = character.settings().network.min_time_between_time_stamp_resets;
        let has_reset = received.timestamp - forced < -period / 2.0;
        let left = received.timestamp - if has_reset { forced - period } else { forced };
        self.forced_until = self.forced_until.filter(|_| left < SHORTEST_MOVE);
        if left < SHORTEST_MOVE { 0.0 } else { left.min(interval.delta) }
    }

    fn note_destination(&mut self, place: DVec3) {
        if self.destinations.len() == MOST_DESTINATIONS {
            self.destinations.remove(0);
        }
        self.destinations.push((place, 0.0));
    }

    pub(crate) fn set_trusted(&mut self, trusted: bool) {
        if trusted && self.may_be_corrected() {
            self.recent.last_correction = IN_FLIGHT;
            // Its line is about to be dropped, so only a blind snap can stand for it, or if that is
            // too far, its place.
            self.replay.note_contact();
            if self.replay.separation() > BLIND_SNAPS.size / 4.0 {
                self.note_destination(self.on_server().location);
            }
        }
        self.trusted = trusted;
    }

    /// The pawn's settings are changing from those of `before` to those of `after`.
    pub(crate) fn note_new_settings(&mut self, before: &Character, after: &Character) {
        self.rights.lapse(before, self.replay.client());
        self.recent.grant = IN_FLIGHT;
        let shape = |it: &Character| {
            (
                it.capsule(DVec3::ZERO, false),
                it.capsule(DVec3::ZERO, true),
                it.settings().movement.walkable_floor_z,
            )
        };
        let (old, new) = (before.settings(), after.settings());
        let is_alike = shape(before) == shape(after)
            && (&old.abilities, &old.switches, &old.envelopes)
                == (&new.abilities, &new.switches, &new.envelopes);
        renew(&mut self.recent.profile_change, !is_alike);
    }

    pub(crate) fn note_body_change(&mut self, change: &BodyChange) {
        for location in [self.location(), self.on_server().location] {
            renew(&mut self.recent.base, self.company.note_change(change, location));
        }
    }
}
