//! A reference simulation of Unreal Engine's character movement.

mod abilities;
mod input;
mod level;
mod mode;
mod settings;

pub use abilities::{AbilitySettings, WallRunLaw, WallRunSettings};
pub use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
pub use input::Input;
pub use level::{Instance, LevelSource, Shape};
pub use mode::{Mode, ParseModeError};
pub use settings::{MovementSettings, NetworkSettings, Settings, SettingsError};
