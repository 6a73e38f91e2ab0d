//! Custom moves.
use serde::{Deserialize, Serialize};
#[path = "wall_run/settings.rs"]
mod settings;
pub use settings::*;

/// The built-in abilities that a character has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AbilitySettings {
    /// Running along walls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall_run: Option<WallRunSettings>,
}
