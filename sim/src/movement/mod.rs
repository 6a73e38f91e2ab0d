//! One move of the CharacterMovementComponent, in the order that the engine runs it.

mod access;
mod base;
mod crouch;
mod effects;
mod extrapolation;
mod falling;
mod floor;
mod flying;
mod jump;
mod landing;
mod layering;
mod ledge;
mod nav_walking;
mod rotation;
mod slide;
mod step_up;
mod swimming;
mod switches;
mod transitions;
mod travel;
mod velocity;
mod walking;

use glam::{DQuat, DVec3};

pub(crate) use self::base::Base;
pub(crate) use self::effects::Pending;
pub use self::floor::Floor;
pub(crate) use self::floor::TARGET_GAP;
pub(crate) use self::jump::Jump;
pub use self::slide::Slide;
pub use self::velocity::Traction;
use crate::abilities::Ability;
use crate::character::Character;
use crate::collision::Surroundings;
use crate::input::{CustomData, Input};
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::root_motion::Layers;
use crate::rotator::Rotator;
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
    /// Whether a ledge that it may not walk off turned it aside or stopped it.
    pub kept_from_ledge: bool,
    /// Whether the engine would have drawn a random number, so that no replay can match it.
    pub left_to_chance: bool,
}

/// A move in progress. An [`Ability`] acts on the character through it.
///
/// Under custom gravity, every vector that it takes or gives is turned so that gravity is along −Z.
#[derive(Debug)]
pub struct Motion<'a> {
    character: &'a Character,
    settings: &'a MovementSettings,
    world: &'a mut Surroundings,
    state: &'a mut State,
    /// The move's input, with its acceleration constrained.
    input: Input,
    /// `None` in a forced update.
    custom: Option<&'a [CustomData<'a>]>,
    layers: Layers,
    /// This move's animation root motion, in world space.
    animation: Option<(DVec3, DQuat)>,
    /// Whether this is another player's pawn as a client shows it.
    is_proxy: bool,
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
            settings: character.movement(state),
            world,
            state,
            input: Input::default(),
            custom: None,
            layers: Layers::default(),
            animation: None,
            is_proxy: false,
            analog: 0.0,
            iterations: 0,
            apex_splits: 0,
            teleported: false,
            ability_slot: 0,
            outcome: Outcome::default(),
        }
    }

    /// With no `custom` data at all, as in a forced update, the switches stay as they are.
    #[inline(always)]
    pub(crate) fn perform(
        self,
        input: &Input,
        custom: Option<&[CustomData<'_>]>,
        seconds: f32,
    ) -> Outcome {
        Motion { custom, ..self }.run(input, seconds)
    }

    fn run(&mut self, input: &Input, seconds: f32) -> Outcome {
        if !(seconds.is_finite() && seconds >= MIN_TICK) {
            return self.outcome;
        }
        // A server carries its pawns along on its own ticks, and so before any move that it gets.
        self.follow_base();
        self.take_input(input);
        if self.state.mode == Mode::None {
            self.state.pending = Pending::default();
            return self.outcome;
        }
        self.follow_water();
        self.state.root_motion.clean_up(&mut self.state.velocity, self.world.frame());
        self.apply_pushes(seconds);
        self.follow_crouch_wish();
        self.for_each_ability(|ability, motion| ability.before_physics(motion, seconds));
        self.apply_launch();
        self.prepare_root_motion(seconds);
        self.age_jump(seconds);
        self.run_physics(seconds);
        if self.state.crouched && !self.may_crouch() {
            self.stand_up();
        }
        self.turn(seconds);
        if self.state.root_motion.before_addition.is_some() {
            self.state.root_motion.last_velocity = self.state.velocity;
        }
        self.outcome
    }

    fn take_input(&mut self, input: &Input) {
        self.input = input.sanitised();
        if self.world.frame().is_turned() {
            self.turn_input();
        }
        self.follow_switches();
        self.face_controller();
        // The jump comes first, so its move is in the air from the start and meets no friction.
        self.follow_jump_flag();

        let most = f64::from(self.settings.max_acceleration);
        if self.is_on_foot() {
            self.input.acceleration.z = 0.0;
        }
        let acceleration = &mut self.input.acceleration;
        *acceleration = if self.settings.force_max_accel {
            acceleration.direction() * most
        } else {
            acceleration.limited_to(most)
        };
        if most > 0.0 {
            self.analog = ((acceleration.length() / most) as f32).min(1.0);
        }
    }

    /// Takes the input from world space to the frame of a custom gravity.
    fn turn_input(&mut self) {
        let (frame, input) = (self.world.frame(), &mut self.input);
        input.acceleration = frame.local(input.acceleration);
        if let Some(yaw) = input.yaw {
            let view = Rotator { pitch: input.pitch.unwrap_or(0.0), yaw, roll: 0.0 }.forward();
            let view = Rotator::towards(frame.local(view));
            (input.pitch, input.yaw, input.roll) = (Some(view.pitch), Some(view.yaw), None);
        }
    }

    /// Hands the time from mode to mode until it, or the sub-steps, are used up.
    fn run_physics(&mut self, mut remaining: f32) {
        while self.has_time(remaining) {
            remaining = match self.state.mode {
                Mode::None => 0.0,
                Mode::Walking => self.walk(remaining),
                Mode::NavWalking => self.nav_walk(remaining),
                Mode::Falling => self.fall(remaining),
                Mode::Swimming => self.swim(remaining),
                Mode::Flying => self.fly(remaining),
                Mode::Custom(_) => self.run_custom_mode(remaining),
            };
        }
    }

    /// Root motion that replaces the velocity takes an ability's place. One that adds is not applied.
    fn run_custom_mode(&mut self, seconds: f32) -> f32 {
        let Some(slot) = self.character.owner_of(self.state.mode) else {
            self.set_mode(Mode::Falling);
            return seconds;
        };
        self.begin_whole_step();
        if self.is_driven() {
            self.glide(seconds);
            return 0.0;
        }
        self.call(slot, |ability, motion| ability.physics(motion, seconds)).min(seconds)
    }

    fn has_time(&self, remaining: f32) -> bool {
        remaining >= MIN_TICK && self.iterations < self.settings.max_simulation_iterations
    }

    /// Takes the next sub-step out of `remaining`.
    fn begin_sub_step(&mut self, remaining: &mut f32) -> f32 {
        self.begin_whole_step();
        let step = sub_step(self.settings, *remaining, self.iterations);
        *remaining -= step;
        step
    }

    fn begin_whole_step(&mut self) {
        self.iterations += 1;
        self.teleported = false;
        self.remove_root_motion();
    }

    fn call<T>(&mut self, slot: usize, hook: impl FnOnce(&dyn Ability, &mut Self) -> T) -> T {
        let caller = std::mem::replace(&mut self.ability_slot, slot);
        let result = hook(self.character.abilities()[slot].as_ref(), self);
        self.ability_slot = caller;
        result
    }

    fn for_each_ability(&mut self, mut hook: impl FnMut(&dyn Ability, &mut Self)) {
        for slot in 0..self.character.abilities().len() {
            self.call(slot, &mut hook);
        }
    }

    fn is_walking(&self) -> bool {
        self.state.mode == Mode::Walking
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
