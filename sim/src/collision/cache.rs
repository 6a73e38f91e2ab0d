//! The geometry near one player, in world space and ready for the kernels.

use std::ops::Range;

use glam::DVec3;

use super::Probe;
use super::facet::Facet;
use super::view::{Frame, View};
use crate::level::{BodyRole, Bounds, Obstacle, Placed, Prepared, Rod, sorted_leaves};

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
    frame: Frame,
    /// How many solids, facets and blocks are the level's. Those of the match follow them.
    fixed: (usize, usize, usize),
    /// Whether the match's bodies may have changed.
    pub(super) is_stale: bool,
    solids: Vec<Solid>,
    facets: Vec<Facet>,
    /// The bounds of `facets`, a block for every [`LANES`] of them.
    blocks: Vec<Block>,
    instance_scratch: Vec<u32>,
    triangle_scratch: Vec<u32>,
}

/// The cached part of one instance.
#[derive(Debug, Clone)]
pub(super) struct Solid {
    pub(super) kind: SolidKind,
    pub(super) bounds: Bounds,
    pub(super) obstacle: Obstacle,
    hidden: bool,
    /// Starts on a block. A hull has all of its facets here.
    facets: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum SolidKind {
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

    /// A bit for each facet whose bounds are within the zone.
    fn meeting(&self, zone: &Zone) -> u32 {
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let mut squared = [0.0; LANES];
        for axis in 0..3 {
            for (lane, squared) in squared.iter_mut().enumerate() {
                let gap = larger(
                    self.min[axis][lane] - zone.max[axis],
                    zone.min[axis] - self.max[axis][lane],
                );
                *squared += larger(gap, 0.0) * larger(gap, 0.0);
            }
        }
        let bits: [u32; LANES] =
            std::array::from_fn(
                |lane| if squared[lane] <= zone.squared_radius { 1 << lane } else { 0 },
            );
        bits.iter().fold(0, |all, bit| all | bit)
    }
}

/// All that is within a radius of a box. It holds a swept capsule far more tightly than a box does.
#[derive(Debug, Clone, Copy)]
pub(super) struct Zone {
    min: [f32; 3],
    max: [f32; 3],
    squared_radius: f32,
}

impl Zone {
    pub(super) fn along(probe: &Probe, travel: DVec3) -> Self {
        Self::around(&Probe { radius: 0.0, ..*probe }.bounds_along(travel), probe.radius)
    }

    pub(super) fn around(core: &Bounds, radius: f64) -> Self {
        let (min, max) = single_precision(core);
        let rounding = 4.0
            * f64::from(f32::EPSILON)
            * (core.min.abs().max(core.max.abs()).max_element() + radius);
        Self { min, max, squared_radius: (radius + rounding).powi(2) as f32 }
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
            frame: Frame::default(),
            fixed: (0, 0, 0),
            is_stale: false,
            solids: Vec::new(),
            facets: Vec::new(),
            blocks: Vec::new(),
            instance_scratch: Vec::new(),
            triangle_scratch: Vec::new(),
        }
    }

    /// Makes sure that everything within `needed` is cached.
    pub(super) fn cover(&mut self, view: &View, needed: &Bounds) {
        if !self.region.contains(needed) || self.frame != view.frame {
            self.refill(view, needed.grown(MARGIN));
        }
        if self.is_stale {
            self.restage(view);
        }
    }

    pub(super) fn solids_in<'a>(&'a self, bounds: &'a Bounds) -> impl Iterator<Item = &'a Solid> {
        self.solids.iter().filter(|solid| solid.bounds.overlaps(bounds) && !solid.hidden)
    }

    pub(super) fn facets_of(&self, solid: &Solid) -> &[Facet] {
        &self.facets[solid.facets.clone()]
    }

