//! Everything that a game can tune about a character.

mod envelope;
mod movement;
mod network;
mod range;
mod rules;
mod switch;
mod table;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::envelope::Envelope;
pub use self::movement::{MovementOverrides, MovementSettings};
pub use self::network::{NetworkSettings, Smoothing};
pub(crate) use self::range::Section;
pub use self::range::SettingsError;
pub use self::rules::{Positions, RuleSettings, RuleState};
pub use self::switch::Switch;
pub(crate) use self::switch::Switchboard;
pub(crate) use self::table::settings_table;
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
    /// Changes to `movement` that come and go, by name.
    pub switches: BTreeMap<String, Switch>,
    /// Limits of the game's own modes that are not simulated, by name.
    pub envelopes: BTreeMap<String, Envelope>,
    /// How strictly moves are judged. The simulation does not read it.
    pub rules: RuleSettings,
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
            edge_landing_needs_sweep: true,
            ..MovementSettings::default()
        };
        Self { movement, ..Self::default() }
    }

    /// The engine's defaults with crouching, and eight abilities at their own defaults.
    pub fn parkour() -> Self {
        let movement = MovementSettings {
            can_crouch: true,
            can_walk_off_ledges_when_crouching: true,
            ..MovementSettings::default()
        };
        let mut abilities = AbilitySettings::default();
        // By name, so that a new ability changes nothing for those who use this profile.
        abilities.wall_run.get_or_insert_default();
        abilities.climb.get_or_insert_default();
        abilities.dash.get_or_insert_default();
        abilities.sprint.get_or_insert_default();
        abilities.slide.get_or_insert_default();
        abilities.double_jump.get_or_insert_default();
        abilities.mantle.get_or_insert_default();
        abilities.grapple.get_or_insert_default();
        Self { movement, abilities, ..Self::default() }
    }

    /// The names of the custom move data that these settings give a meaning.
    pub fn data_names(&self) -> impl Iterator<Item = &str> {
        let switched = self.switches.values().filter_map(|switch| switch.data.as_deref());
        let normals = self.envelopes.values().filter_map(|mode| mode.normal_data.as_deref());
        self.abilities.data_names().chain(switched).chain(normals)
    }
}
