//! A kind of character, and the step that moves one.

use std::sync::Arc;

use glam::DVec3;

use crate::abilities::{Ability, AbilityMemory, MAX_ABILITIES};
use crate::collision::{Capsule, Surroundings};
use crate::input::Input;
use crate::mode::Mode;
use crate::movement::{Floor, Motion, Outcome};
use crate::settings::{Section, Settings, SettingsError};
use crate::state::State;

/// Checked settings and the abilities that go with them. Any number of players can share one.
#[derive(Debug, Clone)]
pub struct Character {
    settings: Settings,
    abilities: Vec<Arc<dyn Ability>>,
}

impl Character {
    /// Checks `settings`, and sets up the built-in abilities that they switch on.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.movement.validate()?;
        settings.network.validate()?;
        let abilities = settings.abilities.build(&settings.movement)?;
        Ok(Self { settings, abilities })
    }

    /// Adds a game's own ability. It fails if the character has no room for another.
    pub fn with_ability(mut self, ability: impl Ability + 'static) -> Result<Self, SettingsError> {
        self.abilities.push(Arc::new(ability));
        let count = self.abilities.len() as f32;
        Section("abilities").within("count", count, 0.0..=MAX_ABILITIES as f32)?;
        Ok(self)
    }

    /// The settings that it was made from.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn abilities(&self) -> &[Arc<dyn Ability>] {
        &self.abilities
    }

    /// Whether a step has physics for `mode`. In any other mode the character falls.
    pub fn simulates(&self, mode: Mode) -> bool {
        matches!(mode, Mode::Walking | Mode::Falling) || self.owner_of(mode).is_some()
    }

    /// The position among the abilities of the one whose mode this is.
    pub(crate) fn owner_of(&self, mode: Mode) -> Option<usize> {
        let Mode::Custom(number) = mode else { return None };
        self.abilities.iter().position(|ability| ability.custom_mode() == Some(number))
    }

    /// The memory of the ability whose mode `state` is in, such as the normal of the wall it runs on.
    pub fn active_memory(&self, state: &State) -> Option<AbilityMemory> {
        self.owner_of(state.mode).map(|slot| state.memory[slot])
    }

    /// The character's capsule with its centre at `location`.
    pub fn capsule(&self, location: DVec3, crouched: bool) -> Capsule {
        let movement = &self.settings.movement;
        let radius = movement.capsule_radius;
        let half_height = if crouched {
            movement.crouched_half_height.max(radius)
        } else {
            movement.capsule_half_height
        };
        Capsule { centre: location, radius, half_height }
    }

    /// A character at rest at `location`. In [`Mode::Walking`] it settles onto a floor in reach.
    pub fn spawn(&self, world: &mut Surroundings, location: DVec3, mode: Mode) -> State {
        let mut state = State::airborne_at(location);
        Motion::idle(self, world, &mut state).set_mode(mode);
        state
    }

    /// Puts the character exactly at `location` in `mode`, as a correction does on a client.
    pub fn place(&self, world: &mut Surroundings, state: &mut State, location: DVec3, mode: Mode) {
        Motion::idle(self, world, state).place(location, mode);
    }

    /// The floor that a character walking at `location` would find, walkable or not.
    pub fn floor_at(
        &self,
        world: &mut Surroundings,
        location: DVec3,
        crouched: bool,
    ) -> Option<Floor> {
        let mut state = State { mode: Mode::Walking, crouched, ..State::airborne_at(location) };
        Motion::idle(self, world, &mut state).find_floor(None)
    }

    /// Runs one move of `seconds`. An acceleration or yaw that is not finite counts as none.
    ///
    /// The result depends on nothing but the arguments and the level, to the bit.
    pub fn step(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        input: &Input,
        seconds: f32,
    ) -> Outcome {
        Motion::idle(self, world, state).perform(input, seconds)
    }
}
