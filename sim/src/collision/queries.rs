//! The questions that movement and the judge ask of a level.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::cache::{Cache, SolidKind};
use super::closest::rod_contact;
use super::edge::{First, sweep_rod};
use super::flat_base::FlatBase;
use super::impact_face::SEARCH_DISTANCE;
use super::sweep::{Overlaps, Sweep};
use super::view::{Frame, View};
use super::zone::Zone;
use super::{Capsule, Contact, Hit, Probe, TOUCH};
use crate::level::{Bodies, Body, BodyId, BodyRole, Bounds, Level, Obstacle};

/// A probe for the floor nearly always finds it within this many cm, so those are tried first.
const LIKELY_DROP: f64 = 14.0;

/// A ray is followed in pieces of about this length in cm, and in at most this many.
const RAY_PIECE: f64 = 300.0;
const MOST_RAY_PIECES: u8 = 24;

/// From which sides the triangles of a mesh or a heightfield stop a ray.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sides {
    AsBuilt,
    Both,
}

/// One player's view of a match: the level, the bodies in it, and a cache of the geometry near them.
///
/// The cache only saves time. Every answer has the same bits whatever was asked before.
#[derive(Debug, Clone)]
pub struct Surroundings {
    view: View,
    cache: Cache,
}

impl Surroundings {
    /// A view of `level` with nothing cached yet.
    pub fn new(level: Arc<Level>) -> Self {
        let (bodies, own_body, carrier, frame) = Default::default();
        Self { view: View { level, bodies, own_body, carrier, frame }, cache: Cache::new() }
    }

    /// The level itself.
    pub fn level(&self) -> &Level {
        &self.view.level
    }

    /// Shows it what the match has changed in the level.
    ///
    /// Setting `None` after a move lets the match change its [`Bodies`] without copying them.
    #[inline]
    pub fn set_bodies(&mut self, bodies: Option<Arc<Bodies>>) {
        self.cache.is_stale |= self.view.bodies.is_some() || bodies.is_some();
        self.view.bodies = bodies;
    }

    /// Says which body is this player's own pawn. One that has none passes through all pawns.
    pub fn set_own_body(&mut self, id: Option<BodyId>) {
        self.cache.is_stale |= self.view.own_body != id;
        self.view.own_body = id;
    }

    /// A body as it is now, in world space.
    pub fn body(&self, id: BodyId) -> Option<Body> {
        match &self.view.bodies {
            Some(bodies) => bodies.get(&self.view.level, id),
            None => self.view.level.body(id),
        }
    }

    /// A box around a body as it is now, in world space.
    pub fn bounds_of(&self, id: BodyId) -> Option<Bounds> {
        self.view.bodies.as_deref().unwrap_or(&Bodies::default()).bounds_of(&self.view.level, id)
    }

    /// Whether another pawn that would block this one is within `distance` cm of `point`.
    pub fn has_pawn_near(&self, point: DVec3, distance: f64) -> bool {
        self.pawns_near(point, distance).next().is_some()
    }

    /// Those pawns, each with its box.
    pub fn pawns_near(
        &self,
        point: DVec3,
        distance: f64,
    ) -> impl Iterator<Item = (BodyId, Bounds)> {
        let view = self.view.own_body.zip(self.view.bodies.as_ref());
        view.into_iter().flat_map(move |(own, bodies)| {
            let near = bodies.near(point, distance);
            near.filter(move |(id, it)| *id != own && it.role == BodyRole::Pawn)
                .filter_map(|(id, _)| Some((id, self.bounds_of(id)?)))
        })
    }

    pub(crate) fn set_carrier(&mut self, base: Option<BodyId>) {
        (self.view.carrier, self.cache.is_stale) = (base, true);
    }

    pub(crate) fn frame(&self) -> &Frame {
        &self.view.frame
    }

    /// Makes queries take and give their vectors in `frame`.
    pub(crate) fn set_frame(&mut self, frame: Frame) {
        self.view.frame = frame;
    }

    /// Sweeps down the box that fits in `capsule`: turned by 45°, and then unturned if that misses.
    pub(crate) fn sweep_flat_base(&mut self, capsule: Capsule, drop: f64) -> Option<Hit> {
        [DVec2::splat(std::f64::consts::FRAC_1_SQRT_2), DVec2::X].into_iter().find_map(|side| {
            let base = FlatBase::inside(capsule, side, drop);
            self.cache_around(&base.bounds(), 0.0);
            base.sweep(&self.cache)
        })
    }

    /// Moves `capsule` by `travel` cm until it touches something. Any overlap at the start is a hit.
    ///
    /// It passes the back of a one-sided triangle that it starts clear of.
    pub fn sweep(&mut self, capsule: Capsule, travel: DVec3) -> Option<Hit> {
        self.sweep_with(capsule, travel, Overlaps::Block)
    }

    pub(crate) fn sweep_with(
        &mut self,
        capsule: Capsule,
        travel: DVec3,
        overlaps: Overlaps,
    ) -> Option<Hit> {
        let probe = Probe::from(capsule);
        let is_floor_probe = travel.z < -2.0 * LIKELY_DROP && travel.truncate() == DVec2::ZERO;
        let mut limit = if is_floor_probe { LIKELY_DROP / -travel.z } else { 1.0 };
        loop {
            let zone = &self.cover(&probe, travel * limit);
            let sweep = Sweep { cache: &self.cache, probe, travel, limit, zone, overlaps };
            match sweep.run() {
                Some(met) => return Some(sweep.hit(&met)),
                None if limit == 1.0 => return None,
                None => limit = 1.0,
            }
        }
    }

