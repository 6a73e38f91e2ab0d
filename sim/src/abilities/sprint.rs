//! A higher top speed on the ground. The memory's `elapsed` is the stamina that has been spent.

use super::{Ability, AbilityMemory, BuiltIn, FIRST_FREE_FLAG};
use crate::math::{EngineVector, degrees_between, heading};
use crate::mode::Mode;
use crate::movement::{Motion, Traction};
use crate::settings::{MovementSettings, SettingsError, settings_table};

settings_table! {
    /// A game's sprint.
    "abilities.sprint" => SprintSettings {
        /// The bit of the compressed flags that asks for it.
        flag: u8 = 0x80;
        /// A grant that it needs.
        grant: Option<String> = None;
        /// Top speed on the ground meanwhile, in cm/s.
        speed: f32 = 900.0, in 0.0..=1e5;
        /// Seconds of sprinting on full stamina. 0 is no limit. Once it runs out, the flag must drop.
        stamina: f32 = 0.0, in 0.0..=1e6;
        /// Seconds of stamina that each second of not sprinting gives back.
        stamina_recovery: f32 = 1.0, in 0.0..=1e6;
        /// Greatest angle between the input and the facing, in degrees.
        max_input_angle: f32 = 180.0, in 0.0..=180.0;
    }
}

impl BuiltIn for SprintSettings {
    fn fit(&self, _: &mut MovementSettings) -> Result<(), SettingsError> {
        Self::TABLE.flag(self.flag, FIRST_FREE_FLAG)
    }
}

impl Ability for SprintSettings {
    fn name(&self) -> &str {
        "sprint"
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        let (state, input) = (motion.state(), motion.input().acceleration.flat());
        let wanted = motion.is_asked_for(self.flag, &self.grant);
        let is_able = wanted
            && state.mode.is_ground()
            && !state.crouched
            && input.length_squared() > 0.0
            && degrees_between(input, heading(state.rotation.yaw)) <= self.max_input_angle.into();
        let memory = motion.memory();
        memory.active = memory.is_pressed(wanted) && is_able;
        if self.stamina > 0.0 {
            let rate = if memory.active { 1.0 } else { -self.stamina_recovery };
            memory.elapsed = (memory.elapsed + rate * seconds).clamp(0.0, self.stamina);
            memory.held |= memory.active && memory.elapsed >= self.stamina;
        }
    }

    fn adjust_traction(&self, mode: Mode, memory: &AbilityMemory, traction: &mut Traction) {
        if memory.active && mode.is_ground() {
            traction.top_speed = self.speed;
        }
    }
}
