//! A burst at a set speed. The memory holds its direction, and the time until all charges are back.

use super::{Ability, BuiltIn, CUSTOM_MODES, FIRST_FREE_FLAG};
use crate::input::{CustomData, Input};
use crate::math::{EngineVector, heading};
use crate::mode::Mode;
use crate::movement::Motion;
use crate::settings::{Envelope, MovementSettings, SettingsError, settings_table};

settings_table! {
    /// A game's dash.
    "abilities.dash" => DashSettings {
        /// The bit of the compressed flags that asks for it. Each press is one dash.
        flag: u8 = 0x40;
        /// A grant that it needs.
        grant: Option<String> = None;
        /// The custom movement mode that it uses.
        custom_mode: u8 = 3, in CUSTOM_MODES;
        /// Its speed, in cm/s.
        speed: f32 = 1500.0, in 0.0..=1e5;
        /// How long it lasts, in seconds.
        duration: f32 = 0.2, in 0.001..=60.0;
        /// The most speed that is left afterwards, in cm/s.
        exit_speed: f32 = 600.0, in 0.0..=1e5;
        /// Time for one charge to come back, from the start of a dash, in seconds.
        cooldown: f32 = 1.0, in 0.0..=1e6;
        /// Dashes that can be saved up.
        charges: u8 = 1, in 1.0..=255.0;
        /// Whether it can start in the air.
        in_air: bool = true;
        /// Whether it gives back the jumps that were spent.
        restores_jumps: bool = false;
        /// Whether a direction in custom data may point up or down.
        vertical: bool = false;
        /// Name of the custom move data with its direction. Without that, the input's or the facing.
        direction_data: String = "dash_direction".to_owned();
    }
}

impl BuiltIn for DashSettings {
    fn fit(&self, _: &mut MovementSettings) -> Result<(), SettingsError> {
        Self::TABLE.flag(self.flag, FIRST_FREE_FLAG)
    }

    fn data_name(&self) -> Option<&str> {
        Some(&self.direction_data)
    }
}

impl Ability for DashSettings {
    fn name(&self) -> &str {
        "dash"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(self.custom_mode)
    }

    fn envelope(&self) -> Option<Envelope> {
        Some(Envelope {
            custom_mode: self.custom_mode,
            grant: self.grant.clone(),
            max_speed: self.speed,
            max_climb_speed: if self.vertical { self.speed } else { 0.0 },
            max_duration: self.duration,
            cooldown: self.cooldown,
            charges: self.charges,
            can_jump: false,
            ..Envelope::default()
        })
    }

    fn is_wished_for(&self, input: &Input, _: &[CustomData<'_>]) -> bool {
        input.has(self.flag)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        let wanted = motion.is_asked_for(self.flag, &self.grant);
        let may_start = motion.state().mode.is_ground() || (self.in_air && motion.is_on_foot());
        let has_charge = motion.memory().cooldown <= self.cooldown * f32::from(self.charges - 1);
        if motion.memory().is_pressed(wanted) && may_start && has_charge {
            let named = motion.custom_vector(&self.direction_data);
            let named =
                named.map(|direction| if self.vertical { direction } else { direction.flat() });
            let direction = (named.and_then(|direction| direction.try_normalize()))
                .or_else(|| motion.input().acceleration.flat().try_normalize())
                .unwrap_or_else(|| heading(motion.state().rotation.yaw));
            motion.set_mode(Mode::Custom(self.custom_mode));
            let memory = motion.memory();
            (memory.vector, memory.held) = (direction, true);
            memory.cooldown += self.cooldown;
        }
        motion.memory().cool(seconds);
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        let memory = *motion.memory();
        let left = (self.duration - memory.elapsed).max(0.0);
        let dashing = seconds.min(left);
        motion.set_velocity(memory.vector.times(self.speed));
        motion.glide(dashing);
        motion.memory().elapsed += dashing;
        if seconds >= left {
            motion.set_velocity(motion.state().velocity.limited_to(self.exit_speed.into()));
            motion.land_if_on_floor();
        }
        seconds - dashing
    }

    fn restores_jumps(&self) -> bool {
        self.restores_jumps
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, _: Mode) {
        if motion.state().mode == Mode::Custom(self.custom_mode) {
            // After a correction the velocity is all that tells the direction.
            let direction = motion.state().velocity.direction();
            let memory = motion.memory();
            (memory.elapsed, memory.vector) = (0.0, direction);
        }
    }
}
