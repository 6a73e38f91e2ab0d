//! The same level in parry's own shapes, which share no query code with the simulation.

use parry3d_f64::math::Pose;
use parry3d_f64::query::{self, ShapeCastHit, ShapeCastOptions};
use parry3d_f64::shape::SharedShape;
use surefoot_sim::{Capsule, DVec3, LevelSource, Shape};

pub(crate) struct Oracle(Vec<SharedShape>);

fn to_parry(capsule: Capsule) -> (Pose, parry3d_f64::shape::Capsule) {
    let shape = parry3d_f64::shape::Capsule::new_z(capsule.half_axis(), capsule.radius.into());
    (Pose::from_translation(capsule.centre), shape)
}

impl Oracle {
    /// Round shapes must be placed without scale.
    pub(crate) fn of(source: &LevelSource) -> Self {
        let shapes = source.instances.iter().map(|instance| {
            let place = |point| instance.transform.transform_point3(point);
            let place_all =
                |points: &[DVec3]| points.iter().copied().map(place).collect::<Vec<_>>();
            let hull = |points: &[DVec3]| SharedShape::convex_hull(&place_all(points)).unwrap();
            let rod = |half: f64, radius| {
                SharedShape::capsule(place(-DVec3::Z * half), place(DVec3::Z * half), radius)
            };
            match surefoot_samples::without_heightfield(&source.shapes[instance.shape]) {
                Shape::Box { half_extent } => {
                    hull(&parry3d_f64::shape::Cuboid::new(half_extent).local_aabb().vertices())
                }
                Shape::Convex { ref vertices } => hull(vertices),
                Shape::Sphere { radius } => rod(0.0, radius),
                Shape::Capsule { radius, half_height } => rod(half_height - radius, radius),
                Shape::Mesh { ref vertices, ref triangles, .. } => {
                    let vertices = place_all(vertices);
                    // Parry's queries are unreliable on triangles with no area.
                    let has_area = |triangle: &&[u32; 3]| {
                        let [a, b, c] = triangle.map(|index| vertices[index as usize]);
                        (b - a).cross(c - a).length() > 1e-3
                    };
                    let triangles = triangles.iter().filter(has_area).copied().collect();
                    SharedShape::trimesh(vertices, triangles).unwrap()
                }
                _ => panic!("a shape that the oracle does not know"),
            }
        });
        Self(shapes.collect())
    }

    /// Distance from the capsule to the level, up to `range`. Negative if they overlap.
    pub(crate) fn gap(&self, capsule: Capsule, range: f64) -> f64 {
        let (pose, capsule) = to_parry(capsule);
        let contacts = self.0.iter().filter_map(|shape| {
            query::contact(&Pose::IDENTITY, &**shape, &pose, &capsule, range).unwrap()
        });
        contacts.map(|contact| contact.dist).fold(range, f64::min)
    }

    pub(crate) fn sweep(&self, capsule: Capsule, travel: DVec3) -> Option<ShapeCastHit> {
        let (pose, capsule) = to_parry(capsule);
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hits = self.0.iter().filter_map(|shape| {
            query::cast_shapes(
                &Pose::IDENTITY,
                DVec3::ZERO,
                &**shape,
                &pose,
                travel,
                &capsule,
                options,
            )
            .unwrap()
        });
        hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))
    }
}
