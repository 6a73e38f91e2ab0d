//! The most that a character's settings let it do.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, Mode, MovementSettings, State};

/// A jump is held for whole moves, so up to one longer than its limit: this long, in seconds.
const LAST_HELD_MOVE: f32 = 0.05;

/// Speeds are in cm/s, and times in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MovementLimits {
    pub(crate) run_speed: f64,
    /// Without sprinting.
    pub(crate) walk_speed: f64,
    pub(super) crouch_speed: f64,
    /// In flight or in water, leaping out of it included.
    pub(crate) free_speed: f64,
    /// Of a wall run and the push off it. 0 without one.
    pub(super) wall_speed: f64,
    /// Before the same wall can be run on again.
    pub(super) wall_wait: f64,
    /// Of the fastest ability.
    pub(crate) burst_speed: f64,
    pub(crate) jump_speed: f64,
    pub(crate) jump_hold: f64,
    pub(crate) air_jumps: u8,
    /// The weakest and the strongest, in cm/s².
    pub(crate) gravity: f64,
    pub(crate) most_gravity: f64,
    pub(crate) terminal_speed: f64,
    /// In cm.
    pub(crate) step_height: f64,
    /// Of the tallest capsule, in cm.
    pub(super) half_height: f32,
    /// In cm/s².
    pub(crate) acceleration: f64,
    /// In 1/s.
    pub(super) drag: f64,
    /// In cm/s².
    pub(super) deceleration: f64,
}

impl MovementLimits {
    /// The widest that the grants in `state` leave open, since flags and custom data are the
    /// client's to choose.
    pub(crate) fn of(character: &Character, state: &State) -> Self {
        let each = character.granted_movements(state).map(|it| Self::under(character, it, state));
        each.reduce(Self::or).unwrap_or_default()
    }

