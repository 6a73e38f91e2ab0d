//! The settings of `AGameNetworkManager` that bear on a replay.

use serde::{Deserialize, Serialize};

use super::{Section, SettingsError};

/// How the game server times moves and checks their results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NetworkSettings {
    /// Squared distance between client and server that earns a correction, in cm².
    pub max_position_error_squared: f32,
    /// Longest time that one move simulates, in seconds. The rest is dropped.
    pub max_move_delta_time: f32,
    /// What a client subtracts from its clock to keep it precise, in seconds.
    pub min_time_between_time_stamp_resets: f32,
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self {
            max_position_error_squared: 3.0,
            max_move_delta_time: 0.125,
            min_time_between_time_stamp_resets: 240.0,
        }
    }
}

impl NetworkSettings {
    pub(crate) fn validate(&self) -> Result<(), SettingsError> {
        let table = Section("network");
        table.within("max_position_error_squared", self.max_position_error_squared, 0.01..=1e6)?;
        table.within("max_move_delta_time", self.max_move_delta_time, 0.001..=10.0)?;
        let period = self.min_time_between_time_stamp_resets;
        table.within("min_time_between_time_stamp_resets", period, 10.0..=1e6)
    }
}
