//! What a game's code does to a character between moves.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::mode::Mode;
use crate::root_motion::RootMotionSource;

/// One change made from outside the movement component. Vectors are in world space.
///
/// The caller checks that its numbers are finite and within the world.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// Puts the capsule's centre here, in cm, keeping the velocity.
    Teleport(DVec3),
    /// Makes the next move replace its velocity with this one, in cm/s, and start falling.
    Launch(DVec3),
    /// Replaces the velocity at once, in cm/s, keeping the mode.
    Velocity(DVec3),
    /// Adds this to the velocity in the next move, in cm/s, whatever the mass.
    VelocityChange(DVec3),
    /// The same in kg·cm/s.
    Impulse(DVec3),
    /// Pushes throughout the next move, in kg·cm/s².
    Force(DVec3),
    /// Changes the mode.
    Mode(Mode),
    /// Points gravity this way. Its length does not matter, and zero is ignored.
    Gravity(DVec3),
    /// Gives or takes back a right that switches and abilities can ask for.
    Grant {
        /// Its name in the profile.
        name: String,
        /// Whether the character has it from now on.
        granted: bool,
    },
    /// An animation's root motion for the next move.
    Animation {
        /// In cm.
        translation: DVec3,
        /// Of length 1.
        rotation: DQuat,
    },
    /// Starts a root motion source.
    AddRootMotion(Arc<RootMotionSource>),
    /// Ends the sources of this name, with their finish rules.
    RemoveRootMotion(String),
    /// Changes where the sources of this name lead: the end of a move, or the centre of a push.
    RetargetRootMotion {
        /// Their name.
        name: String,
        /// In cm.
        target: DVec3,
    },
}
