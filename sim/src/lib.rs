//! A reference simulation of Unreal Engine's CharacterMovementComponent.
//!
//! Everything is in Unreal's terms: centimetres, seconds and degrees, Z up, left-handed, and a
//! location is the capsule's centre. The crate does no I/O and reads no clock, and a replay gives
//! the same bits every time.
//!
//! ```
//! use std::sync::Arc;
//! use surefoot_sim::{Character, DAffine3, DVec3, Input, Level, LevelSource, Mode};
//! use surefoot_sim::{Settings, Shape, Surroundings};
//!
//! let mut source = LevelSource::default();
//! let ground = Shape::Box { half_extent: DVec3::new(5000.0, 5000.0, 50.0) };
//! source.place(ground, DAffine3::from_translation(DVec3::new(0.0, 0.0, -50.0)));
//! let mut world = Surroundings::new(Arc::new(Level::new(&source)?));
//!
//! let character = Character::new(Settings::default())?;
//! let mut state = character.spawn(&mut world, DVec3::new(0.0, 0.0, 90.15), Mode::Walking);
//! let forward = Input::new(DVec3::X * 2048.0, 0);
//! for _ in 0..60 {
//!     character.step(&mut world, &mut state, &forward, 1.0 / 60.0);
//! }
//! assert!((state.location.x - 517.04).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod abilities;
mod character;
mod collision;
mod effect;
mod input;
mod level;
mod math;
mod mode;
mod movement;
mod net;
mod root_motion;
mod rotator;
mod settings;
mod state;

pub use abilities::*;
pub use character::Character;
pub use collision::{Capsule, Contact, Hit, Surroundings};
pub use effect::Effect;
pub use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
pub use input::{CustomData, CustomValue, Input};
pub use level::{
    Bodies, Body, BodyId, BodyRole, BodyShape, Bounds, Instance, Level, LevelError, LevelSource,
    Medium, Obstacle, Pose, Shape, Sketch, SlopeOverride, SurfaceRules, TooManyBodies, Volume,
    WORLD_LIMIT, is_in_world, simplify,
};
pub use math::{degrees_between, heading, yaw_of};
pub use mode::{Mode, ParseModeError};
pub use movement::{Floor, Motion, Outcome, Slide, Traction};
pub use net::{
    ClientMove, Correction, MoveClock, MoveKind, Proxy, Rejection, Reply, ServerOutcome,
    ServerPawn, Tick,
};
pub use root_motion::{Curve, Drive, Finish, RootMotionSource};
pub use rotator::Rotator;
pub use settings::{
    Envelope, MovementOverrides, MovementSettings, NetworkSettings, Positions, RuleSettings,
    RuleState, Settings, SettingsError, Smoothing, Switch,
};
pub use state::State;