    /// Follows a ray from `start` for `travel` cm. Starting inside a solid is a hit at fraction 0.
    ///
    /// Like the engine's line traces, it passes the back of a one-sided triangle.
    pub fn cast_ray(&mut self, start: DVec3, travel: DVec3) -> Option<Hit> {
        self.cast(start, travel, Sides::AsBuilt)
    }

    /// The same, but every triangle stops it from either side, with a normal that faces `start`.
    ///
    /// Use it to ask whether a wall lies between two places, since the back of a one-sided one holds
    /// every capsule whose steps are no longer than its radius.
    pub fn cast_two_sided_ray(&mut self, start: DVec3, travel: DVec3) -> Option<Hit> {
        self.cast(start, travel, Sides::Both)
    }

    fn cast(&mut self, start: DVec3, travel: DVec3, sides: Sides) -> Option<Hit> {
        // The box round a long ray holds much that it never comes near.
        let pieces = ((travel.abs().max_element() / RAY_PIECE) as u8).clamp(1, MOST_RAY_PIECES);
        let share = |piece: u8| f64::from(piece) / f64::from(pieces);
        (0..pieces)
            .find_map(|piece| self.cast_piece(start, travel, share(piece)..share(piece + 1), sides))
    }

    /// The ray's first hit within these shares of its way, if it has none before.
    fn cast_piece(
        &mut self,
        start: DVec3,
        travel: DVec3,
        piece: Range<f64>,
        sides: Sides,
    ) -> Option<Hit> {
        let probe = Probe::point(start);
        let zone = self
            .cover(&Probe::point(start + travel * piece.start), travel * (piece.end - piece.start));
        let (mut first, mut obstacle) = (First::before(piece.end), Obstacle::default());
        for solid in self.cache.solids_in(&zone) {
            let limit = first.limit;
            let inside = match solid.kind {
                SolidKind::Rod(rod) => {
                    sweep_rod(&probe, travel, &rod, &mut first);
                    Some(rod_contact(&probe, &rod))
                }
                SolidKind::Hull { .. } => self.cache.buried(&probe, solid),
                SolidKind::Mesh { .. } => None,
            };
            if let Some(contact) = inside.filter(|contact| contact.gap < -TOUCH) {
                return Some(Hit::inside(start, contact, solid.obstacle));
            }
            let double_sided = matches!(
                solid.kind,
                SolidKind::Mesh { double_sided } if double_sided || sides == Sides::Both
            );
            for facet in self.cache.facets_in(solid, &zone) {
                if double_sided || facet.normal.dot(travel) < 0.0 {
                    facet.cast_ray(start, travel, &mut first);
                }
            }
            if first.limit < limit {
                obstacle = solid.obstacle;
            }
        }
        first.touch.map(|touch| Hit::new(start, travel, touch, touch.normal, obstacle))
    }

    /// Whether `capsule` reaches into anything. One-sided triangles count from both sides.
    pub fn overlaps(&mut self, capsule: Capsule) -> bool {
        let mut overlaps = false;
        self.visit_contacts(capsule, 0.0, |contact, _| overlaps |= contact.gap < -TOUCH);
        overlaps
    }

    /// Visits every face within `margin` cm of `capsule`, in an order that never changes.
    pub fn visit_contacts(
        &mut self,
        capsule: Capsule,
        margin: f64,
        mut visit: impl FnMut(Contact, &Obstacle),
    ) {
        let probe = Probe::from(capsule);
        let grown = Probe { radius: probe.radius + margin, ..probe };
        let zone = self.cover(&grown, DVec3::ZERO);
        for solid in self.cache.solids_in(&zone) {
            let whole = match solid.kind {
                SolidKind::Rod(rod) => Some(rod_contact(&probe, &rod)),
                SolidKind::Hull { .. } => self.cache.buried(&probe, solid),
                SolidKind::Mesh { .. } => None,
            };
            if let Some(contact) = whole {
                if contact.gap <= margin {
                    visit(contact, &solid.obstacle);
                }
                continue;
            }
            let is_solid = matches!(solid.kind, SolidKind::Hull { .. });
            for facet in self.cache.facets_in(solid, &zone) {
                let height = facet.height_of(probe.centre);
                let extent = probe.axis_extent(facet.normal);
                if height.abs() - extent > grown.radius || (is_solid && height + extent < 0.0) {
                    continue;
                }
                let contact = facet.contact(&probe);
                if contact.gap <= margin {
                    let face_normal = if is_solid { facet.normal } else { contact.face_normal };
                    visit(Contact { face_normal, ..contact }, &solid.obstacle);
                }
            }
        }
    }

    /// Caches what a query can touch, and returns what holds it.
    #[inline(always)]
    fn cover(&mut self, probe: &Probe, travel: DVec3) -> Zone {
        let core = probe.axis_bounds_along(travel);
        self.cache_around(&core, probe.radius);
        Zone::around(&core, probe.radius)
    }

    #[inline(always)]
    fn cache_around(&mut self, core: &Bounds, radius: f64) {
        self.cache.cover(&self.view, &core.grown(DVec3::splat(radius + 2.0 * SEARCH_DISTANCE)));
    }
}
