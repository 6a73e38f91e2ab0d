//! The geometry near one player, in world space and ready for the kernels.

use std::ops::Range;

use glam::DVec3;

use super::facet::Facet;
use super::impact_face::SEARCH_DISTANCE;
use super::view::{Frame, View};
use super::zone::{Boxes, LANES, Zone};
use super::{Contact, Probe, hull};
use crate::level::{BodyRole, Bounds, Obstacle, Placed, Prepared, Rod, sorted_leaves};

/// Room around the query that causes a refill, in cm. More makes refills rarer and queries slower.
const MARGIN: DVec3 = DVec3::new(120.0, 120.0, 70.0);

/// Facets that a cache keeps room for. One huge query must not hold its memory for the match.
const KEPT_CAPACITY: usize = 4096;

/// Everything that meets `region`, in the level's order. No query's result depends on what else
/// the region holds, so a cache can be dropped or refilled at any time without changing a bit.
#[derive(Debug, Clone)]
pub(super) struct Cache {
    region: Bounds,
    frame: Frame,
    /// How many solids and facets are the level's. Those of the match follow them.
    fixed: (usize, usize),
    /// Whether the match's bodies may have changed.
    pub(super) is_stale: bool,
    solids: Vec<Solid>,
    /// That of a hidden solid is empty.
    solid_boxes: Boxes,
    facets: Vec<Facet>,
    facet_boxes: Boxes,
    instance_scratch: Vec<u32>,
    triangle_scratch: Vec<u32>,
}

/// The cached part of one instance.
#[derive(Debug, Clone)]
pub(super) struct Solid {
    pub(super) kind: SolidKind,
    pub(super) bounds: Bounds,
    pub(super) obstacle: Obstacle,
    /// Starts on a block. A hull has all of its facets here.
    facets: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum SolidKind {
    Mesh { double_sided: bool },
    Hull { is_box: bool },
    Rod(Rod),
}

impl Cache {
    pub(super) fn new() -> Self {
        Self {
            region: Bounds::EMPTY,
            frame: Frame::default(),
            fixed: (0, 0),
            is_stale: false,
            solids: Vec::new(),
            facets: Vec::new(),
            solid_boxes: Boxes::default(),
            facet_boxes: Boxes::default(),
            instance_scratch: Vec::new(),
            triangle_scratch: Vec::new(),
        }
    }

    /// Makes sure that everything within `needed` is cached.
    #[inline(always)]
    pub(super) fn cover(&mut self, view: &View, needed: &Bounds) {
        if !self.region.contains(needed) || self.frame != view.frame {
            self.refill(view, needed.grown(MARGIN));
        }
        if self.is_stale {
            self.restage(view);
        }
    }

    /// The solids whose bounds meet `zone`, in order.
    #[inline(always)]
    pub(super) fn solids_in<'a>(&'a self, zone: &'a Zone) -> impl Iterator<Item = &'a Solid> {
        self.solid_boxes.select(0, &self.solids, zone)
    }

    pub(super) fn facets_of(&self, solid: &Solid) -> &[Facet] {
        &self.facets[solid.facets.clone()]
    }

    /// The same for a solid's facets.
    #[inline(always)]
    pub(super) fn facets_in<'a>(
        &'a self,
        solid: &Solid,
        zone: &'a Zone,
    ) -> impl Iterator<Item = &'a Facet> {
        self.facet_boxes.select(solid.facets.start, self.facets_of(solid), zone)
    }

    /// If the probe's axis reaches into a hull, the shortest push that frees the whole probe.
    #[inline(always)]
    pub(super) fn buried(&self, probe: &Probe, hull: &Solid) -> Option<Contact> {
        let axis = probe.axis_bounds_along(DVec3::ZERO).grown(DVec3::splat(SEARCH_DISTANCE));
        hull.bounds.overlaps(&axis).then(|| hull::buried(probe, self.facets_of(hull)))?
    }

    #[cold]
    fn refill(&mut self, view: &View, region: Bounds) {
        (self.region, self.frame, self.is_stale) = (region, view.frame, true);
        self.truncate((0, 0));
        let mut instances = std::mem::take(&mut self.instance_scratch);
        for (placed, shape) in
            view.level.instances_in(self.frame.world_bounds(region), &mut instances)
        {
            self.add_solid(placed, shape);
        }
        self.instance_scratch = instances;
        self.fixed = (self.solids.len(), self.facets.len());
        if self.facets.len() < KEPT_CAPACITY / 2 {
            self.facets.shrink_to(KEPT_CAPACITY);
            self.facet_boxes.shrink_to(KEPT_CAPACITY);
            self.triangle_scratch.shrink_to(KEPT_CAPACITY);
        }
    }

    /// Replaces the match's bodies, and hides the level's that they stand in for.
    #[inline(never)]
    fn restage(&mut self, view: &View) {
        self.is_stale = false;
        self.truncate(self.fixed);
        for (index, solid) in self.solids.iter().enumerate() {
            if solid.obstacle.body.is_some() {
                let is_hidden = view.hides(&solid.obstacle);
                self.solid_boxes.set(index, if is_hidden { &Bounds::EMPTY } else { &solid.bounds });
            }
        }
        let Some(bodies) = &view.bodies else { return };
        for (id, body) in bodies.meeting(self.frame.world_bounds(self.region)) {
            if !view.passes_through(id, body.role == BodyRole::Pawn) {
                body.visit_parts(id, &view.level, |part, shape| self.add_solid(part, shape));
            }
        }
    }

    fn truncate(&mut self, (solids, facets): (usize, usize)) {
        self.solids.truncate(solids);
        self.solid_boxes.truncate(solids);
        self.facets.truncate(facets);
        self.facet_boxes.truncate(facets);
    }

    fn add_solid(&mut self, placed: &Placed, shape: &Prepared) {
        let placed = &self.frame.transform().map_or(*placed, |turn| placed.moved(&turn));
        self.facets.resize(self.facets.len().next_multiple_of(LANES), Facet::PADDING);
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
                self.add_facets(placed, surface.faces());
                SolidKind::Hull { is_box }
            }
            Prepared::Sphere { radius } => SolidKind::Rod(placed.sphere(radius)),
            Prepared::Capsule { radius, half_height } => {
                SolidKind::Rod(placed.capsule(radius, half_height))
            }
        };
        let Placed { bounds, obstacle, .. } = *placed;
        let facets = start..self.facets.len();
        self.solid_boxes.set(self.solids.len(), &bounds);
        self.solids.push(Solid { kind, bounds, obstacle, facets });
    }

    fn add_facets(&mut self, placed: &Placed, triangles: impl Iterator<Item = [DVec3; 3]>) {
        for facet in triangles.filter_map(|local| Facet::new(placed.corners(local))) {
            let [a, b, c] = facet.corners;
            let bounds = Bounds { min: a.min(b).min(c), max: a.max(b).max(c) };
            self.facet_boxes.set(self.facets.len(), &bounds);
            self.facets.push(facet);
        }
    }
}
