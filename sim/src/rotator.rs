//! Rotations as Unreal's three angles.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::math::{heading, yaw_of};

/// In degrees. Roll applies first, then pitch, then yaw.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rotator {
    /// Positive looks up.
    pub pitch: f32,
    /// From +X towards +Y.
    pub yaw: f32,
    /// Positive lowers the right side.
    pub roll: f32,
}

impl Rotator {
    /// Upright, and facing `yaw`.
    pub fn facing(yaw: f32) -> Self {
        Self { yaw, ..Self::default() }
    }

    /// Without roll, and facing along `direction`.
    pub fn towards(direction: DVec3) -> Self {
        let pitch = libm::atan2(direction.z, direction.truncate().length()).to_degrees() as f32;
        Self { pitch, yaw: yaw_of(direction), roll: 0.0 }
    }

    /// The unit vector that it faces along.
    pub fn forward(&self) -> DVec3 {
        let tilt = heading(self.pitch);
        (heading(self.yaw) * tilt.x).with_z(tilt.y)
    }

    /// The same rotation as a quaternion, with the same bits on every platform.
    pub fn to_quat(&self) -> DQuat {
        let about = |axis: DVec3, degrees: f32| {
            let half = heading(degrees / 2.0);
            DQuat::from_vec4((axis * half.y).extend(half.x))
        };
        about(DVec3::Z, self.yaw) * about(DVec3::Y, -self.pitch) * about(DVec3::X, -self.roll)
    }

    /// The angles of a quaternion of length 1.
    pub fn from_quat(rotation: DQuat) -> Self {
        let axes = DMat3::from_quat(rotation);
        let level = Self::towards(axes.x_axis);
        let unrolled = DMat3::from_quat(level.to_quat());
        let right = axes.y_axis;
        let roll = libm::atan2(-right.dot(unrolled.z_axis), right.dot(unrolled.y_axis));
        Self { roll: roll.to_degrees() as f32, ..level }
    }
}

/// The same angle between −180 and 180 degrees.
pub(crate) fn wrapped(degrees: f32) -> f32 {
    if degrees.abs() <= 180.0 { degrees } else { libm::remainderf(degrees, 360.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_turn_as_in_unreal_and_survive_a_quaternion() {
        let turned = |pitch, yaw, roll, axis| Rotator { pitch, yaw, roll }.to_quat() * axis;
        assert!(turned(0.0, 90.0, 0.0, DVec3::X).abs_diff_eq(DVec3::Y, 1e-12));
        assert!(turned(90.0, 0.0, 0.0, DVec3::X).abs_diff_eq(DVec3::Z, 1e-12));
        assert!(turned(0.0, 0.0, 90.0, DVec3::Y).abs_diff_eq(-DVec3::Z, 1e-12));

        let angles = Rotator { pitch: -35.0, yaw: 140.0, roll: 20.0 };
        assert_eq!(Rotator::from_quat(angles.to_quat()), angles);
        assert!(angles.forward().abs_diff_eq(angles.to_quat() * DVec3::X, 1e-12));
    }
}
