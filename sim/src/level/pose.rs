//! Names and places of the things that can move.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The game's number for a component that can move, and for one bone of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId {
    /// The component.
    pub component: u32,
    /// The bone. 0 for a component that has none.
    pub bone: u32,
}

impl From<u32> for BodyId {
    fn from(component: u32) -> Self {
        Self { component, bone: 0 }
    }
}

/// Where a body is, and how it is turned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Its origin, in cm.
    pub location: DVec3,
    /// Of length 1.
    pub rotation: DQuat,
}

impl Pose {
    /// Unturned, at `location`.
    pub fn at(location: DVec3) -> Self {
        Self { location, rotation: DQuat::IDENTITY }
    }

    /// Takes a point from the body's frame to the world.
    pub fn to_world(&self, relative: DVec3) -> DVec3 {
        self.location + self.rotation * relative
    }

    /// Takes a point from the world to the body's frame.
    pub fn to_relative(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.location)
    }

    pub(crate) fn transform(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.location)
    }
}
