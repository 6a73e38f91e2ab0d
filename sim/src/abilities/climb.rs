//! Climbing a wall. The memory holds its normal, which is traced and never taken from the client.

use glam::DVec3;

use super::walls::Walls;
use super::{Ability, BuiltIn, CUSTOM_MODES, FIRST_FREE_FLAG};
use crate::input::{CustomData, Input};
use crate::math::{EngineVector, heading};
use crate::mode::Mode;
use crate::movement::Motion;
use crate::settings::{Envelope, MovementSettings, SettingsError, settings_table};

settings_table! {
    /// A game's climb.
    "abilities.climb" => ClimbSettings {
        /// The bit of the compressed flags that asks for it.
        flag: u8 = 0x20;
        /// A grant that it needs.
        grant: Option<String> = None;
        /// The custom movement mode that it uses.
        custom_mode: u8 = 2, in CUSTOM_MODES;
        /// Speed along the wall at full input, in cm/s.
        speed: f32 = 250.0, in 0.0..=1e5;
        /// Speed into the wall, which keeps the capsule on it, in cm/s.
        press_speed: f32 = 50.0, in 0.0..=1e4;
        /// Greatest distance from the capsule's axis to the wall, in cm.
        reach: f32 = 60.0, in 1.0..=2e4;
        /// Greatest lean of a wall from the vertical, in degrees.
        max_wall_tilt: f32 = 30.0, in 0.0..=60.0;
        /// Name of the custom move data in which the client claims the wall's normal.
        normal_data: String = "climb_normal".to_owned();
    }
}

impl ClimbSettings {
    fn walls(&self) -> Walls {
        Walls { reach: self.reach, max_tilt: self.max_wall_tilt }
    }

    fn wall_ahead(&self, motion: &mut Motion<'_>) -> Option<DVec3> {
        let facing = heading(motion.state().rotation.yaw);
        self.walls().trace(motion, facing).map(|hit| hit.impact_normal)
    }
}

impl BuiltIn for ClimbSettings {
    fn fit(&self, movement: &mut MovementSettings) -> Result<(), SettingsError> {
        Self::TABLE.flag(self.flag, FIRST_FREE_FLAG)?;
        Self::TABLE.within("reach", self.reach, movement.capsule_radius..=2e4)
    }

    fn data_name(&self) -> Option<&str> {
        Some(&self.normal_data)
    }
}

impl Ability for ClimbSettings {
    fn name(&self) -> &str {
        "climb"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(self.custom_mode)
    }

    fn envelope(&self) -> Option<Envelope> {
        Some(Envelope {
            custom_mode: self.custom_mode,
            grant: self.grant.clone(),
            surface_distance: self.reach,
            min_slope: 90.0 - self.max_wall_tilt,
            max_slope: 90.0 + self.max_wall_tilt,
            normal_data: Some(self.normal_data.clone()),
            max_speed: self.speed + self.press_speed,
            max_climb_speed: self.speed + self.press_speed / 2.0,
            can_jump: false,
            ..Envelope::default()
        })
    }

    fn is_wished_for(&self, input: &Input, _: &[CustomData<'_>]) -> bool {
        input.has(self.flag)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _: f32) {
        if motion.is_on_foot()
            && motion.is_asked_for(self.flag, &self.grant)
            && self.wall_ahead(motion).is_some()
        {
            motion.set_mode(Mode::Custom(self.custom_mode));
        }
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        let (towards, wanted) =
            (-motion.memory().vector, motion.is_asked_for(self.flag, &self.grant));
        let Some(wall) = self.walls().trace(motion, towards).filter(|_| wanted) else {
            motion.land_if_on_floor();
            return seconds;
        };
        let normal = wall.impact_normal;
        motion.memory().vector = normal;
        let full_input = motion.settings().max_acceleration.max(f32::MIN_POSITIVE);
        let along = motion.input().acceleration.on_plane(normal).per(full_input).times(self.speed);
        motion.set_velocity(along - normal.times(self.press_speed));
        let travel = motion.state().velocity.times(seconds);
        if let Some(hit) = motion.move_by(travel) {
            motion.slide(travel, 1.0 - hit.fraction, &hit);
        }
        0.0
    }

    fn orients_to_movement(&self) -> bool {
        false
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, _: Mode) {
        if motion.state().mode == Mode::Custom(self.custom_mode) {
            let normal = self.wall_ahead(motion).or_else(|| self.walls().nearest(motion, |_| true));
            motion.memory().vector = normal.unwrap_or_default();
        }
    }
}