    /// The wider of each.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            run_speed: self.run_speed.max(other.run_speed),
            walk_speed: self.walk_speed.max(other.walk_speed),
            crouch_speed: self.crouch_speed.max(other.crouch_speed),
            free_speed: self.free_speed.max(other.free_speed),
            wall_speed: self.wall_speed.max(other.wall_speed),
            wall_wait: self.wall_wait.min(other.wall_wait),
            burst_speed: self.burst_speed.max(other.burst_speed),
            jump_speed: self.jump_speed.max(other.jump_speed),
            jump_hold: self.jump_hold.max(other.jump_hold),
            air_jumps: self.air_jumps.max(other.air_jumps),
            gravity: self.gravity.min(other.gravity),
            most_gravity: self.most_gravity.max(other.most_gravity),
            terminal_speed: self.terminal_speed.max(other.terminal_speed),
            step_height: self.step_height.max(other.step_height),
            half_height: self.half_height.max(other.half_height),
            acceleration: self.acceleration.max(other.acceleration),
            drag: self.drag.min(other.drag),
            deceleration: self.deceleration.min(other.deceleration),
        }
    }

    /// On a base that moves at up to these speeds, which a jump from it keeps.
    pub(crate) fn carried(mut self, [sideways, upward]: [f64; 2]) -> Self {
        for speed in [&mut self.run_speed, &mut self.walk_speed, &mut self.crouch_speed] {
            *speed += sideways;
        }
        self.jump_speed += upward;
        self
    }

    fn under(character: &Character, movement: &MovementSettings, state: &State) -> Self {
        let abilities = &character.settings().abilities;
        let sprint = abilities.sprint.as_ref().filter(|it| state.is_granted(it.grant.as_deref()));
        let crouch_speed = movement.max_walk_speed_crouched.max(movement.min_analog_walk_speed);
        let walk_speed = (movement.max_walk_speed.max(movement.min_analog_walk_speed))
            .max(if movement.can_crouch { crouch_speed } else { 0.0 });
        let run_speed = walk_speed.max(sprint.map_or(0.0, |sprint| sprint.speed));
        let friction = if movement.use_separate_braking_friction {
            movement.braking_friction
        } else {
            movement.ground_friction
        };
        let wall_speed = abilities.wall_run.as_ref().map_or(0.0, |run| {
            let across = run.press_speed.max(run.jump_push).max(run.timeout_push);
            hypot(run.speed.into(), across.into())
        });
        let burst_speed = (character.envelopes().iter().map(|(_, it)| it.max_speed))
            .chain(abilities.grapple.as_ref().map(|it| it.max_speed))
            .chain(abilities.slide.as_ref().map(|it| run_speed + it.boost + it.jump_boost))
            .fold(run_speed, f32::max);
        let free_speed =
            movement.max_fly_speed.max(movement.max_swim_speed).max(movement.out_of_water_z);
        let hold = movement.jump_max_hold_time;
        Self {
            run_speed: run_speed.into(),
            walk_speed: walk_speed.into(),
            crouch_speed: crouch_speed.into(),
            free_speed: free_speed.into(),
            wall_speed,
            wall_wait: abilities.wall_run.as_ref().map_or(0.0, |run| run.restart_delay.into()),
            burst_speed: wall_speed.max(burst_speed.into()),
            jump_speed: if movement.jump_max_count > 0 {
                movement.jump_z_velocity.into()
            } else {
                0.0
            },
            jump_hold: (hold + LAST_HELD_MOVE.min(hold)).into(),
            air_jumps: movement.jump_max_count.saturating_sub(1),
            gravity: movement.gravity().into(),
            most_gravity: movement.gravity().into(),
            terminal_speed: movement.terminal_velocity.into(),
            step_height: movement.max_step_height.into(),
            half_height: movement.capsule_half_height,
            acceleration: movement.max_acceleration.into(),
            drag: (friction * movement.braking_friction_factor).into(),
            deceleration: movement.braking_deceleration_walking.into(),
        }
    }

    /// The height that rising at `speed` adds, in cm.
    pub(crate) fn coast(&self, speed: f64) -> f64 {
        speed.max(0.0).powi(2) / (2.0 * self.gravity.max(1.0))
    }

    /// The height of the highest single jump, in cm.
    pub(crate) fn full_jump(&self) -> f64 {
        self.jump_speed * self.jump_hold + self.coast(self.jump_speed)
    }

    /// The highest that a character in `state` can get with one jump or its momentum, in cm.
    pub(crate) fn ceiling_of(&self, state: &State) -> f64 {
        let has_jump = state.mode != Mode::Falling;
        let jumps = f64::from(u8::from(has_jump)) + f64::from(self.air_jumps);
        state.location.z + self.coast(state.velocity.z) + jumps * self.full_jump()
    }

    /// The highest that a jump can be after at most `seconds`, in cm.
    pub(super) fn jump_height(&self, seconds: f64) -> f64 {
        let held = seconds.min(self.jump_hold);
        let rising = (seconds - held).min(self.jump_speed / self.gravity);
        self.jump_speed * (held + rising) - self.gravity * rising * rising / 2.0
    }

    /// The same if it began just `seconds` ago, and has had nothing to land on.
    pub(crate) fn jump_arc(&self, seconds: f64) -> f64 {
        let falling = (seconds - self.jump_hold - self.jump_speed / self.gravity).max(0.0);
        self.jump_height(seconds) - self.gravity * falling * falling / 2.0
    }

    /// The fastest that a jump can be rising at `height` cm above where it began.
    pub(super) fn jump_speed_at(&self, height: f64) -> f64 {
        let coasted = (height - self.jump_speed * self.jump_hold).max(0.0);
        (self.jump_speed * self.jump_speed - 2.0 * self.gravity * coasted).max(0.0).sqrt()
    }

    /// The most of an excess `speed` that can be left after `seconds` on the ground. It brakes half
    /// as hard as the engine, since a landing may have come late in the move.
    pub(super) fn braked(&self, speed: f64, seconds: f64) -> f64 {
        let seconds = seconds / 2.0;
        speed / (1.0 + self.drag * seconds) - self.deceleration * seconds
    }
}

/// Unlike the standard library's, it has the same bits on every platform.
pub(crate) fn hypot(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt()
}
