//! The `[abilities.wall_run]` table of a profile.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::abilities::CUSTOM_MODES;
use crate::abilities::walls::Walls;
use crate::settings::settings_table;

/// How a wall run moves the character.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WallRunLaw {
    /// Level, along the wall, at a set speed.
    #[default]
    FixedSpeed,
    /// Walking turned sideways, with the vertical momentum that it began with.
    Accelerated,
}

settings_table! {
    /// A game's wall run.
    "abilities.wall_run" => WallRunSettings {
        /// The bit of the compressed flags that asks for it.
        flag: u8 = 0x10;
        /// A grant that it needs.
        grant: Option<String> = None;
        /// The custom movement mode that it uses.
        custom_mode: u8 = 1, in CUSTOM_MODES;
        /// How it moves the character: `fixed_speed` or `accelerated`.
        law: WallRunLaw = WallRunLaw::FixedSpeed;
        /// Speed along the wall, or under `accelerated` the top speed, in cm/s.
        speed: f32 = 600.0, in 1.0..=1e5;
        /// Greatest distance from the capsule's axis to the wall, in cm.
        reach: f32 = 100.0, in 1.0..=2e4;
        /// Greatest lean of a wall from the vertical, in degrees.
        max_wall_tilt: f32 = 15.0, in 0.0..=60.0;
        /// Longest run, in seconds.
        max_duration: f32 = 2.0, in 0.0..=1e6;
        /// Speed away from the wall that a jump adds, in cm/s.
        jump_push: f32 = 300.0, in 0.0..=1e5;
        /// Speed away from the wall that running out of time adds, in cm/s.
        timeout_push: f32 = 100.0, in 0.0..=1e5;
        /// Wait before the same wall can be run on again without landing, in seconds.
        restart_delay: f32 = 0.5, in 0.0..=1e6;
        /// Angle between normals from which a wall counts as another one, in degrees.
        restart_angle: f32 = 30.0, in 0.0..=180.0;
        /// Name of the custom move data in which the client claims the wall's normal.
        normal_data: String = "wall_normal".to_owned();
        /// `fixed_speed`: speed into the wall, which keeps the capsule on it, in cm/s.
        press_speed: f32 = 50.0, in 0.0..=1e4;
        /// `accelerated`: how quickly velocity turns towards the input, in 1/s.
        friction: f32 = 8.0, in 0.0..=1e4;
        /// `accelerated`: constant deceleration while braking, in cm/s².
        braking_deceleration: f32 = 2048.0, in 0.0..=1e6;
        /// `accelerated`: share of gravity that acts on the wall.
        gravity_scale: f32 = 0.5, in 0.0..=100.0;
        /// `accelerated`: highest lip that is stepped over, in cm.
        lip_height: f32 = 20.0, in 0.0..=1e4;
        /// `accelerated`: sharpest bend that is followed, in degrees.
        max_bend: f32 = 40.0, in 0.0..=89.0;
    }
}

impl WallRunSettings {
    /// Whether a face with this unit normal is upright enough to run on.
    pub fn is_wall(&self, normal: DVec3) -> bool {
        self.walls().is_upright(normal)
    }

    pub(super) fn walls(&self) -> Walls {
        Walls { reach: self.reach, max_tilt: self.max_wall_tilt }
    }
}
