//! The solid that a modelling tool's mesh of a hull, a sphere or a capsule stands for.

use surefoot_sim::{DAffine3, DQuat, DVec2, DVec3, Shape};

/// A hull that is thinner than this share of its length has no inside.
const FLAT: f64 = 1e-6;
/// How far a capsule's vertices may stick out of it, as a share of its radius.
const BULGE: f64 = 0.05;
/// A vertex that is this share of the radius short of the poles is as far out as they are.
const LEVEL_WITH_POLES: f64 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Hull,
    Sphere,
    Capsule,
}

impl Kind {
    /// The solid, and where it is in the mesh's frame. A mesh that is flat stays as it is, and one
    /// that is no capsule, such as a cylinder, becomes its hull.
    pub(super) fn fit(self, mesh: &Shape) -> (Shape, DAffine3) {
        let Shape::Mesh { vertices, .. } = mesh else { return (mesh.clone(), DAffine3::IDENTITY) };
        let furthest = |distance: &dyn Fn(DVec3) -> f64| {
            let all = vertices.iter().map(|&point| (point, distance(point)));
            all.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
        };
        let low = vertices.iter().copied().fold(DVec3::INFINITY, DVec3::min);
        let middle = low.midpoint(vertices.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max));
        let (tip, reach) = furthest(&|point| point.distance(middle));
        let (other_tip, length) = furthest(&|point| point.distance(tip));
        let axis = (tip - other_tip).normalize_or(DVec3::Z);
        let (side, girth) = furthest(&|point| (point - tip).cross(axis).length());
        let normal = (side - tip).cross(axis).normalize_or_zero();
        let (_, thickness) = furthest(&|point| (point - tip).dot(normal).abs());
        let radius = girth.min(length / 2.0);

        match self {
            _ if thickness <= FLAT * length => (mesh.clone(), DAffine3::IDENTITY),
            Self::Sphere => (Shape::Sphere { radius: reach }, DAffine3::from_translation(middle)),
            Self::Capsule if are_poles([tip, other_tip], radius, vertices) => {
                let (turn, centre) =
                    (DQuat::from_rotation_arc(DVec3::Z, axis), tip.midpoint(other_tip));
                let shape = Shape::Capsule { radius, half_height: length / 2.0 };
                (shape, DAffine3::from_rotation_translation(turn, centre))
            }
            Self::Hull | Self::Capsule => {
                (Shape::Convex { vertices: vertices.clone() }, DAffine3::IDENTITY)
            }
        }
    }
}

/// Whether the furthest two vertices are a capsule's poles. A cylinder's lie across it, on its rims.
fn are_poles([top, bottom]: [DVec3; 2], radius: f64, vertices: &[DVec3]) -> bool {
    let (centre, axis) = (top.midpoint(bottom), (top - bottom).normalize());
    let half_height = top.distance(centre);
    vertices.iter().map(|&point| point - centre).all(|point| {
        let (along, across) = (point.dot(axis).abs(), point.cross(axis).length());
        let into_cap = (along - (half_height - radius)).max(0.0);
        let is_within = DVec2::new(into_cap, across).length() <= radius * (1.0 + BULGE);
        let is_on_rim =
            across > radius / 2.0 && point.length() > half_height - LEVEL_WITH_POLES * radius;
        is_within && !is_on_rim
    })
}
