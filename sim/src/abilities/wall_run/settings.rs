//! The `[abilities.wall_run]` table of a profile.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::math::EPSILON;
use crate::settings::{Section, SettingsError};

/// How a wall run moves the character.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WallRunLaw {
    /// Level, along the wall, at a set speed.
    #[default]
    FixedSpeed,
}

/// A game's wall run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WallRunSettings {
    /// The bit of the compressed flags that asks for a wall run.
    pub flag: u8,
    /// The custom movement mode that the run uses.
    pub custom_mode: u8,
    /// How the run moves the character.
    pub law: WallRunLaw,
    /// Speed along the wall, in cm/s.
    pub speed: f32,
    /// Speed into the wall, which keeps the capsule on it, in cm/s.
    pub press_speed: f32,
    /// Greatest distance from the capsule's axis to the wall, in cm.
    pub reach: f32,
    /// Greatest lean of a wall from the vertical, in degrees.
    pub max_wall_tilt: f32,
    /// Longest run, in seconds.
    pub max_duration: f32,
    /// Speed away from the wall that a jump adds, in cm/s.
    pub jump_push: f32,
    /// Speed away from the wall that running out of time adds, in cm/s.
    pub timeout_push: f32,
    /// Wait before the same wall can be run on again without landing, in seconds.
    pub restart_delay: f32,
    /// Angle between normals from which a wall counts as another one, in degrees.
    pub restart_angle: f32,
    /// Name of the custom move data in which the client claims the wall's normal.
    pub normal_data: String,
}

impl Default for WallRunSettings {
    fn default() -> Self {
        Self {
            flag: 0x10,
            custom_mode: 1,
            law: WallRunLaw::FixedSpeed,
            speed: 600.0,
            press_speed: 50.0,
            reach: 100.0,
            max_wall_tilt: 15.0,
            max_duration: 2.0,
            jump_push: 300.0,
            timeout_push: 100.0,
            restart_delay: 0.5,
            restart_angle: 30.0,
            normal_data: "wall_normal".to_owned(),
        }
    }
}

impl WallRunSettings {
    /// Whether a face with this unit normal is upright enough to run on.
    pub fn is_wall(&self, normal: DVec3) -> bool {
        // The slack lets a tilt of 0 accept walls whose normals carry rounding.
        normal.z.abs() <= libm::sin(f64::from(self.max_wall_tilt).to_radians()) + EPSILON
    }

    pub(crate) fn validate(&self, capsule_radius: f32) -> Result<(), SettingsError> {
        let table = Section("abilities.wall_run");
        if !self.flag.is_power_of_two() || self.flag < 0x04 {
            let requirement = "a single bit from 0x04 to 0x80".to_owned();
            return Err(table.error("flag", self.flag.into(), requirement));
        }
        // The packed mode byte is 16 plus the custom mode.
        table.within("custom_mode", self.custom_mode.into(), 0.0..=239.0)?;
        table.within("speed", self.speed, 1.0..=1e5)?;
        table.within("press_speed", self.press_speed, 0.0..=1e4)?;
        table.within("reach", self.reach, capsule_radius..=2e4)?;
        table.within("max_wall_tilt", self.max_wall_tilt, 0.0..=60.0)?;
        table.within("max_duration", self.max_duration, 0.0..=1e6)?;
        table.within("jump_push", self.jump_push, 0.0..=1e5)?;
        table.within("timeout_push", self.timeout_push, 0.0..=1e5)?;
        table.within("restart_delay", self.restart_delay, 0.0..=1e6)?;
        table.within("restart_angle", self.restart_angle, 0.0..=180.0)
    }
}
