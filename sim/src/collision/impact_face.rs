//! Choosing which face a sweep is said to have hit, when it touches at or near an edge.

use glam::DVec3;

use super::cache::{Cache, Solid, SolidKind};
use super::{Probe, Touch};
use crate::math::EPSILON;

/// How near to the contact a face must be to count, in cm.
pub(super) const SEARCH_DISTANCE: f64 = 1.0;

/// The normal of the face near `touch` that is most opposed to `travel`.
pub(super) fn impact_normal(cache: &Cache, solid: &Solid, touch: &Touch, travel: DVec3) -> DVec3 {
    let mut best = MostOpposed { travel, opposition: f64::NEG_INFINITY, normal: touch.normal };
    match solid.kind {
        SolidKind::Rod(_) => {}
        SolidKind::Hull { is_box: true } => {
            for facet in cache.facets_of(solid) {
                best.offer(facet.normal, || facet.normal.dot(touch.normal) > EPSILON);
            }
        }
        SolidKind::Hull { is_box: false } => {
            let extent = (solid.bounds.max - solid.bounds.min).max_element();
            let near = SEARCH_DISTANCE.max(EPSILON * extent);
            for facet in cache.facets_of(solid) {
                best.offer(facet.normal, || facet.height_of(touch.point).abs() <= near);
            }
        }
        // Nothing can be more opposed than a level floor is to a sweep straight down.
        SolidKind::Mesh { .. } if touch.normal == DVec3::Z && travel.with_z(0.0) == DVec3::ZERO => {
        }
        SolidKind::Mesh { double_sided } => {
            let near = Probe { radius: SEARCH_DISTANCE, ..Probe::point(touch.point) };
            cache.visit_facets(solid, &near.bounds_along(DVec3::ZERO), |facet| {
                // Without a winding to go by, a face's outside is the one towards the capsule.
                let towards = if double_sided { facet.normal.dot(touch.normal) } else { 1.0 };
                best.offer(facet.normal * towards.signum(), || {
                    towards.abs() > EPSILON && facet.contact(&near).gap <= 0.0
                });
            });
        }
    }
    best.normal
}

struct MostOpposed {
    travel: DVec3,
    opposition: f64,
    normal: DVec3,
}

impl MostOpposed {
    fn offer(&mut self, normal: DVec3, is_candidate: impl FnOnce() -> bool) {
        let opposition = -normal.dot(self.travel);
        if opposition > self.opposition && is_candidate() {
            (self.opposition, self.normal) = (opposition, normal);
        }
    }
}
