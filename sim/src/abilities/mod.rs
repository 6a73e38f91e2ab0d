//! Moves that a game adds to the engine's. The built-in ones use the same trait as a game's own.

mod wall_run;

use std::fmt::Debug;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use self::wall_run::{WallRunLaw, WallRunSettings};
use crate::mode::Mode;
use crate::movement::Motion;
use crate::settings::{MovementSettings, SettingsError};

/// How many abilities one character can have. Each has a place in every [`State`](crate::State).
pub(crate) const MAX_ABILITIES: usize = 4;

/// A custom move. Every hook does nothing unless it is overridden.
///
/// An ability is shared between players and holds only settings. Whatever changes goes into
/// [`Motion::memory`], so that it is copied, stored and replayed with the rest of the state.
pub trait Ability: Debug + Send + Sync {
    /// The custom movement mode whose physics this ability supplies.
    fn custom_mode(&self) -> Option<u8> {
        None
    }

    /// Runs in every move of `_seconds`, after jumping and crouching: the place to start.
    fn before_physics(&self, _motion: &mut Motion<'_>, _seconds: f32) {}

    /// Moves the character for `_seconds` in this ability's mode.
    ///
    /// After changing the mode, it returns the time that is left for the new one.
    fn physics(&self, _motion: &mut Motion<'_>, _seconds: f32) -> f32 {
        0.0
    }

    /// Decides on a jump out of this ability's mode. If true, the usual jump follows.
    fn jump(&self, _motion: &mut Motion<'_>) -> bool {
        false
    }

    /// Runs after every change of mode, whoever made it. It must not change the mode again.
    fn mode_changed(&self, _motion: &mut Motion<'_>, _previous: Mode) {}
}

/// What one ability keeps between moves. It starts as zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AbilityMemory {
    /// How long it has been active, in seconds.
    pub elapsed: f32,
    /// How long until it may start again, in seconds.
    pub cooldown: f32,
    /// A direction or a place, such as a wall's normal.
    pub vector: DVec3,
}

/// The built-in abilities that a character has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AbilitySettings {
    /// Running along walls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall_run: Option<WallRunSettings>,
}

impl AbilitySettings {
    pub(crate) fn build(
        &self,
        movement: &MovementSettings,
    ) -> Result<Vec<Arc<dyn Ability>>, SettingsError> {
        let mut abilities: Vec<Arc<dyn Ability>> = Vec::new();
        if let Some(settings) = &self.wall_run {
            settings.validate(movement.capsule_radius)?;
            abilities.push(Arc::new(wall_run::FixedSpeed(settings.clone())));
        }
        Ok(abilities)
    }
}
