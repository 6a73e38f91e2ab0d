//! Physics volumes: water, and regions with their own friction or terminal velocity.

use std::cmp::Reverse;

use glam::{DAffine3, DVec3};
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::{Bounds, Instance, LevelError, Placed, Prepared};

/// One placement of a box or a convex shape as a region.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// An index into [`LevelSource::shapes`](super::LevelSource::shapes).
    pub shape: usize,
    /// From the shape's frame to the world.
    pub transform: DAffine3,
    /// Where volumes overlap, the highest applies, and of equals the first.
    pub priority: i32,
    /// What it is filled with.
    pub medium: Medium,
}

impl Volume {
    /// Fills shape number `shape` with `medium`.
    pub fn new(shape: usize, transform: DAffine3, medium: Medium) -> Self {
        Self { shape, transform, priority: 0, medium }
    }
}

/// What a character moves through. The default is the world's air.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Medium {
    /// Whether characters swim in it.
    pub is_water: bool,
    /// Replaces the setting of this name, in 1/s.
    pub fluid_friction: Option<f32>,
    /// Replaces the setting of this name, in cm/s.
    pub terminal_velocity: Option<f32>,
}

impl Medium {
    /// Water with the world's friction.
    pub const WATER: Self = Self { is_water: true, fluid_friction: None, terminal_velocity: None };
}

/// A volume in world space.
#[derive(Debug)]
pub(crate) struct Region {
    pub(crate) medium: Medium,
    /// Each is an outward normal, not of unit length, and a point of the face.
    faces: Vec<(DVec3, DVec3)>,
    bounds: Bounds,
}

impl Region {
    fn new(index: usize, volume: &Volume, shapes: &[Prepared]) -> Result<Self, LevelError> {
        let error = |problem: &str| LevelError::Volume { volume: index, problem: problem.into() };
        let Volume { shape, transform, medium, .. } = *volume;
        let Some(Prepared::Hull { surface, .. }) = shapes.get(shape) else {
            return Err(error("must be a box, or a convex shape that is not flat"));
        };
        let Ok(Some(placed)) = Placed::new(index, &Instance::new(shape, transform), shapes) else {
            return Err(error("is flattened, or lies beyond the world: check its transform"));
        };
        let is_usable = |value: Option<f32>| value.is_none_or(|it| (0.0..=1e5).contains(&it));
        if !(is_usable(medium.fluid_friction) && is_usable(medium.terminal_velocity)) {
            return Err(error("needs a friction and a terminal velocity between 0 and 100000"));
        }
        let faces = (surface.faces())
            .map(|face| placed.corners(face))
            .map(|[a, b, c]| ((b - a).cross(c - a), a))
            .collect();
        Ok(Self { medium, faces, bounds: placed.bounds })
    }

    fn contains(&self, point: DVec3) -> bool {
        self.faces.iter().all(|&(outward, corner)| outward.dot(point - corner) <= 0.0)
    }

    /// The share of the way from `outside` to `inside` at which the region begins.
    pub(crate) fn entry(&self, outside: DVec3, inside: DVec3) -> f64 {
        let crossings = self.faces.iter().filter_map(|&(outward, corner)| {
            let (before, after) = (outward.dot(outside - corner), outward.dot(inside - corner));
            (before > 0.0 && after <= 0.0).then(|| before / (before - after))
        });
        crossings.fold(0.0, f64::max)
    }
}

#[derive(Debug)]
pub(crate) struct Volumes {
    /// In order of precedence.
    regions: Vec<Region>,
    tree: Bvh,
}

/// Up to this many regions are quicker to try in turn than to find in the tree.
const FEW_REGIONS: usize = 16;

impl Volumes {
    pub(super) fn new(volumes: &[Volume], shapes: &[Prepared]) -> Result<Self, LevelError> {
        let mut ranked: Vec<_> = volumes.iter().enumerate().collect();
        ranked.sort_by_key(|(_, volume)| Reverse(volume.priority));
        let regions = (ranked.into_iter())
            .map(|(index, volume)| Region::new(index, volume, shapes))
            .collect::<Result<Vec<_>, _>>()?;
        let leaves: Vec<_> = regions.iter().map(|region| region.bounds.to_parry()).collect();
        Ok(Self { regions, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves) })
    }

    /// It is asked several times in every move, and nearly always finds no bounds that hold `point`.
    #[inline(always)]
    pub(crate) fn at(&self, point: DVec3) -> Option<&Region> {
        if self.regions.len() > FEW_REGIONS {
            return self.find_in_tree(point);
        }
        self.regions.iter().find(|it| it.bounds.holds(point) && it.contains(point))
    }

    #[inline(never)]
    fn find_in_tree(&self, point: DVec3) -> Option<&Region> {
        let place = Bounds { min: point, max: point }.to_parry();
        let near = self.tree.intersect_aabb(&place).map(|index| index as usize);
        let first = near.filter(|&index| self.regions[index].contains(point)).min()?;
        Some(&self.regions[first])
    }
}
