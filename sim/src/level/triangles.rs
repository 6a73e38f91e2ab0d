//! Collision as triangles, to draw.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::{Body, Bounds, Level, Placed, Pose, Prepared, Rod, sorted_leaves};

/// How many facets a round shape has in a quarter turn.
pub(super) const ROUNDNESS: usize = 4;

impl Level {
    /// Visits the solid triangles whose bounds meet `region`, in world space and in the level's
    /// order. Bodies are left out, and round shapes are faceted.
    pub fn triangles_in(&self, region: Bounds, mut visit: impl FnMut([DVec3; 3])) {
        for (placed, shape) in self.instances_in(region, &mut Vec::new()) {
            if placed.obstacle.body.is_none() {
                placed.triangles_in(shape, region, &mut visit);
            }
        }
    }
}

impl Body {
    /// Its collision, in its own frame. Round shapes are faceted.
    pub fn triangles(&self, level: &Level) -> Vec<[DVec3; 3]> {
        let mut triangles = Vec::new();
        let at_origin = Self { pose: Pose::at(DVec3::ZERO), ..*self };
        at_origin.visit_parts(0.into(), level, |part, shape| {
            part.triangles_in(shape, Bounds::ALL, |corners| triangles.push(corners));
        });
        triangles
    }
}

impl Placed {
    /// Visits its triangles that have an area and whose bounds meet `region`, in world space.
    pub(super) fn triangles_in(
        &self,
        shape: &Prepared,
        region: Bounds,
        mut visit: impl FnMut([DVec3; 3]),
    ) {
        let offer = |corners| {
            if has_area(corners) && Bounds::around(corners).overlaps(&region) {
                visit(corners);
            }
        };
        let in_world = |local| self.corners(local);
        match *shape {
            Prepared::Mesh { ref surface, ref tree, .. } => {
                let mut near = Vec::new();
                sorted_leaves(tree, self.local_part(region), &mut near);
                near.iter().map(|&at| in_world(surface.corners(at as usize))).for_each(offer);
            }
            Prepared::Hull { ref surface, .. } => surface.faces().map(in_world).for_each(offer),
            Prepared::Heightfield(ref field) => {
                field.triangles_in(self.local_part(region)).map(in_world).for_each(offer);
            }
            Prepared::Sphere { radius } => self.sphere(radius).facets(ROUNDNESS).for_each(offer),
            Prepared::Capsule { radius, half_height } => {
                self.capsule(radius, half_height).facets(ROUNDNESS).for_each(offer);
            }
        }
    }

    /// Like `local_region`, for a region that may be endless.
    pub(super) fn local_part(&self, region: Bounds) -> Bounds {
        let Bounds { min, max } = self.bounds;
        self.local_region(Bounds { min: region.min.max(min), max: region.max.min(max) })
    }
}

impl Rod {
    /// At most 16 × `roundness`² triangles that face outward, with their corners on its surface.
    pub(super) fn facets(self, roundness: usize) -> impl Iterator<Item = [DVec3; 3]> {
        let axis = (self.ends[1] - self.ends[0]).normalize_or(DVec3::Z);
        let across = axis.any_orthonormal_vector();
        let (sides, step) = (4 * roundness, FRAC_PI_2 / roundness as f64);
        // Rings are counted from the first end's pole. Each end has an equator of its own.
        let corner = move |ring: usize, side: usize| {
            let (end, outward, from_pole) = if ring <= roundness {
                (self.ends[0], -axis, ring)
            } else {
                (self.ends[1], axis, 2 * roundness + 1 - ring)
            };
            let [width, height] =
                [from_pole, roundness - from_pole].map(|steps| libm::sin(step * steps as f64));
            let (sine, cosine) = libm::sincos(step * (side % sides) as f64);
            let spoke = across * cosine + axis.cross(across) * sine;
            end + (spoke * width + outward * height) * self.radius
        };
        (0..=2 * roundness)
            .flat_map(move |ring| (0..sides).map(move |side| (ring, side)))
            .flat_map(move |(ring, side)| {
                let (near, far) = (corner(ring, side), corner(ring + 1, side + 1));
                [[near, corner(ring, side + 1), far], [near, far, corner(ring + 1, side)]]
            })
            .filter(|&corners| has_area(corners))
    }
}

fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    (b - a).cross(c - a) != DVec3::ZERO
}
