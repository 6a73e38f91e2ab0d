//! A kind of character, and the step that moves one.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use crate::abilities::{Ability, AbilityMemory, MAX_ABILITIES};
use crate::collision::{Capsule, Frame, Surroundings};
use crate::effect::Effect;
use crate::input::{CustomData, Input};
use crate::level::{Body, BodyRole, BodyShape, Pose};
use crate::mode::Mode;
use crate::movement::{Floor, Motion, Outcome};
use crate::settings::{
    Envelope, MovementOverrides, MovementSettings, Section, Settings, SettingsError, Switchboard,
};
use crate::state::State;

/// Checked settings and the abilities that go with them. Any number of players can share one.
#[derive(Debug, Clone)]
pub struct Character {
    settings: Settings,
    switchboard: Switchboard,
    abilities: Vec<Arc<dyn Ability>>,
    /// The profile's, and then those that the abilities imply, each with its name.
    envelopes: Vec<(String, Envelope)>,
}

impl Character {
    /// Checks `settings`, and sets up the built-in abilities that they switch on.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.movement.validate()?;
        settings.network.validate_ranges()?;
        settings.rules.validate()?;
        let mut movement = settings.movement.clone();
        let abilities = settings.abilities.build(&mut movement)?;
        let switchboard = Switchboard::new(movement, &settings.switches)?;
        for switched in &switchboard.combinations()[1..] {
            settings.abilities.build(&mut switched.clone())?;
        }
        let envelopes = Envelope::checked(&settings.envelopes)?;
        let character = Self { settings, switchboard, abilities: Vec::new(), envelopes };
        abilities.into_iter().try_fold(character, Self::with_shared_ability)
    }

    /// The same character with some movement settings changed. It keeps a game's own abilities.
    pub fn overridden(&self, overrides: &MovementOverrides) -> Result<Self, SettingsError> {
        let mut settings = self.settings.clone();
        overrides.apply_to(&mut settings.movement);
        Ok(Self {
            abilities: self.abilities.clone(),
            envelopes: self.envelopes.clone(),
            ..Self::new(settings)?
        })
    }

    /// Adds a game's own ability. It fails if there is no room for it, or its mode is taken.
    pub fn with_ability(self, ability: impl Ability + 'static) -> Result<Self, SettingsError> {
        self.with_shared_ability(Arc::new(ability))
    }

    fn with_shared_ability(mut self, ability: Arc<dyn Ability>) -> Result<Self, SettingsError> {
        let table = Section("abilities");
        table.within("count", self.abilities.len() as f32 + 1.0, 0.0..=MAX_ABILITIES as f32)?;
        if let Some(number) = ability.custom_mode()
            && let Some(slot) = self.owner_of(Mode::Custom(number))
        {
            let key = format!("{}.custom_mode", ability.name());
            let requirement = format!("other than that of {}", self.abilities[slot].name());
            return Err(table.error(&key, number.into(), requirement));
        }
        self.envelopes.extend(ability.envelope().map(|it| (ability.name().to_owned(), it)));
        self.abilities.push(ability);
        Ok(self)
    }

    /// The settings that it was made from.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The movement settings that apply in `state`, with the switches that are on.
    pub fn movement(&self, state: &State) -> &MovementSettings {
        self.switchboard.settings(state.switches)
    }

    /// The movement settings under every combination of switches, starting with none.
    pub fn all_movements(&self) -> &[MovementSettings] {
        self.switchboard.combinations()
    }

    /// Those of [`all_movements`](Self::all_movements) whose switches need no grant that `state` lacks.
    pub fn granted_movements(&self, state: &State) -> impl Iterator<Item = &MovementSettings> {
        let denied = usize::from(self.switchboard.denied(state));
        (self.all_movements().iter().enumerate())
            .filter(move |(switches, _)| switches & denied == 0)
            .map(|(_, it)| it)
    }

    /// The settings with these [`switches`](State::switches) on.
    pub fn movement_with(&self, switches: u8) -> &MovementSettings {
        self.switchboard.settings(switches)
    }

    /// The limits of its custom modes, each with its name. The first for a mode is the one that holds.
    pub fn envelopes(&self) -> &[(String, Envelope)] {
        &self.envelopes
    }

    pub(crate) fn switchboard(&self) -> &Switchboard {
        &self.switchboard
    }

    /// Its abilities, in the order that their hooks run.
    pub fn abilities(&self) -> &[Arc<dyn Ability>] {
        &self.abilities
    }

    /// Whether a step has physics for `mode`. In a custom mode that has none, the character falls.
    pub fn simulates(&self, mode: Mode) -> bool {
        !matches!(mode, Mode::Custom(_)) || self.owner_of(mode).is_some()
    }

    /// The position among the abilities of the one whose mode this is.
    pub(crate) fn owner_of(&self, mode: Mode) -> Option<usize> {
        let Mode::Custom(number) = mode else { return None };
        self.abilities.iter().position(|ability| ability.custom_mode() == Some(number))
    }

    /// The name and memory of each ability that is in use in `state`.
    pub fn active_abilities<'a>(
        &'a self,
        state: &'a State,
    ) -> impl Iterator<Item = (&'a str, &'a AbilityMemory)> {
        let owner = self.owner_of(state.mode);
        (self.abilities.iter().zip(&state.memory).enumerate())
            .filter(move |&(slot, (_, memory))| memory.active || owner == Some(slot))
            .map(|(_, (ability, memory))| (ability.name(), memory))
    }

    /// The character's capsule with its centre at `location`, and no switch on.
    pub fn capsule(&self, location: DVec3, crouched: bool) -> Capsule {
        self.settings.movement.capsule(location, crouched)
    }

    /// The capsule that it has in `state`. Under custom gravity its axis is along that gravity.
    pub fn capsule_of(&self, state: &State) -> Capsule {
        self.movement(state).capsule(state.location, state.crouched)
    }

    /// The character in `state`, as a body that other pawns collide with.
    pub fn body_of(&self, state: &State) -> Body {
        let Capsule { centre, radius, half_height } = self.capsule_of(state);
        let frame = Frame::of(state.gravity);
        let [x, y, z] = DVec3::AXES.map(|axis| frame.world(axis));
        let pose =
            Pose { location: centre, rotation: DQuat::from_mat3(&DMat3::from_cols(x, y, z)) };
        let shape = BodyShape::Capsule { radius: radius.into(), half_height: half_height.into() };
        Body { role: BodyRole::Pawn, ..Body::new(shape, pose) }
    }

    /// A character at rest at `location`. In [`Mode::Walking`] it settles onto a floor in reach,
    /// and in water it swims.
    pub fn spawn(&self, world: &mut Surroundings, location: DVec3, mode: Mode) -> State {
        let mut state = State::airborne_at(location);
        Motion::idle(self, world, &mut state).spawn(mode);
        state
    }

    /// Puts the character exactly at `location` in `mode`, as a correction does on a client.
    pub fn place(&self, world: &mut Surroundings, state: &mut State, location: DVec3, mode: Mode) {
        let local = Frame::of(state.gravity).local(location);
        self.in_motion(world, state, |mut motion| motion.place(local, mode));
        state.location = location;
    }

    /// Does to the character what the game's code did.
    pub fn apply(&self, world: &mut Surroundings, state: &mut State, effect: &Effect) {
        if let Effect::Gravity(direction) = *effect {
            let gravity =
                direction.try_normalize().or(state.gravity).filter(|&it| it != DVec3::NEG_Z);
            if std::mem::replace(&mut state.gravity, gravity) == gravity {
                return;
            }
        }
        self.in_motion(world, state, |mut motion| motion.apply(effect));
    }

    /// The floor that a character walking at `location` would find, walkable or not.
    pub fn floor_at(
        &self,
        world: &mut Surroundings,
        location: DVec3,
        crouched: bool,
    ) -> Option<Floor> {
        self.floor_with(world, location, crouched, 0)
    }

    /// The same with these [`switches`](State::switches) on.
    pub fn floor_with(
        &self,
        world: &mut Surroundings,
        location: DVec3,
        crouched: bool,
        switches: u8,
    ) -> Option<Floor> {
        let mut state =
            State { mode: Mode::Walking, crouched, switches, ..State::airborne_at(location) };
        Motion::idle(self, world, &mut state).find_floor(None)
    }

    /// Runs one move of `seconds` that has no custom data.
    pub fn step(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        input: &Input,
        seconds: f32,
    ) -> Outcome {
        self.step_with_data(world, state, input, &[], seconds)
    }

    /// Runs one move of `seconds`. A number in the input that is not finite counts as absent.
    ///
    /// The result depends on nothing but the arguments, to the bit.
    pub fn step_with_data(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        input: &Input,
        custom: &[CustomData<'_>],
        seconds: f32,
    ) -> Outcome {
        self.in_motion(world, state, |motion| motion.perform(input, Some(custom), seconds))
    }

    /// Runs `seconds` for a client that has gone silent after sending `last`, as a server does.
    pub fn force_step(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        last: &Input,
        seconds: f32,
    ) -> Outcome {
        let input = Input { flags: last.flags & !Input::JUMP, ..*last };
        self.in_motion(world, state, |motion| motion.perform(&input, None, seconds))
    }

    /// Runs `act` in the frame of the character's gravity.
    pub(crate) fn in_motion<T>(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        act: impl FnOnce(Motion<'_>) -> T,
    ) -> T {
        if state.gravity.is_none() {
            return act(Motion::idle(self, world, state));
        }
        let (frame, start) = (Frame::of(state.gravity), state.location);
        world.set_frame(frame);
        state.turn(|vector| frame.local(vector));
        let result = act(Motion::idle(self, world, state));
        // Turning there and back rounds, and must not make a character at rest drift.
        let stayed = state.location == frame.local(start);
        state.turn(|vector| frame.world(vector));
        if stayed {
            state.location = start;
        }
        world.set_frame(Frame::default());
        result
    }
}
