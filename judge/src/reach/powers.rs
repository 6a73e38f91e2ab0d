//! The most that a character's settings let it do.

use surefoot_sim::{AbilitySettings, Character, MovementSettings};

/// A jump is held for whole moves, so up to one longer than its limit: this long, in seconds.
const LAST_HELD_MOVE: f32 = 0.05;

/// Speeds are in cm/s, and times in seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Powers {
    pub(super) run_speed: f64,
    pub(super) crouch_speed: f64,
    /// Of a wall run and the push off it. 0 without one.
    pub(super) wall_speed: f64,
    /// Before the same wall can be run on again.
    pub(super) wall_wait: f64,
    pub(super) jump_speed: f64,
    pub(super) jump_hold: f64,
    pub(super) air_jumps: u8,
    /// In cm/s².
    pub(super) gravity: f64,
    pub(super) terminal_speed: f64,
    /// In cm.
    pub(super) step_height: f64,
    /// In 1/s.
    drag: f64,
    /// In cm/s².
    deceleration: f64,
}

impl Powers {
    /// The widest under any of its switches, since flags and custom data are the client's to choose.
    pub(super) fn of(character: &Character) -> Self {
        let abilities = &character.settings().abilities;
        let movements = character.all_movements();
        let switched = movements[1..].iter().map(|movement| Self::under(movement, abilities));
        switched.fold(Self::under(&movements[0], abilities), |all, one| Self {
            run_speed: all.run_speed.max(one.run_speed),
            crouch_speed: all.crouch_speed.max(one.crouch_speed),
            jump_speed: all.jump_speed.max(one.jump_speed),
            jump_hold: all.jump_hold.max(one.jump_hold),
            air_jumps: all.air_jumps.max(one.air_jumps),
            terminal_speed: all.terminal_speed.max(one.terminal_speed),
            drag: all.drag.min(one.drag),
            deceleration: all.deceleration.min(one.deceleration),
            ..all
        })
    }

    fn under(movement: &MovementSettings, abilities: &AbilitySettings) -> Self {
        let sprint_speed = abilities.sprint.as_ref().map_or(0.0, |sprint| sprint.speed);
        let crouch_speed = movement.max_walk_speed_crouched.max(movement.min_analog_walk_speed);
        let upright_speed =
            movement.max_walk_speed.max(movement.min_analog_walk_speed).max(sprint_speed);
        let friction = if movement.use_separate_braking_friction {
            movement.braking_friction
        } else {
            movement.ground_friction
        };
        let wall_speed = abilities.wall_run.as_ref().map_or(0.0, |run| {
            let across = run.press_speed.max(run.jump_push).max(run.timeout_push);
            hypot(run.speed.into(), across.into())
        });
        Self {
            run_speed: upright_speed
                .max(if movement.can_crouch { crouch_speed } else { 0.0 })
                .into(),
            crouch_speed: crouch_speed.into(),
            wall_speed,
            wall_wait: abilities.wall_run.as_ref().map_or(0.0, |run| run.restart_delay.into()),
            jump_speed: if movement.jump_max_count > 0 {
                movement.jump_z_velocity.into()
            } else {
                0.0
            },
            jump_hold: f64::from(
                movement.jump_max_hold_time + LAST_HELD_MOVE.min(movement.jump_max_hold_time),
            ),
            air_jumps: movement.jump_max_count.saturating_sub(1),
            gravity: movement.gravity().into(),
            terminal_speed: movement.terminal_velocity.into(),
            step_height: movement.max_step_height.into(),
            drag: (friction * movement.braking_friction_factor).into(),
            deceleration: movement.braking_deceleration_walking.into(),
        }
    }

    /// The highest that a jump can be after at most `seconds`, in cm.
    pub(super) fn jump_height(&self, seconds: f64) -> f64 {
        let held = seconds.min(self.jump_hold);
        let rising = (seconds - held).min(self.jump_speed / self.gravity);
        self.jump_speed * (held + rising) - self.gravity * rising * rising / 2.0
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
pub(super) fn hypot(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt()
}
