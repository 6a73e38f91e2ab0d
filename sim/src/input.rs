//! What a player does in one move.

use glam::DVec3;

/// The input of one move.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The acceleration that the player asks for, in cm/s², in world space.
    pub acceleration: DVec3,
    /// Unreal's compressed flags: [`Input::JUMP`], [`Input::CROUCH`] and the game's own bits.
    pub flags: u8,
    /// The controller's yaw in degrees, from +X towards +Y. If absent, the last one holds.
    pub yaw: Option<f32>,
    /// The controller's pitch in degrees, positive upward.
    pub pitch: Option<f32>,
}

impl Input {
    /// The flag that is set while jump is pressed.
    pub const JUMP: u8 = 0x01;
    /// The flag that is set while the player wants to crouch.
    pub const CROUCH: u8 = 0x02;

    /// An input with no control rotation.
    pub fn new(acceleration: DVec3, flags: u8) -> Self {
        Self { acceleration, flags, yaw: None, pitch: None }
    }

    /// The same input with the controller at `yaw` degrees.
    #[must_use]
    pub fn facing(self, yaw: f32) -> Self {
        Self { yaw: Some(yaw), ..self }
    }

    /// Whether any bit of `flag` is set.
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}
