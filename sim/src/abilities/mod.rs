//! Moves that a game adds to the engine's. The built-in ones use the same trait as a game's own.
//!
//! The crate exports all that is `pub` here.

mod ability;
mod climb;
mod dash;
mod double_jump;
mod grapple;
mod mantle;
mod slide;
mod sprint;
mod wall_run;
mod walls;

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::ability::{Ability, AbilityMemory};
pub use self::wall_run::WallRunLaw;
use crate::settings::{MovementSettings, SettingsError};

/// How many abilities one character can have. Each has a place in every [`State`](crate::State).
pub(crate) const MAX_ABILITIES: usize = 12;

/// The packed mode byte is 16 plus the custom mode.
const CUSTOM_MODES: RangeInclusive<f32> = 0.0..=239.0;

/// The lowest flag that the engine does not use itself.
const FIRST_FREE_FLAG: u8 = 0x04;

/// The settings of a built-in ability, which are also that ability.
trait BuiltIn: Ability + Clone + 'static {
    /// Checks it against the character's other settings, and changes those that it implies.
    fn fit(&self, movement: &mut MovementSettings) -> Result<(), SettingsError>;

    /// The name of the custom move data that belongs to it.
    fn data_name(&self) -> Option<&str> {
        None
    }
}

/// Lists the built-in abilities once, each by its module, in the order that their hooks run. A new
/// one goes last, since a stored state keeps their memories in this order.
macro_rules! built_ins {
    ($($(#[$doc:meta])+ $name:ident: $settings:ident,)+) => {
        $(pub use self::$name::$settings;)+

        /// The built-in abilities that a character has.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct AbilitySettings {
            $($(#[$doc])+ #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$settings>,)+
        }

        impl AbilitySettings {
            pub(crate) fn build(
                &self,
                movement: &mut MovementSettings,
            ) -> Result<Vec<Arc<dyn Ability>>, SettingsError> {
                let mut abilities: Vec<Arc<dyn Ability>> = Vec::new();
                $(if let Some(ability) = &self.$name {
                    ability.validate_ranges()?;
                    ability.fit(movement)?;
                    abilities.push(Arc::new(ability.clone()));
                })+
                Ok(abilities)
            }

            pub(crate) fn data_names(&self) -> impl Iterator<Item = &str> {
                [$(self.$name.as_ref().and_then(BuiltIn::data_name),)+].into_iter().flatten()
            }
        }
    };
}

built_ins! {
    /// Running along walls.
    wall_run: WallRunSettings,
    /// Climbing walls.
    climb: ClimbSettings,
    /// A short burst of speed.
    dash: DashSettings,
    /// Running faster.
    sprint: SprintSettings,
    /// Sliding into a crouch.
    slide: SlideSettings,
    /// Jumping again in the air.
    double_jump: DoubleJumpSettings,
    /// Pulling up onto a ledge.
    mantle: MantleSettings,
    /// Being pulled towards an anchor.
    grapple: GrappleSettings,
}