    /// Visits the solid's facets whose bounds meet `zone`, in order.
    pub(super) fn visit_facets<'a>(
        &'a self,
        solid: &Solid,
        zone: &Zone,
        mut visit: impl FnMut(&'a Facet),
    ) {
        let blocks = &self.blocks[solid.facets.start / LANES..];
        for (block, facets) in blocks.iter().zip(self.facets_of(solid).chunks(LANES)) {
            let mut lanes = block.meeting(zone);
            while lanes != 0 {
                visit(&facets[lanes.trailing_zeros() as usize]);
                lanes &= lanes - 1;
            }
        }
    }

    #[cold]
    fn refill(&mut self, view: &View, region: Bounds) {
        (self.region, self.frame, self.is_stale) = (region, view.frame, true);
        self.solids.clear();
        self.facets.clear();
        self.blocks.clear();
        let mut instances = std::mem::take(&mut self.instance_scratch);
        for (placed, shape) in
            view.level.instances_in(self.frame.world_bounds(region), &mut instances)
        {
            self.add_solid(placed, shape);
        }
        self.instance_scratch = instances;
        self.fixed = (self.solids.len(), self.facets.len(), self.blocks.len());
        if self.facets.len() < KEPT_CAPACITY / 2 {
            self.facets.shrink_to(KEPT_CAPACITY);
            self.blocks.shrink_to(KEPT_CAPACITY / LANES);
            self.triangle_scratch.shrink_to(KEPT_CAPACITY);
        }
    }

    /// Replaces the match's bodies, and hides the level's that they stand in for.
    fn restage(&mut self, view: &View) {
        self.is_stale = false;
        self.solids.truncate(self.fixed.0);
        self.facets.truncate(self.fixed.1);
        self.blocks.truncate(self.fixed.2);
        self.solids.iter_mut().for_each(|solid| solid.hidden = view.hides(&solid.obstacle));
        let Some(bodies) = &view.bodies else { return };
        for (id, body) in bodies.meeting(self.frame.world_bounds(self.region)) {
            if !view.passes_through(id, body.role == BodyRole::Pawn) {
                body.visit_parts(id, &view.level, |part, shape| self.add_solid(part, shape));
            }
        }
    }

    fn add_solid(&mut self, placed: &Placed, shape: &Prepared) {
        let placed = &self.frame.transform().map_or(*placed, |turn| placed.moved(&turn));
        self.facets.resize(self.blocks.len() * LANES, Facet::PADDING);
        let start = self.facets.len();
        let kind = match *shape {
            Prepared::Mesh { ref surface, ref tree, double_sided } => {
                let mut triangles = std::mem::take(&mut self.triangle_scratch);
                sorted_leaves(tree, placed.local_region(self.region), &mut triangles);
                self.add_facets(placed, triangles.iter().map(|&at| surface.corners(at as usize)));
                self.triangle_scratch = triangles;
                SolidKind::Mesh { double_sided }
            }
            Prepared::Heightfield(ref field) => {
                self.add_facets(placed, field.triangles_in(placed.local_region(self.region)));
                SolidKind::Mesh { double_sided: false }
            }
            Prepared::Hull { ref surface, is_box } => {
                self.add_facets(placed, (0..surface.triangles.len()).map(|at| surface.corners(at)));
                SolidKind::Hull { is_box }
            }
            Prepared::Sphere { radius } => SolidKind::Rod(placed.sphere(radius)),
            Prepared::Capsule { radius, half_height } => {
                SolidKind::Rod(placed.capsule(radius, half_height))
            }
        };
        let Placed { bounds, obstacle, .. } = *placed;
        let facets = start..self.facets.len();
        self.solids.push(Solid { kind, bounds, obstacle, hidden: false, facets });
    }

    fn add_facets(&mut self, placed: &Placed, triangles: impl Iterator<Item = [DVec3; 3]>) {
        for facet in triangles.filter_map(|local| Facet::new(placed.corners(local))) {
            let [a, b, c] = facet.corners;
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
