//! The engine's own jump count, and a change of direction on the later jumps.

use super::{Ability, BuiltIn};
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::movement::Motion;
use crate::settings::{MovementSettings, SettingsError, settings_table};

settings_table! {
    /// A game's double jump.
    "abilities.double_jump" => DoubleJumpSettings {
        /// Jumps between landings. It replaces `jump_max_count`.
        count: u8 = 2, in 2.0..=255.0;
        /// Whether a jump in the air turns the horizontal velocity to the input, keeping its speed.
        redirect: bool = true;
    }
}

impl BuiltIn for DoubleJumpSettings {
    fn fit(&self, movement: &mut MovementSettings) -> Result<(), SettingsError> {
        movement.jump_max_count = self.count;
        Ok(())
    }
}

impl Ability for DoubleJumpSettings {
    fn name(&self) -> &str {
        "double_jump"
    }

    fn jumped(&self, motion: &mut Motion<'_>, from: Mode) {
        let wanted = motion.input().acceleration.flat().try_normalize();
        if let Some(wanted) = wanted.filter(|_| self.redirect && from == Mode::Falling) {
            let velocity = motion.state().velocity;
            motion.set_velocity((wanted * velocity.flat().length()).with_z(velocity.z));
        }
    }
}
