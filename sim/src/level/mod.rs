//! A level: shared shapes, their instances and the trees that find them, and what a match changes.

mod bodies;
mod bounds;
mod error;
mod excerpt;
mod heightfield;
mod navigation;
mod placed;
mod pose;
mod prepared;
mod simplify;
mod sketch;
mod source;
mod surface_rules;
mod triangles;
mod volumes;

use std::collections::BTreeMap;

use glam::DVec3;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};

pub use self::bodies::{Bodies, Body, BodyRole, BodyShape, TooManyBodies};
pub use self::bounds::Bounds;
pub use self::error::LevelError;
use self::navigation::Navigation;
pub(crate) use self::placed::{Placed, Rod};
pub use self::pose::{BodyId, Pose};
pub(crate) use self::prepared::Prepared;
pub use self::simplify::simplify;
pub use self::sketch::Sketch;
pub use self::source::{Instance, LevelSource, Shape};
pub use self::surface_rules::{Obstacle, SlopeOverride, SurfaceRules};
use self::volumes::Volumes;
pub use self::volumes::{Medium, Volume};

/// The greatest coordinate of any place, in cm: 100,000 km, beyond the largest Unreal world.
pub const WORLD_LIMIT: f64 = 1e10;

/// Whether `point` is finite and within [`WORLD_LIMIT`] on every axis.
#[inline]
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
    /// Each body's rest pose, and the positions of its parts in `placed`.
    bodies: BTreeMap<BodyId, (Pose, Vec<usize>)>,
    pub(crate) volumes: Volumes,
    pub(crate) navigation: Navigation,
}

impl Level {
    /// Checks and indexes a level.
    pub fn new(source: &LevelSource) -> Result<Self, LevelError> {
        let shapes = source.prepared_shapes()?;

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
        let leaves = placed.iter().map(|one| one.bounds.to_parry());
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate());
        let bodies = group_bodies(&placed, &source.rest_poses)?;
        let volumes = Volumes::new(&source.volumes, &shapes)?;
        let navigation = Navigation::new(&source.navigation, &shapes)?;
        Ok(Self { shapes, placed, tree, bounds, triangle_count, bodies, volumes, navigation })
    }

    /// The level's own bodies, in order.
    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.keys().copied()
    }

    /// One of the level's own bodies, at rest.
    pub fn body(&self, id: BodyId) -> Option<Body> {
        self.bodies.get(&id).map(|&(rest, _)| Body::new(BodyShape::Like(id), rest))
    }

    /// What fills the level at `point`.
    #[inline]
    pub fn medium_at(&self, point: DVec3) -> Medium {
        self.volumes.at(point).map_or_else(Medium::default, |region| region.medium)
    }

    fn parts_of(&self, id: BodyId) -> Option<(Pose, impl Iterator<Item = (&Placed, &Prepared)>)> {
        let (rest, parts) = self.bodies.get(&id)?;
        Some((*rest, parts.iter().map(|&index| self.instance(index))))
    }

    fn instance(&self, index: usize) -> (&Placed, &Prepared) {
        let placed = &self.placed[index];
        (placed, &self.shapes[placed.shape])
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
        scratch.iter().map(|&index| self.instance(index as usize))
    }
}

fn group_bodies(
    placed: &[Placed],
    rest_poses: &BTreeMap<BodyId, Pose>,
) -> Result<BTreeMap<BodyId, (Pose, Vec<usize>)>, LevelError> {
    let mut bodies = BTreeMap::new();
    for (index, part) in placed.iter().enumerate() {
        let Some(id) = part.obstacle.body else { continue };
        let rest = rest_poses.get(&id).copied().unwrap_or(Pose::at(part.transform.translation));
        if !(is_in_world(rest.location) && rest.rotation.is_normalized()) {
            return Err(LevelError::RestPose { component: id.component });
        }
        bodies.entry(id).or_insert((rest, Vec::new())).1.push(index);
    }
    Ok(bodies)
}

/// Lists the leaves that meet `region`. They are sorted so that ties between hits never depend on
/// the shape of the tree.
pub(crate) fn sorted_leaves(tree: &Bvh, region: Bounds, leaves: &mut Vec<u32>) {
    leaves.clear();
    tree.traverse(|node| {
        if !region.overlaps(&Bounds { min: node.mins(), max: node.maxs() }) {
            return TraversalAction::Prune;
        }
        if let Some(leaf) = node.leaf_data() {
            leaves.push(leaf);
        }
        TraversalAction::Continue
    });
    leaves.sort_unstable();
}
