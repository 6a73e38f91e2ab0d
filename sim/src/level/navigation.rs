//! The navigation mesh, which gives NavWalking its height.

use glam::DVec3;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::{Bounds, Instance, LevelError, Placed, Prepared};

/// How far outside an edge a point still counts as on a triangle, as a share of its area.
const SEAM: f64 = 1e-9;

#[derive(Debug)]
pub(crate) struct Navigation {
    /// In world space.
    triangles: Vec<[DVec3; 3]>,
    tree: Bvh,
}

impl Navigation {
    pub(super) fn new(instances: &[Instance], shapes: &[Prepared]) -> Result<Self, LevelError> {
        let (mut triangles, mut used) = (Vec::new(), vec![false; shapes.len()]);
        for (index, instance) in instances.iter().enumerate() {
            let error = LevelError::Navigation { instance: index };
            let (Some(Prepared::Mesh { surface, .. }), Ok(Some(placed))) =
                (shapes.get(instance.shape), Placed::new(index, instance, shapes))
            else {
                return Err(error);
            };
            // Each placement is copied into world space, so repeats could take any amount of memory.
            if std::mem::replace(&mut used[instance.shape], true) {
                return Err(error);
            }
            triangles.extend(surface.faces().map(|face| placed.corners(face)));
        }
        let leaves: Vec<_> = triangles.iter().map(|&it| Bounds::around(it).to_parry()).collect();
        Ok(Self { triangles, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves) })
    }

    /// The height of the mesh that is nearest above or below `feet`, within `reach` cm.
    pub(crate) fn height_at(&self, feet: DVec3, reach: f64) -> Option<f64> {
        let column = Bounds::around([feet]).grown(DVec3::Z * reach).to_parry();
        let distance = |height: f64| (height - feet.z).abs();
        (self.tree.intersect_aabb(&column))
            .filter_map(|index| height_over(self.triangles[index as usize], feet))
            .filter(|&height| distance(height) <= reach)
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)).then(a.total_cmp(&b)))
    }
}

fn height_over([a, b, c]: [DVec3; 3], point: DVec3) -> Option<f64> {
    let area = |p: DVec3, q: DVec3| (p - a).truncate().perp_dot((q - a).truncate());
    let whole = area(b, c);
    let (of_b, of_c) = (area(point, c) / whole, area(b, point) / whole);
    (of_b >= -SEAM && of_c >= -SEAM && of_b + of_c <= 1.0 + SEAM)
        .then_some(a.z + of_b * (b.z - a.z) + of_c * (c.z - a.z))
}
