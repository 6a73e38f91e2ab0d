//! A level's static collision: shared shapes, their instances, and the trees that find them.

mod bounds;
mod error;
mod placed;
mod prepared;
mod source;

use glam::DVec3;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

pub use self::bounds::Bounds;
pub use self::error::LevelError;
pub(crate) use self::placed::{Placed, Rod};
pub(crate) use self::prepared::{Prepared, Surface};
pub use self::source::{Instance, LevelSource, Shape};

/// The greatest coordinate of any place, in cm: 100,000 km, beyond the largest Unreal world.
pub const WORLD_LIMIT: f64 = 1e10;

/// Whether `point` is finite and within [`WORLD_LIMIT`] on every axis.
pub fn is_in_world(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(WORLD_LIMIT)).all()
}

/// A level, ready for queries. It never changes, so matches share it.
#[derive(Debug)]
pub struct Level {
    shapes: Vec<Prepared>,
    placed: Vec<Placed>,
    tree: Bvh,
    bounds: Bounds,
    triangle_count: u64,
}

impl Level {
    /// Checks and indexes a level.
    pub fn new(source: &LevelSource) -> Result<Self, LevelError> {
        let shapes = (source.shapes.iter().enumerate())
            .map(|(shape, data)| {
                Prepared::new(data).map_err(|problem| LevelError::Shape { shape, problem })
            })
            .collect::<Result<Vec<_>, _>>()?;

        let mut placed = Vec::with_capacity(source.instances.len());
        let mut triangle_count = 0;
        for (index, instance) in source.instances.iter().enumerate() {
            placed.extend(Placed::new(index, instance, &shapes)?);
            if let Shape::Mesh { triangles, .. } = &source.shapes[instance.shape] {
                triangle_count += triangles.len() as u64;
            }
        }
        let bounds = placed.iter().map(|one| one.bounds).reduce(Bounds::merged);
        let bounds = bounds.ok_or(LevelError::Empty)?;
        let leaves: Vec<_> = placed.iter().map(|one| one.bounds.to_parry()).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves);
        Ok(Self { shapes, placed, tree, bounds, triangle_count })
    }

    /// The smallest box around everything in the level.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Mesh triangles as read, with instances applied and degenerate ones included.
    pub fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    /// How many shapes are placed in the level, not counting meshes with no triangles.
    pub fn instance_count(&self) -> usize {
        self.placed.len()
    }

    /// The instances whose bounds meet `region`, in the level's order.
    pub(crate) fn instances_in<'a>(
        &'a self,
        region: Bounds,
        scratch: &'a mut Vec<u32>,
    ) -> impl Iterator<Item = (&'a Placed, &'a Prepared)> {
        sorted_leaves(&self.tree, region, scratch);
        scratch.iter().map(|&index| {
            let placed = &self.placed[index as usize];
            (placed, &self.shapes[placed.shape])
        })
    }
}

/// Lists the leaves that meet `region`. They are sorted so that ties between hits never depend on
/// the shape of the tree.
pub(crate) fn sorted_leaves(tree: &Bvh, region: Bounds, leaves: &mut Vec<u32>) {
    leaves.clear();
    leaves.extend(tree.intersect_aabb(&region.to_parry()));
    leaves.sort_unstable();
}
