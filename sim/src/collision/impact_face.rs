//! Choosing which face a sweep is said to have hit, when it touches at or near an edge.

use glam::DVec3;

use super::cache::{Body, BodyKind, Cache};
use super::{Probe, Touch};
use crate::math::EPSILON;

/// How near to the contact a face must be to count, in cm.
pub(super) const SEARCH_DISTANCE: f64 = 1.0;

/// The normal of the face near `touch` that is most opposed to `travel`.
pub(super) fn impact_normal(cache: &Cache, body: &Body, touch: &Touch, travel: DVec3) -> DVec3 {
    let mut best = MostOpposed { travel, opposition: f64::NEG_INFINITY, normal: touch.normal };
    match body.kind {
        BodyKind::Rod(_) => {}
        BodyKind::Hull { is_box: true } => {
            for facet in cache.facets_of(body) {
                best.offer(facet.normal, || facet.normal.dot(touch.normal) > EPSILON);
            }
        }
        BodyKind::Hull { is_box: false } => {
            let extent = (body.bounds.max - body.bounds.min).max_element();
            let near = SEARCH_DISTANCE.max(EPSILON * extent);
            for facet in cache.facets_of(body) {
                best.offer(facet.normal, || facet.height_of(touch.point).abs() <= near);
            }
        }
        // Nothing can be more opposed than a level floor is to a sweep straight down.
        BodyKind::Mesh { .. } if touch.normal == DVec3::Z && travel.with_z(0.0) == DVec3::ZERO => {}
        BodyKind::Mesh { double_sided } => {
            let near = Probe { radius: SEARCH_DISTANCE, ..Probe::point(touch.point) };
            cache.visit_facets(body, &near.bounds_along(DVec3::ZERO), |facet| {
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
