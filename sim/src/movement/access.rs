//! What an ability can see of a move in progress.

use glam::DVec3;

use super::Motion;
use crate::abilities::AbilityMemory;
use crate::collision::{Capsule, Surroundings};
use crate::input::{CustomData, Input};
use crate::mode::Mode;
use crate::settings::MovementSettings;
use crate::state::State;

impl<'a> Motion<'a> {
    /// The character as it is now.
    pub fn state(&self) -> &State {
        self.state
    }

    /// The character's settings, with the switches that are on.
    pub fn settings(&self) -> &'a MovementSettings {
        self.settings
    }

    /// The move's input.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Whether the move has this flag, and the character this grant, if one is needed.
    pub fn is_asked_for(&self, flag: u8, grant: &Option<String>) -> bool {
        self.input.has(flag) && self.state.is_granted(grant.as_deref())
    }

    /// Whether the server makes this move for a silent client, so that it has no custom data.
    pub fn is_forced(&self) -> bool {
        self.custom.is_none()
    }

    /// Whether the character is on the ground or falling.
    pub fn is_on_foot(&self) -> bool {
        self.state.mode.is_ground() || self.state.mode == Mode::Falling
    }

    /// The place or direction of this name in the move's custom data, unless it is zero.
    pub fn custom_vector(&self, name: &str) -> Option<DVec3> {
        CustomData::find_vector(self.custom?, name).map(|vector| self.world.frame().local(vector))
    }

    /// The character's capsule, where it is now.
    pub fn capsule(&self) -> Capsule {
        self.settings.capsule(self.state.location, self.state.crouched)
    }

    /// The level, for traces.
    pub fn world(&mut self) -> &mut Surroundings {
        self.world
    }

    /// What the calling ability keeps between moves.
    pub fn memory(&mut self) -> &mut AbilityMemory {
        &mut self.state.memory[self.ability_slot]
    }

    /// Sets the velocity, in cm/s.
    pub fn set_velocity(&mut self, velocity: DVec3) {
        self.state.velocity = velocity;
    }
}
