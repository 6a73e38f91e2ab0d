//! The jump button: presses, holds and the count between landings.

use serde::{Deserialize, Serialize};

use super::Motion;
use crate::input::Input;
use crate::mode::Mode;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jump {
    pub(crate) pressed: bool,
    /// Whether the last move's press produced a jump.
    was_jumping: bool,
    /// Seconds for which the button has been held.
    held: f32,
    /// Seconds for which the held jump still acts.
    force_left: f32,
    pub(crate) count: u8,
}

impl Motion<'_> {
    pub(super) fn follow_jump_flag(&mut self) {
        if !self.input.has(Input::JUMP) {
            return self.reset_jump();
        }
        let jump = &mut self.state.jump;
        if !jump.pressed {
            (jump.pressed, jump.held) = (true, 0.0);
        }
        let (is_first, from) = (jump.count == 0, self.state.mode);
        // Walking off a ledge spends a jump.
        if jump.count == 0 && self.state.mode == Mode::Falling {
            jump.count = 1;
        }

        let jumped = self.may_jump();
        if jumped {
            if is_first || self.settings.dont_fall_below_jump_z_velocity_during_jump {
                let speed = f64::from(self.settings.jump_z_velocity);
                self.state.velocity.z = self.state.velocity.z.max(speed);
            }
            self.set_mode(Mode::Falling);
        }
        let jump = &mut self.state.jump;
        // Without a hold time no client flags two moves in a row. The engine may count those as one
        // jump that never ends, which must not pass for legal.
        let is_held = std::mem::replace(&mut jump.was_jumping, jumped)
            && self.settings.jump_max_hold_time > 0.0;
        if jumped && !is_held {
            jump.count = jump.count.saturating_add(1);
            jump.force_left = self.settings.jump_max_hold_time;
            self.for_each_ability(|ability, motion| ability.jumped(motion, from));
        }
    }

    fn may_jump(&mut self) -> bool {
        let settings = self.settings;
        let jump = self.state.jump;
        let has_one_left = if jump.was_jumping && settings.jump_max_hold_time > 0.0 {
            jump.held < settings.jump_max_hold_time && jump.count <= settings.jump_max_count
        } else {
            jump.count < settings.jump_max_count
        };
        if !has_one_left || self.state.crouched || self.input.has(Input::CROUCH) {
            return false;
        }
        match self.character.owner_of(self.state.mode) {
            Some(slot) => self.call(slot, |ability, motion| ability.jump(motion)),
            None => self.is_on_foot(),
        }
    }

    pub(super) fn age_jump(&mut self, seconds: f32) {
        let jump = &mut self.state.jump;
        if jump.pressed {
            jump.held += seconds;
            jump.pressed = jump.held < self.settings.jump_max_hold_time;
        } else {
            (jump.force_left, jump.was_jumping) = (0.0, false);
        }
    }

    /// Runs the held jump down by up to `seconds`, and returns for how long it acted.
    pub(super) fn spend_jump_force(&mut self, seconds: f32) -> f32 {
        let acted = self.state.jump.force_left.min(seconds);
        if acted > 0.0 {
            self.state.jump.force_left -= acted;
            if self.state.jump.force_left <= 0.0 {
                self.reset_jump();
            }
        }
        acted
    }

    pub(super) fn reset_jump(&mut self) {
        let keeps_count = match self.character.owner_of(self.state.mode) {
            Some(slot) => !self.character.abilities()[slot].restores_jumps(),
            None => self.state.mode == Mode::Falling,
        };
        let count = if keeps_count { self.state.jump.count } else { 0 };
        self.state.jump = Jump { count, ..Jump::default() };
    }
}
