//! What a player does in one move.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::level::is_in_world;

/// The input of one move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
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
    /// The controller's roll in degrees.
    pub roll: Option<f32>,
}

impl Input {
    /// The flag that is set while jump is pressed.
    pub const JUMP: u8 = 0x01;
    /// The flag that is set while the player wants to crouch.
    pub const CROUCH: u8 = 0x02;

    /// An input with no control rotation.
    pub fn new(acceleration: DVec3, flags: u8) -> Self {
        Self { acceleration, flags, ..Self::default() }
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

    /// The same input without the numbers that cannot be true.
    #[must_use]
    #[inline]
    pub fn sanitised(self) -> Self {
        let [yaw, pitch, roll] =
            [self.yaw, self.pitch, self.roll].map(|angle| angle.filter(|it| it.is_finite()));
        let is_usable = self.acceleration.length_squared().is_finite();
        let acceleration = if is_usable { self.acceleration } else { DVec3::ZERO };
        Self { acceleration, yaw, pitch, roll, ..self }
    }
}

/// One named piece of custom move data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CustomData<'a> {
    /// The name that the profile knows it by, such as `wall_normal`.
    pub name: &'a str,
    /// Its value.
    pub value: CustomValue,
}

/// The value of a piece of custom move data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum CustomValue {
    /// A number, or a boolean as 0 or 1.
    Number(f64),
    /// A direction or a place.
    Vector(DVec3),
}

impl CustomData<'_> {
    /// The first value in `custom` with this name.
    pub fn find(custom: &[Self], name: &str) -> Option<CustomValue> {
        custom.iter().find(|data| data.name == name).map(|data| data.value)
    }

    /// The same if it is a vector within the world. Zero means none, as in a struct left unset.
    pub fn find_vector(custom: &[Self], name: &str) -> Option<DVec3> {
        match Self::find(custom, name)? {
            CustomValue::Vector(vector) if vector != DVec3::ZERO && is_in_world(vector) => {
                Some(vector)
            }
            _ => None,
        }
    }
}
