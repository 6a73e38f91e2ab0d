//! Axis-aligned boxes.

use glam::{DAffine3, DVec3};
use parry3d_f64::bounding_volume::Aabb;

/// An axis-aligned box, in cm.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// Holds nothing, and is held by nothing.
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Holds everything.
    pub(crate) const ALL: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    pub(crate) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| all.merged(Self { min: point, max: point }))
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn grown(self, margin: DVec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline(always)]
    pub(crate) fn holds(&self, point: DVec3) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// The smallest axis-aligned box around this one once it is transformed.
    pub(crate) fn transformed(self, transform: &DAffine3) -> Self {
        let centre = transform.transform_point3((self.min + self.max) / 2.0);
        let half_extent = transform.matrix3.abs() * ((self.max - self.min) / 2.0);
        Self { min: centre - half_extent, max: centre + half_extent }
    }

    pub(crate) fn to_parry(self) -> Aabb {
        Aabb::new(self.min, self.max)
    }

    /// How far `point` is outside the box, in cm.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length()
    }

    /// Whether `point` is above, below or inside the box.
    pub fn covers(&self, point: DVec3) -> bool {
        let point = point.truncate();
        (self.min.truncate().cmple(point) & point.cmple(self.max.truncate())).all()
    }
}
