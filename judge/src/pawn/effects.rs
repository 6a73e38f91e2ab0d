//! What the server does to a pawn, and which of the tracks that goes into.

use surefoot_sim::{BodyId, Character, DVec2, DVec3, Effect, Mode, ServerOutcome, Surroundings};

use super::corrections::Reports;
use super::recent::Event;
use super::{BodyChange, Pawn};
use crate::timeline::LONGEST_DELTA;
use crate::tolerance::IN_FLIGHT;
use crate::tracks::Adoption;

/// How far root motion may take a pawn in forced updates, which do not advance it as moves do, in cm.
const FORCED_ROOT_MOTION: f64 = 5000.0;

impl Pawn {
    /// A one-off effect reaches the client in a correction, and so only the server's track takes it.
    /// All take a lasting one, or it would be lost if they never met.
    pub(crate) fn apply(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        effect: &Effect,
    ) {
        self.expect(character, effect);
        let is_root_motion = matches!(
            effect,
            Effect::Animation { .. }
                | Effect::AddRootMotion(_)
                | Effect::RemoveRootMotion(_)
                | Effect::RetargetRootMotion { .. }
        );
        let is_grant = matches!(effect, Effect::Grant { .. });
        if is_root_motion || is_grant || matches!(effect, Effect::Mode(_) | Effect::Gravity(_)) {
            if !is_grant {
                self.tracks.displace_server(false);
            }
            self.tracks.both_mut().for_each(|track| character.apply(world, track, effect));
            // The tracks may meet at an older correction, which must not take these back for good.
            if is_grant || matches!(effect, Effect::Gravity(_)) {
                self.tracks.anchors_mut().for_each(|anchor| character.apply(world, anchor, effect));
            }
        } else {
            let is_teleport = matches!(effect, Effect::Teleport(_));
            character.apply(world, self.tracks.displace_server(is_teleport), effect);
            // The engine corrects a pawn that it has moved, even while it takes the client's word.
            self.recent.note_if(is_teleport, Event::CorrectionSent);
        }
        self.recent.note(if is_grant { Event::Parameters } else { Event::Effect });
        if is_root_motion {
            let is_added = matches!(effect, Effect::AddRootMotion(source) if source.additive);
            self.extra_speed.expect_root_motion(self.on_server().root_motion_speed(), is_added);
            self.recent.note(Event::RootMotion);
        }
    }

    /// Makes room for an effect in the bounds, and tells the rules of a knockback.
    fn expect(&mut self, character: &Character, effect: &Effect) {
        let limits = *self.rights.limits(character, self.tracks.client(), IN_FLIGHT);
        let movement = character.movement(self.tracks.server());
        let mass = f64::from(movement.mass);
        let knockback = match *effect {
            Effect::Launch(velocity) => Some((velocity, true)),
            Effect::VelocityChange(change) => Some((change, false)),
            Effect::Impulse(impulse) => Some((impulse / mass, false)),
            _ => None,
        };
        match knockback {
            // One that comes on the heels of another effect may be lost in it.
            Some((velocity, is_launch)) if !self.recent.has(Event::Effect, IN_FLIGHT) => {
                let plane = movement.plane_constraint_normal.normalize_or_zero();
                let across = if movement.constrain_to_plane { velocity.dot(plane) } else { 0.0 };
                self.rules.impulse.expect(velocity - plane * across, is_launch)
            }
            _ if matches!(effect, Effect::Grant { .. }) => {}
            _ => self.rules.impulse.call_off(),
        }
        match *effect {
            Effect::Launch(velocity) | Effect::Velocity(velocity) => {
                self.reach.expect_launch(&limits, velocity)
            }
            Effect::VelocityChange(change) => self.reach.expect_push(&limits, change),
            Effect::Impulse(impulse) => self.reach.expect_push(&limits, impulse / mass),
            Effect::Force(force) => self.extra_speed.expect_force(force / mass),
            Effect::Grant { .. } => self.rights.lapse(character, self.tracks.client()),
            Effect::Mode(mode) => self.modes.give(mode),
            Effect::Gravity(_) => self.recent.note(Event::Unbounded),
            Effect::Animation { translation, .. } => {
                self.extra_speed.expect_animation(translation.length())
            }
            _ => {}
        }
    }

    /// The server runs `seconds` by itself, after the move with the timestamp `last`.
    pub(crate) fn force(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        (last, seconds): (f32, f32),
        outcome: Option<&ServerOutcome>,
    ) {
        let seconds = seconds.min(LONGEST_DELTA);
        let input = self.forced_updates.begin(last, seconds);
        character.force_step(world, self.tracks.force_server(), &input, seconds);
        if let Some(outcome) = outcome {
            self.tracks.follow_outcome(character, world, outcome, false);
        } else if self.recent.has(Event::RootMotion, IN_FLIGHT) {
            self.corrections.note_unseen(DVec2::splat(FORCED_ROOT_MOTION));
        }
        self.adoption.lose_track();
        self.corrections.note_loss();
        [Event::Loss, Event::SureLoss].into_iter().for_each(|event| self.recent.note(event));
    }

    /// The server has sent a correction, whose location is in the frame of `base` if there is one.
    pub(crate) fn note_correction(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        (location, base): (DVec3, Option<BodyId>),
        (velocity, mode): (DVec3, Mode),
    ) {
        self.corrections.reports = Reports::Sent;
        self.recent.note(Event::CorrectionSent);
        let pose = base.map(|base| world.body(base).map(|body| body.pose));
        if let Some(location) = pose.map_or(Some(location), |it| Some(it?.to_world(location))) {
            self.tracks.note_correction(character, world, (location, velocity, mode));
        }
    }

    pub(crate) fn set_trusted(&mut self, is_trusted: bool) {
        let was_trusted = self.adoption.is_trusted();
        if is_trusted && !was_trusted && self.corrections.reports == Reports::Nothing {
            // It may have sent one last correction, if the client has been heard at all.
            self.recent.note_if(self.course.paces[0].seconds > 0.0, Event::CorrectionSent);
        }
        // Meanwhile the server's pawn has kept a velocity of its own, which now shows.
        if was_trusted && !is_trusted {
            self.recent.note(Event::Loss);
            self.corrections.suspect_loss();
        }
        self.adoption = Adoption::trusting(is_trusted);
    }

    /// The pawn's settings are changing from those of `before` to those of `after`.
    pub(crate) fn note_new_settings(&mut self, before: &Character, after: &Character) {
        self.rights.lapse(before, self.tracks.client());
        self.recent.note(Event::Parameters);
        let shape = |it: &Character| {
            let capsules = [false, true].map(|crouched| it.capsule(DVec3::ZERO, crouched));
            (capsules, it.settings().movement.walkable_floor_z)
        };
        let (old, new) = (before.settings(), after.settings());
        let is_alike = shape(before) == shape(after)
            && (&old.abilities, &old.switches, &old.envelopes)
                == (&new.abilities, &new.switches, &new.envelopes);
        self.recent.note_if(!is_alike, Event::ProfileChange);
    }

    /// The server has put the pawn `id` somewhere else, and the client may still meet it where it was.
    pub(crate) fn note_pawn_leap(&mut self, id: BodyId) {
        self.nearby.meet(id);
    }

    pub(crate) fn note_body_change(&mut self, change: &BodyChange) {
        for location in [self.location(), self.on_server().location] {
            if self.nearby.note_change(change, location) {
                [Event::Base, Event::BodyChange].into_iter().for_each(|it| self.recent.note(it));
            }
        }
    }
}
