//! One move of the CharacterMovementComponent, in the order that the engine runs it.

mod crouch;
mod falling;
mod floor;
mod jump;
mod landing;
mod ledge;
mod rotation;
mod slide;
mod step_up;
mod travel;
mod velocity;
mod walking;

use glam::DVec3;

pub use self::floor::Floor;
pub(crate) use self::jump::Jump;
pub use self::slide::Slide;
use crate::abilities::{Ability, AbilityMemory};
use crate::character::Character;
use crate::collision::{Capsule, Surroundings};
use crate::input::Input;
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::settings::MovementSettings;
use crate::state::State;

/// The shortest time that is simulated, in seconds.
pub(crate) const MIN_TICK: f32 = 1e-6;

/// What happened during a move, beyond the new state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the capsule ran into anything.
    pub collided: bool,
    /// Whether it was pushed out of something that it overlapped.
    pub depenetrated: bool,
}

/// A move in progress. An [`Ability`] acts on the character through it.
#[derive(Debug)]
pub struct Motion<'a> {
    character: &'a Character,
    settings: &'a MovementSettings,
    world: &'a mut Surroundings,
    state: &'a mut State,
    /// The move's input, with its acceleration constrained.
    input: Input,
    /// The input's share of full acceleration, from 0 to 1.
    analog: f32,
    /// Sub-steps used, across all the modes of this move.
    iterations: u8,
    apex_splits: u8,
    /// Whether this sub-step moved the capsule in a way that must not become velocity.
    teleported: bool,
    /// Which ability is being called.
    ability_slot: usize,
    outcome: Outcome,
}

impl<'a> Motion<'a> {
    pub(crate) fn idle(
        character: &'a Character,
        world: &'a mut Surroundings,
        state: &'a mut State,
    ) -> Self {
        Self {
            character,
            settings: &character.settings().movement,
            world,
            state,
            input: Input::default(),
            analog: 0.0,
            iterations: 0,
            apex_splits: 0,
            teleported: false,
            ability_slot: 0,
            outcome: Outcome::default(),
        }
    }

    pub(crate) fn perform(mut self, input: &Input, seconds: f32) -> Outcome {
        if !(seconds.is_finite() && seconds >= MIN_TICK) {
            return self.outcome;
        }
        self.take_input(input);
        if self.state.mode == Mode::None {
            self.state.launch = None;
            return self.outcome;
        }
        self.follow_crouch_wish();
        self.for_each_ability(|ability, motion| ability.before_physics(motion, seconds));
        if let Some(velocity) = self.state.launch.take() {
            self.state.velocity = velocity;
            self.set_mode(Mode::Falling);
        }
        self.age_jump(seconds);
        self.run_physics(seconds);
        if self.state.crouched && !self.may_crouch() {
            self.stand_up();
        }
        self.turn(seconds);
        self.outcome
    }

    fn take_input(&mut self, input: &Input) {
        let most = f64::from(self.settings.max_acceleration);
        let usable = input.acceleration.length_squared().is_finite();
        let acceleration = if usable { input.acceleration } else { DVec3::ZERO };
        self.input = Input { acceleration, yaw: input.yaw.filter(|yaw| yaw.is_finite()), ..*input };
        self.face_controller();
        // The jump comes first, so its move is in the air from the start and meets no friction.
        self.follow_jump_flag();
        if matches!(self.state.mode, Mode::Walking | Mode::Falling) {
            self.input.acceleration.z = 0.0;
        }
        self.input.acceleration = self.input.acceleration.limited_to(most);
        if most > 0.0 {
            self.analog = ((self.input.acceleration.length() / most) as f32).min(1.0);
        }
    }

    /// Hands the time from mode to mode until it, or the sub-steps, are used up.
    fn run_physics(&mut self, mut remaining: f32) {
        while self.has_time(remaining) {
            remaining = match self.state.mode {
                Mode::None => 0.0,
                Mode::Walking => self.walk(remaining),
                Mode::Falling => self.fall(remaining),
                mode => match self.character.owner_of(mode) {
                    Some(slot) => {
                        self.iterations += 1;
                        self.call(slot, |ability, motion| ability.physics(motion, remaining))
                            .min(remaining)
                    }
                    None => {
                        self.set_mode(Mode::Falling);
                        self.fall(remaining)
                    }
                },
            };
        }
    }

    fn has_time(&self, remaining: f32) -> bool {
        remaining >= MIN_TICK && self.iterations < self.settings.max_simulation_iterations
    }

    /// Takes the next sub-step out of `remaining`.
    fn begin_sub_step(&mut self, remaining: &mut f32) -> f32 {
        self.iterations += 1;
        self.teleported = false;
        let step = sub_step(self.settings, *remaining, self.iterations);
        *remaining -= step;
        step
    }

    fn call<T>(&mut self, slot: usize, hook: impl FnOnce(&dyn Ability, &mut Self) -> T) -> T {
        let caller = std::mem::replace(&mut self.ability_slot, slot);
        let result = hook(self.character.abilities()[slot].as_ref(), self);
        self.ability_slot = caller;
        result
    }

    fn for_each_ability(&mut self, hook: impl Fn(&dyn Ability, &mut Self)) {
        for slot in 0..self.character.abilities().len() {
            self.call(slot, &hook);
        }
    }

    fn is_walking(&self) -> bool {
        self.state.mode == Mode::Walking
    }

    pub(crate) fn place(&mut self, location: DVec3, mode: Mode) {
        self.state.location = location;
        self.set_mode(mode);
        // Entering a mode may have settled the capsule, and staying in one finds no new floor.
        self.state.location = location;
        self.state.floor = if self.is_walking() { self.find_floor(None) } else { None };
    }

    /// Changes the mode, and runs what leaving the old one and entering the new one entail.
    pub fn set_mode(&mut self, mode: Mode) {
        let previous = std::mem::replace(&mut self.state.mode, mode);
        if previous == mode {
            return;
        }
        self.state.floor = None;
        match mode {
            Mode::Walking => {
                self.state.velocity.z = 0.0;
                self.state.floor = self.find_floor(None);
                self.adjust_height();
            }
            Mode::None => self.state.velocity = DVec3::ZERO,
            _ => {}
        }
        if !(mode == Mode::Falling && self.state.jump.pressed) {
            self.reset_jump();
        }
        self.for_each_ability(|ability, motion| ability.mode_changed(motion, previous));
    }

    /// The character as it is now.
    pub fn state(&self) -> &State {
        self.state
    }

    /// The character's settings.
    pub fn settings(&self) -> &MovementSettings {
        self.settings
    }

    /// The move's input.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The character's capsule, where it is now.
    pub fn capsule(&self) -> Capsule {
        self.character.capsule(self.state.location, self.state.crouched)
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

/// The length of sub-step number `iteration`, from 1. Halving avoids a tiny last step.
fn sub_step(settings: &MovementSettings, remaining: f32, iteration: u8) -> f32 {
    let longest = settings.max_simulation_time_step;
    if remaining > longest && iteration < settings.max_simulation_iterations {
        longest.min(remaining / 2.0)
    } else {
        remaining.max(MIN_TICK)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn long_moves_split_as_the_engine_splits_them() {
        let forced = [0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05, 0.15];
        for expected in [&[0.03, 0.03][..], &[0.05, 0.0375, 0.0375], &forced] {
            let mut remaining: f32 = expected.iter().sum();
            for (iteration, &length) in (1..).zip(expected) {
                let step = sub_step(&MovementSettings::default(), remaining, iteration);
                assert_abs_diff_eq!(step, length, epsilon = 1e-6);
                remaining -= step;
            }
        }
    }
}
