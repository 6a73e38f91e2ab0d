//! Everything that a game can tune about a character.

mod movement;
mod network;
mod range;

use serde::{Deserialize, Serialize};

pub use self::movement::MovementSettings;
pub use self::network::NetworkSettings;
pub(crate) use self::range::Section;
pub use self::range::SettingsError;
use crate::abilities::AbilitySettings;

/// A character's settings. The default is the engine's own, with no abilities.
///
/// Its serialised form is that of a profile file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The movement component, the capsule and gravity.
    pub movement: MovementSettings,
    /// The game's network manager.
    pub network: NetworkSettings,
    /// The built-in abilities that are switched on.
    pub abilities: AbilitySettings,
}

impl Settings {
    /// The Third Person template of Unreal Engine 5.6 and later.
    pub fn third_person() -> Self {
        let movement = MovementSettings {
            capsule_radius: 42.0,
            capsule_half_height: 96.0,
            jump_z_velocity: 500.0,
            air_control: 0.35,
            max_walk_speed: 500.0,
            min_analog_walk_speed: 20.0,
            braking_deceleration_walking: 2000.0,
            braking_deceleration_falling: 1500.0,
            rotation_rate_yaw: 500.0,
            orient_rotation_to_movement: true,
            use_controller_rotation_yaw: false,
            ..MovementSettings::default()
        };
        Self { movement, ..Self::default() }
    }
}
