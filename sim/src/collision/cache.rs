//! The geometry near one player, in world space and ready for the kernels.

use std::ops::Range;

use glam::DVec3;

use super::facet::Facet;
use crate::level::{Bounds, Level, Placed, Prepared, Rod, Surface, sorted_leaves};

/// Facets whose bounds are tested together.
const LANES: usize = 8;

/// Room around the query that causes a refill, in cm. More makes refills rarer and queries slower.
const MARGIN: DVec3 = DVec3::new(120.0, 120.0, 70.0);

/// Facets that a cache keeps room for. One huge query must not hold its memory for the match.
const KEPT_CAPACITY: usize = 1024;

/// Everything that meets `region`, in the level's order. No query's result depends on what else
/// the region holds, so a cache can be dropped or refilled at any time without changing a bit.
#[derive(Debug, Clone)]
pub(super) struct Cache {
    region: Bounds,
    bodies: Vec<Body>,
    facets: Vec<Facet>,
    /// The bounds of `facets`, a block for every [`LANES`] of them.
    blocks: Vec<Block>,
    instance_scratch: Vec<u32>,
    triangle_scratch: Vec<u32>,
}

/// The cached part of one instance.
#[derive(Debug, Clone)]
pub(super) struct Body {
    pub(super) kind: BodyKind,
    pub(super) bounds: Bounds,
    /// Starts on a block. A hull has all of its facets here.
    facets: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum BodyKind {
    Mesh { double_sided: bool },
    Hull { is_box: bool },
    Rod(Rod),
}

/// Bounds by axis and then by facet, so that the compiler tests all lanes at once.
#[derive(Debug, Clone, Copy)]
struct Block {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
}

impl Block {
    const EMPTY: Self =
        Self { min: [[f32::INFINITY; LANES]; 3], max: [[f32::NEG_INFINITY; LANES]; 3] };

    /// A bit for each facet whose bounds meet the box.
    fn meeting(&self, min: [f32; 3], max: [f32; 3]) -> u32 {
        let mut bits = [0; LANES];
        for (lane, bit) in bits.iter_mut().enumerate() {
            let meets_on = |axis: usize| {
                (self.min[axis][lane] <= max[axis]) & (min[axis] <= self.max[axis][lane])
            };
            *bit = if meets_on(0) & meets_on(1) & meets_on(2) { 1 << lane } else { 0 };
        }
        bits.iter().fold(0, |all, bit| all | bit)
    }
}

/// Rounding to nearest keeps order, so boxes that meet in f64 still meet in f32.
fn single_precision(bounds: &Bounds) -> ([f32; 3], [f32; 3]) {
    (bounds.min.as_vec3().to_array(), bounds.max.as_vec3().to_array())
}

impl Cache {
    pub(super) fn new() -> Self {
        Self {
            region: Bounds::EMPTY,
            bodies: Vec::new(),
            facets: Vec::new(),
            blocks: Vec::new(),
            instance_scratch: Vec::new(),
            triangle_scratch: Vec::new(),
        }
    }

    /// Makes sure that everything within `needed` is cached.
    pub(super) fn cover(&mut self, level: &Level, needed: &Bounds) {
        if !self.region.contains(needed) {
            self.refill(level, needed.grown(MARGIN));
        }
    }

    pub(super) fn bodies_in<'a>(&'a self, bounds: &'a Bounds) -> impl Iterator<Item = &'a Body> {
        self.bodies.iter().filter(|body| body.bounds.overlaps(bounds))
    }

    pub(super) fn facets_of(&self, body: &Body) -> &[Facet] {
        &self.facets[body.facets.clone()]
    }

    /// Visits the body's facets whose bounds meet `bounds`, in order.
    pub(super) fn visit_facets<'a>(
        &'a self,
        body: &Body,
        bounds: &Bounds,
        mut visit: impl FnMut(&'a Facet),
    ) {
        let (min, max) = single_precision(bounds);
        let blocks = &self.blocks[body.facets.start / LANES..];
        for (block, facets) in blocks.iter().zip(self.facets_of(body).chunks(LANES)) {
            let mut lanes = block.meeting(min, max);
            while lanes != 0 {
                visit(&facets[lanes.trailing_zeros() as usize]);
                lanes &= lanes - 1;
            }
        }
    }

    #[cold]
    fn refill(&mut self, level: &Level, region: Bounds) {
        self.region = region;
        self.bodies.clear();
        self.facets.clear();
        self.blocks.clear();
        let mut instances = std::mem::take(&mut self.instance_scratch);
        for (placed, shape) in level.instances_in(region, &mut instances) {
            self.add_body(placed, shape);
        }
        self.instance_scratch = instances;
        if self.facets.len() < KEPT_CAPACITY / 2 {
            self.facets.shrink_to(KEPT_CAPACITY);
            self.blocks.shrink_to(KEPT_CAPACITY / LANES);
            self.triangle_scratch.shrink_to(KEPT_CAPACITY);
        }
    }

    fn add_body(&mut self, placed: &Placed, shape: &Prepared) {
        self.facets.resize(self.blocks.len() * LANES, Facet::PADDING);
        let start = self.facets.len();
        let kind = match *shape {
            Prepared::Mesh { ref surface, ref tree, double_sided } => {
                let mut triangles = std::mem::take(&mut self.triangle_scratch);
                sorted_leaves(tree, placed.local_region(self.region), &mut triangles);
                self.add_facets(placed, surface, triangles.iter().map(|&index| index as usize));
                self.triangle_scratch = triangles;
                BodyKind::Mesh { double_sided }
            }
            Prepared::Hull { ref surface, is_box } => {
                self.add_facets(placed, surface, 0..surface.triangles.len());
                BodyKind::Hull { is_box }
            }
            Prepared::Sphere { radius } => BodyKind::Rod(placed.sphere(radius)),
            Prepared::Capsule { radius, half_height } => {
                BodyKind::Rod(placed.capsule(radius, half_height))
            }
        };
        self.bodies.push(Body { kind, bounds: placed.bounds, facets: start..self.facets.len() });
    }

    fn add_facets(
        &mut self,
        placed: &Placed,
        surface: &Surface,
        which: impl Iterator<Item = usize>,
    ) {
        let mirrored = placed.is_mirrored();
        for triangle in which {
            let [a, b, c] =
                surface.corners(triangle).map(|at| placed.transform.transform_point3(at));
            let Some(facet) = Facet::new(if mirrored { [a, c, b] } else { [a, b, c] }) else {
                continue;
            };
            let (index, lane) = (self.facets.len() / LANES, self.facets.len() % LANES);
            if lane == 0 {
                self.blocks.push(Block::EMPTY);
            }
            let (min, max) =
                single_precision(&Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
            for axis in 0..3 {
                self.blocks[index].min[axis][lane] = min[axis];
                self.blocks[index].max[axis][lane] = max[axis];
            }
            self.facets.push(facet);
        }
    }
}
