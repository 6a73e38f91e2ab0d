//! Exact queries of an upright capsule against a level.
//!
//! A capsule is a vertical segment, its *axis*, grown by a radius. Sweeping it against a triangle is
//! then casting a ray against the triangle grown by that axis and radius, whose faces, cylinders and
//! spheres all have closed forms.

mod cache;
mod closest;
mod edge;
mod facet;
mod flat_base;
mod hull;
mod impact_face;
mod queries;
mod sweep;
mod view;
mod zone;

use glam::DVec3;

pub use self::queries::Surroundings;
pub(crate) use self::sweep::Overlaps;
pub(crate) use self::view::Frame;
pub(crate) use self::zone::{Boxes, Zone};
use crate::level::{Bounds, Obstacle};
use crate::math::EPSILON;

/// Shapes closer than this touch, and must overlap by more to penetrate, in cm. It is far above
/// the rounding of a coordinate, and far below any gap that movement leaves.
const TOUCH: f64 = 1e-6;

/// An upright capsule, in cm.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capsule {
    /// Its centre.
    pub centre: DVec3,
    /// Its radius.
    pub radius: f32,
    /// Half its height, caps included.
    pub half_height: f32,
}

impl Capsule {
    /// The same capsule somewhere else.
    #[must_use]
    pub fn at(self, centre: DVec3) -> Self {
        Self { centre, ..self }
    }

    /// The same capsule, `margin` cm larger all round.
    #[must_use]
    pub fn inflated(self, margin: f32) -> Self {
        Self { radius: self.radius + margin, half_height: self.half_height + margin, ..self }
    }

    /// The height of its lowest point.
    pub fn feet(&self) -> f64 {
        self.centre.z - f64::from(self.half_height)
    }

    /// Distance from its centre to the centre of either cap.
    pub fn half_axis(&self) -> f64 {
        (f64::from(self.half_height) - f64::from(self.radius)).max(0.0)
    }
}

/// A [`Capsule`] in the precision and terms of the kernels.
#[derive(Debug, Clone, Copy)]
struct Probe {
    centre: DVec3,
    half_axis: f64,
    radius: f64,
}

impl Probe {
    fn point(centre: DVec3) -> Self {
        Self { centre, half_axis: 0.0, radius: 0.0 }
    }

    /// The box that its axis stays in.
    #[inline(always)]
    fn axis_bounds_along(&self, travel: DVec3) -> Bounds {
        let end = self.centre + travel;
        Bounds { min: self.centre.min(end), max: self.centre.max(end) }.grown(DVec3::new(
            0.0,
            0.0,
            self.half_axis,
        ))
    }

    /// How far the axis extends from the centre along `direction`, in that vector's lengths.
    fn axis_extent(&self, direction: DVec3) -> f64 {
        self.half_axis * direction.z.abs()
    }
}

impl From<Capsule> for Probe {
    fn from(capsule: Capsule) -> Self {
        Self {
            centre: capsule.centre,
            half_axis: capsule.half_axis(),
            radius: capsule.radius.into(),
        }
    }
}

/// The first touch of a moving probe.
#[derive(Debug, Clone, Copy)]
struct Touch {
    fraction: f64,
    point: DVec3,
    normal: DVec3,
}

/// What a sweep or a ray ran into.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The share of the way that was free, from 0 to 1.
    pub fraction: f32,
    /// The capsule's centre at contact, in cm.
    pub location: DVec3,
    /// The point of the obstacle that was touched, in cm. Of a line of contact, the lowest.
    pub impact_point: DVec3,
    /// From the contact towards the capsule's axis. Sliding and depenetration use it.
    pub normal: DVec3,
    /// The normal of the obstacle's face. Walkability and ramps use it.
    ///
    /// At an edge it is that of the face most opposed to the sweep, so one ledge is a wall from the
    /// side and a floor from above.
    pub impact_normal: DVec3,
    /// If the capsule began inside the obstacle, by how much, in cm. Both normals then point out.
    pub penetration: Option<f32>,
    /// What was hit.
    pub obstacle: Obstacle,
    /// Whether the sweep went straight down, so that it can stand in for a floor probe.
    pub(crate) downward: bool,
}

impl Hit {
    /// Whether the sweep began inside the obstacle.
    pub fn started_inside(&self) -> bool {
        self.penetration.is_some()
    }

    fn new(
        start: DVec3,
        travel: DVec3,
        touch: Touch,
        impact_normal: DVec3,
        obstacle: Obstacle,
    ) -> Self {
        Self {
            obstacle,
            fraction: touch.fraction as f32,
            location: start + travel * touch.fraction,
            impact_point: touch.point,
            normal: touch.normal,
            impact_normal,
            penetration: None,
            downward: travel.z < 0.0 && travel.truncate().length_squared() <= EPSILON,
        }
    }

    fn inside(start: DVec3, overlap: Contact, obstacle: Obstacle) -> Self {
        let touch = Touch { fraction: 0.0, point: overlap.point, normal: overlap.normal };
        let hit = Self::new(start, DVec3::ZERO, touch, overlap.normal, obstacle);
        Self { penetration: Some(-overlap.gap as f32), ..hit }
    }
}

/// Where a capsule at rest comes closest to one face of the level.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The closest point of the face, in cm.
    pub point: DVec3,
    /// From that point towards the capsule's axis.
    pub normal: DVec3,
    /// The face's own normal, on the capsule's side.
    pub face_normal: DVec3,
    /// Distance from the capsule's surface, in cm. Negative if they overlap.
    pub gap: f64,
}
