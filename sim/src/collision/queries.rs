//! The questions that movement and the judge ask of a level.

use std::sync::Arc;

use glam::DVec3;

use super::cache::{BodyKind, Cache};
use super::closest::rod_contact;
use super::edge::{First, sweep_rod};
use super::impact_face::SEARCH_DISTANCE;
use super::sweep::{Overlaps, Sweep};
use super::{Capsule, Contact, Hit, Probe, TOUCH, hull};
use crate::level::{Bounds, Level};

/// One player's view of a level: the level, and a cache of the geometry near them.
///
/// The cache only saves time. Every answer has the same bits whatever was asked before.
#[derive(Debug, Clone)]
pub struct Surroundings {
    level: Arc<Level>,
    cache: Cache,
}

impl Surroundings {
    /// A view of `level` with nothing cached yet.
    pub fn new(level: Arc<Level>) -> Self {
        Self { level, cache: Cache::new() }
    }

    /// The level itself.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Moves `capsule` by `travel` cm until it touches something. Any overlap at the start is a hit.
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
        let bounds = self.cover(&probe, travel);
        Sweep { cache: &self.cache, probe, travel, bounds, overlaps }.run()
    }

    /// Follows a ray from `start` for `travel` cm. Starting inside a solid is a hit at fraction 0.
    pub fn cast_ray(&mut self, start: DVec3, travel: DVec3) -> Option<Hit> {
        let probe = Probe::point(start);
        let bounds = self.cover(&probe, travel);
        let mut first = First::before(1.0);
        for body in self.cache.bodies_in(&bounds) {
            let inside = match body.kind {
                BodyKind::Rod(rod) => {
                    sweep_rod(&probe, travel, &rod, &mut first);
                    Some(rod_contact(&probe, &rod))
                }
                BodyKind::Hull { .. } => hull::buried(&probe, self.cache.facets_of(body)),
                BodyKind::Mesh { .. } => None,
            };
            if let Some(contact) = inside.filter(|contact| contact.gap < -TOUCH) {
                return Some(Hit::inside(start, contact));
            }
            let double_sided = matches!(body.kind, BodyKind::Mesh { double_sided: true });
            self.cache.visit_facets(body, &bounds, |facet| {
                if double_sided || facet.normal.dot(travel) < 0.0 {
                    facet.cast_ray(start, travel, &mut first);
                }
            });
        }
        first.touch.map(|touch| Hit::new(start, travel, touch, touch.normal))
    }

    /// Whether `capsule` reaches into anything. One-sided triangles count from both sides.
    pub fn overlaps(&mut self, capsule: Capsule) -> bool {
        let mut overlaps = false;
        self.visit_contacts(capsule, 0.0, |contact| overlaps |= contact.gap < -TOUCH);
        overlaps
    }

    /// Visits every face within `margin` cm of `capsule`, in an order that never changes.
    pub fn visit_contacts(
        &mut self,
        capsule: Capsule,
        margin: f64,
        mut visit: impl FnMut(Contact),
    ) {
        let probe = Probe::from(capsule);
        let grown = Probe { radius: probe.radius + margin, ..probe };
        let bounds = self.cover(&grown, DVec3::ZERO);
        for body in self.cache.bodies_in(&bounds) {
            let whole = match body.kind {
                BodyKind::Rod(rod) => Some(rod_contact(&probe, &rod)),
                BodyKind::Hull { .. } => hull::buried(&probe, self.cache.facets_of(body)),
                BodyKind::Mesh { .. } => None,
            };
            if let Some(contact) = whole {
                if contact.gap <= margin {
                    visit(contact);
                }
                continue;
            }
            let is_solid = matches!(body.kind, BodyKind::Hull { .. });
            self.cache.visit_facets(body, &bounds, |facet| {
                let height = facet.height_of(probe.centre);
                let extent = probe.axis_extent(facet.normal);
                if height.abs() - extent > grown.radius || (is_solid && height + extent < 0.0) {
                    return;
                }
                let contact = facet.contact(&probe);
                if contact.gap <= margin {
                    let face_normal = if is_solid { facet.normal } else { contact.face_normal };
                    visit(Contact { face_normal, ..contact });
                }
            });
        }
    }

    /// Caches what a query can touch, and returns its bounds.
    fn cover(&mut self, probe: &Probe, travel: DVec3) -> Bounds {
        let bounds = probe.bounds_along(travel);
        self.cache.cover(&self.level, &bounds.grown(DVec3::splat(2.0 * SEARCH_DISTANCE)));
        bounds
    }
}
