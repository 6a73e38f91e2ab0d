//! Boxes around shapes, to tell how large they are and which stand together.

use surefoot_sim::{DAffine3, DVec3, Shape};

/// Gives flat things a volume, as a share of a collider's longest side.
const PADDING: f64 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    low: DVec3,
    high: DVec3,
}

impl Extent {
    pub(super) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };
        let grown = |it: Self, point| Self { low: it.low.min(point), high: it.high.max(point) };
        points.into_iter().fold(empty, grown)
    }

    pub(super) fn of_mesh(shape: &Shape) -> Self {
        match shape {
            Shape::Mesh { vertices, .. } => Self::around(vertices.iter().copied()),
            _ => Self::around([DVec3::ZERO]),
        }
    }

    pub(super) fn corners(self, transform: DAffine3) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let side =
                |axis: usize| if corner >> axis & 1 == 0 { self.low } else { self.high }[axis];
            transform.transform_point3(DVec3::new(side(0), side(1), side(2)))
        })
    }

    pub(super) fn middle(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub(super) fn size(self) -> DVec3 {
        self.high - self.low
    }

    /// The share of the space in either that is in both, from 0 to 1.
    pub(super) fn overlap(self, other: Self) -> f64 {
        let padding = PADDING * self.size().max_element();
        let volume = |size: DVec3| (size + padding).max(DVec3::ZERO).element_product();
        let shared = volume(self.high.min(other.high) - self.low.max(other.low));
        shared / (volume(self.size()) + volume(other.size()) - shared)
    }
}
