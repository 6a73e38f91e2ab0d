//! Laying root motion over the velocity that a mode works out.

use glam::DVec3;

use super::Motion;
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::root_motion::{Layers, Replacement};

impl Motion<'_> {
    /// Works out the root motion of a move of `seconds`. An animation suppresses every source.
    pub(super) fn prepare_root_motion(&mut self, seconds: f32) {
        let state = &mut *self.state;
        self.animation = state.pending.animation.take();
        let has_sources = !state.root_motion.sources.is_empty();
        if !has_sources && self.animation.is_none() && state.root_motion.before_addition.is_none() {
            return;
        }
        let frame = self.world.frame();
        state.root_motion.carry_over(state.velocity);
        self.layers = state.root_motion.advance(seconds, state.location, &state.rotation, frame);
        if let Some((translation, _)) = self.animation {
            let velocity = frame.local(translation).per(seconds);
            let replacement = Some(Replacement { velocity, ignore_z: false });
            self.layers = Layers { replacement, ..Layers::default() };
        }
        self.replace_velocity();
    }

    /// Whether root motion replaces the velocity, so that input and friction do nothing.
    pub fn is_driven(&self) -> bool {
        self.layers.replacement.is_some()
    }

    /// Whether the replacement leaves the vertical velocity to the mode.
    pub(super) fn is_driven_horizontally(&self) -> bool {
        let falls = self.animation.is_some() && self.state.mode == Mode::Falling;
        self.layers.replacement.is_some_and(|replacement| replacement.ignore_z || falls)
    }

    /// Takes additive sources out again, so that they do not build up from sub-step to sub-step.
    pub(super) fn remove_root_motion(&mut self) {
        if let Some(underneath) = self.state.root_motion.before_addition.take() {
            (self.state.velocity, self.state.root_motion.last_velocity) = (underneath, DVec3::ZERO);
        }
    }

    /// Applies root motion to a sub-step of `seconds`. On the ground it may start a fall.
    pub(super) fn apply_root_motion(&mut self, seconds: f32) {
        self.decay_former_base_velocity(seconds);
        let Layers { replacement, addition, sensitive_lift_off } = self.layers;
        if replacement.is_none() && addition.is_none() {
            return;
        }
        let rising = self.state.velocity.z;
        self.replace_velocity();
        if let Some(addition) = addition {
            self.state.root_motion.before_addition = Some(self.state.velocity);
            self.state.velocity += addition;
        }
        let weight = if sensitive_lift_off { 0.0 } else { self.settings.gravity() * seconds };
        let lifts = self.animation.is_none() && self.state.velocity.z - rising > weight.into();
        if lifts && self.state.mode.is_ground() {
            self.set_mode(Mode::Falling);
        }
    }

    fn replace_velocity(&mut self) {
        let Some(Replacement { mut velocity, .. }) = self.layers.replacement else { return };
        if self.state.mode == Mode::Falling {
            velocity += self.state.root_motion.former_base_velocity;
        }
        let keeps_z = self.is_driven_horizontally();
        self.state.velocity =
            if keeps_z { velocity.with_z(self.state.velocity.z) } else { velocity };
    }

    fn decay_former_base_velocity(&mut self, seconds: f32) {
        let half_life = self.settings.former_base_velocity_decay_half_life;
        let velocity = &mut self.state.root_motion.former_base_velocity;
        if half_life > 0.0 && *velocity != DVec3::ZERO {
            *velocity = velocity.times(libm::exp2f(-seconds / half_life));
        }
    }
}
