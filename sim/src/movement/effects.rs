//! Applying what the game does to a character, at once or in its next move.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Motion;
use crate::effect::Effect;
use crate::math::EngineVector;
use crate::mode::Mode;

/// Grants that one character can hold. Further ones are ignored, so that a state stays small.
const MOST_GRANTS: usize = 64;

/// What waits for the next move, in world space.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pending {
    /// In cm/s.
    launch: Option<DVec3>,
    /// In cm/s.
    impulse: DVec3,
    /// In cm/s².
    force: DVec3,
    /// A translation in cm, and a rotation.
    pub(crate) animation: Option<(DVec3, DQuat)>,
}

impl Motion<'_> {
    /// Gravity is changed by the caller, since it is what this motion's frame comes from.
    pub(crate) fn apply(&mut self, effect: &Effect) {
        let (mass, frame) = (self.settings.mass, *self.world.frame());
        let state = &mut *self.state;
        match *effect {
            Effect::Teleport(location) => {
                state.location = frame.local(location);
                self.find_footing();
            }
            Effect::Gravity(_) => self.find_footing(),
            Effect::Launch(velocity) => state.pending.launch = Some(velocity),
            Effect::Velocity(velocity) => state.velocity = frame.local(velocity),
            Effect::VelocityChange(change) => state.pending.impulse += change,
            Effect::Impulse(impulse) => state.pending.impulse += impulse.per(mass),
            Effect::Force(force) => state.pending.force += force.per(mass),
            Effect::Mode(mode) => self.set_mode(mode),
            Effect::Grant { ref name, granted } => {
                let grants = Arc::make_mut(state.grants.get_or_insert_default());
                if !granted {
                    grants.remove(name);
                } else if grants.len() < MOST_GRANTS {
                    grants.insert(name.clone());
                }
                state.grants.take_if(|grants| grants.is_empty());
            }
            Effect::Animation { translation, rotation } => {
                let (moved, turned) = state.pending.animation.unwrap_or_default();
                state.pending.animation =
                    Some((moved + translation, (rotation * turned).normalize()));
            }
            Effect::AddRootMotion(ref source) => state.root_motion.add(source.clone()),
            Effect::RemoveRootMotion(ref name) => state.root_motion.remove(name),
            Effect::RetargetRootMotion { ref name, target } => {
                state.root_motion.retarget(name, target);
            }
        }
    }

    /// Replaces the velocity, in cm/s, and starts a fall, once all abilities have had their turn.
    pub fn launch(&mut self, velocity: DVec3) {
        self.state.pending.launch = Some(self.world.frame().world(velocity));
    }

    /// After a jump in place, a walker may have lost its floor, and a faller found one.
    fn find_footing(&mut self) {
        self.state.base = None;
        self.follow_water();
        if self.is_walking() {
            self.state.floor = self.find_floor(None);
            if self.is_on_walkable_floor() {
                self.adopt_base()
            } else {
                self.set_mode(Mode::Falling)
            }
        } else if self.state.mode == Mode::Falling && self.state.velocity.z <= 0.0 {
            self.land_if_on_floor();
        }
    }

    pub(super) fn apply_pushes(&mut self, seconds: f32) {
        let Pending { impulse, force, .. } = &mut self.state.pending;
        if *impulse == DVec3::ZERO && *force == DVec3::ZERO {
            return;
        }
        let push = std::mem::take(impulse) + std::mem::take(force).times(seconds);
        let push = self.world.frame().local(push);
        if self.state.mode.is_ground() && push.z > (self.settings.gravity() * seconds).into() {
            self.set_mode(Mode::Falling);
        }
        self.state.velocity += push;
    }

    pub(super) fn apply_launch(&mut self) {
        if let Some(velocity) = self.state.pending.launch.take() {
            self.state.velocity = self.world.frame().local(velocity);
            self.set_mode(Mode::Falling);
        }
    }
}
