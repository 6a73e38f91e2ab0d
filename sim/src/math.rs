//! Vector arithmetic with the engine's thresholds, which decide borderline cases.

use glam::DVec3;

/// The engine's general tolerance, in the unit of whatever it is compared with.
pub(crate) const EPSILON: f64 = 1e-4;

/// Squared length under which a vector has no direction.
const DIRECTIONLESS: f64 = 1e-8;

pub(crate) trait EngineVector {
    /// The horizontal part.
    fn flat(self) -> DVec3;
    /// The unit vector, or zero if it is too short to have a direction.
    fn direction(self) -> DVec3;
    /// The same direction, at most `limit` long.
    fn limited_to(self, limit: f64) -> DVec3;
    /// The part that lies in the plane with this unit normal.
    fn on_plane(self, normal: DVec3) -> DVec3;
    /// Whether every component is within `tolerance` of zero.
    fn nearly_zero(self, tolerance: f64) -> bool;
    /// The product with one of the engine's single-precision scalars.
    fn times(self, factor: f32) -> DVec3;
    /// The quotient by one of the engine's single-precision scalars.
    fn per(self, divisor: f32) -> DVec3;
}

impl EngineVector for DVec3 {
    fn flat(self) -> DVec3 {
        self.with_z(0.0)
    }

    fn direction(self) -> DVec3 {
        let squared = self.length_squared();
        if squared < DIRECTIONLESS { DVec3::ZERO } else { self / squared.sqrt() }
    }

    fn limited_to(self, limit: f64) -> DVec3 {
        let squared = self.length_squared();
        if limit < EPSILON {
            DVec3::ZERO
        } else if squared > limit * limit {
            self * (limit / squared.sqrt())
        } else {
            self
        }
    }

    fn on_plane(self, normal: DVec3) -> DVec3 {
        self - normal * self.dot(normal)
    }

    fn nearly_zero(self, tolerance: f64) -> bool {
        self.abs().cmple(DVec3::splat(tolerance)).all()
    }

    fn times(self, factor: f32) -> DVec3 {
        self * f64::from(factor)
    }

    fn per(self, divisor: f32) -> DVec3 {
        self / f64::from(divisor)
    }
}

/// A vertical vector, `height` long.
pub(crate) fn up(height: f32) -> DVec3 {
    DVec3::new(0.0, 0.0, height.into())
}

/// The horizontal unit vector at `yaw` degrees from +X towards +Y.
///
/// It has the same bits on every platform, which the system's trigonometry does not promise.
pub fn heading(yaw: f32) -> DVec3 {
    let (sin, cos) = libm::sincos(f64::from(yaw).to_radians());
    DVec3::new(cos, sin, 0.0)
}

/// The yaw of a direction in degrees, from −180 to 180. The inverse of [`heading`].
pub fn yaw_of(direction: DVec3) -> f32 {
    libm::atan2(direction.y, direction.x).to_degrees() as f32
}

/// The angle between two directions in degrees, with the same bits on every platform.
pub fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}
