//! Choosing which face a sweep is said to have hit, when it touches at or near an edge.

use glam::DVec3;

use super::cache::{Cache, Solid, SolidKind};
use super::facet::Facet;
use super::zone::Zone;
use super::{Probe, TOUCH, Touch};
use crate::math::EPSILON;

/// How near to the contact a face must be to count, in cm.
pub(super) const SEARCH_DISTANCE: f64 = 1.0;

/// The normal of the face near `touch` that is most opposed to `travel`.
#[inline(always)]
pub(super) fn impact_normal(cache: &Cache, solid: &Solid, touch: &Touch, travel: DVec3) -> DVec3 {
    // Nothing can be more opposed than a level floor is to a sweep straight down.
    let is_level = touch.normal == DVec3::Z && travel.with_z(0.0) == DVec3::ZERO;
    let level_face = match solid.kind {
        _ if !is_level => None,
        SolidKind::Hull { .. } => {
            cache.facets_of(solid).iter().map(|it| it.normal).find(|normal| normal.z == 1.0)
        }
        SolidKind::Mesh { .. } | SolidKind::Rod(_) => Some(touch.normal),
    };
    level_face.unwrap_or_else(|| most_opposed(cache, solid, touch, travel))
}

fn most_opposed(cache: &Cache, solid: &Solid, touch: &Touch, travel: DVec3) -> DVec3 {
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
        SolidKind::Mesh { double_sided } => {
            let near = Probe { radius: SEARCH_DISTANCE, ..Probe::point(touch.point) };
            let zone = Zone::along(&near, DVec3::ZERO);
            let is_near = |facet: &Facet| {
                facet.height_of(touch.point).abs() <= SEARCH_DISTANCE + TOUCH
                    && !facet.is_passed_by(&near, DVec3::ZERO)
                    && facet.contact(&near).gap <= 0.0
            };
            let mut front: Option<Facet> = None;
            if double_sided {
                for &facet in cache.facets_in(solid, &zone) {
                    let facing = facet.normal.dot(touch.normal);
                    let least = front.map_or(EPSILON, |front| front.normal.dot(touch.normal));
                    if facing.abs() > least && is_near(&facet) {
                        front = Some(Facet { normal: facet.normal * facing.signum(), ..facet });
                    }
                }
                front.inspect(|front| best.offer(front.normal, || true));
            }
            for facet in cache.facets_in(solid, &zone) {
                let outside = match &front {
                    Some(front) => outside_of(facet, front, touch),
                    None => (!double_sided).then_some(facet.normal),
                };
                outside.inspect(|&outside| best.offer(outside, || is_near(facet)));
            }
        }
    }
    best.normal
}

/// Which side of a double-sided `facet` is outside, where no winding can be trusted. `front` is the
/// face that is most squarely touched, turned towards the capsule.
fn outside_of(facet: &Facet, front: &Facet, touch: &Touch) -> Option<DVec3> {
    let centre = |facet: &Facet| facet.corners.iter().sum::<DVec3>() / 3.0;
    // Round a convex edge each face has the other behind it. If the edge is sharp, the capsule may
    // be behind one of them too, and so cannot tell.
    let is_convex = front.height_of(centre(facet)) < -EPSILON;
    let side =
        if is_convex { -facet.height_of(centre(front)) } else { facet.normal.dot(touch.normal) };
    (side.abs() > EPSILON).then(|| facet.normal * side.signum())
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
