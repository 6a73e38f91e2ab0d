//! One triangle in world space, and a probe's distance to it and sweep against it.

use glam::DVec3;

use super::closest::{Nearest, nearest_on_segments};
use super::edge::{First, sweep_edge, sweep_point};
use super::{Contact, Probe, TOUCH, Touch};

/// A triangle thinner than this share of its length has no trustworthy normal, and is left out.
const DEGENERATE: f64 = 1e-9;

/// A normal with less of a vertical part than this belongs to an upright wall.
const UPRIGHT: f64 = 1e-9;

/// How far outside an edge a point still counts as on the face, as a share of the edge's length.
/// It closes the seam between neighbours, through which a ray could otherwise slip.
const SEAM: f64 = 1e-12;

#[derive(Debug, Clone, Copy)]
pub(super) struct Facet {
    pub(super) corners: [DVec3; 3],
    /// Unit length, towards the front.
    pub(super) normal: DVec3,
}

/// What a facet's plane says about a sweep.
pub(super) enum Approach {
    /// The probe does not reach the plane in time.
    Clear,
    /// It lands on the face itself.
    Face(Touch),
    /// It reaches the plane beside the face at this fraction, and may go on to meet an edge.
    Beside(f64),
    /// It already meets the plane, so it may overlap the facet.
    Straddling,
}

impl Facet {
    /// Fills the unused places in a block of the cache, and is never queried.
    pub(super) const PADDING: Self = Self { corners: [DVec3::ZERO; 3], normal: DVec3::Z };

    pub(super) fn new(corners: [DVec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a);
        let twice_area = normal.length();
        let squared_length = (b - a).length_squared().max((c - a).length_squared());
        (twice_area > DEGENERATE * squared_length)
            .then(|| Self { corners, normal: normal / twice_area })
    }

    pub(super) fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    /// Signed distance from the plane to `point`, positive in front.
    pub(super) fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    /// The normal on the side of `point`, and that point's distance from the plane.
    fn side_of(&self, point: DVec3) -> (DVec3, f64) {
        let height = self.height_of(point);
        if height < 0.0 { (-self.normal, -height) } else { (self.normal, height) }
    }

    /// Whether `point` lies straight in front of or behind the face.
    fn covers(&self, point: DVec3) -> bool {
        self.edges().iter().all(|&(from, to)| {
            let edge = to - from;
            let inside = edge.cross(point - from).dot(self.normal);
            inside >= 0.0 || inside >= -SEAM * edge.length_squared()
        })
    }

    pub(super) fn approach(&self, probe: &Probe, travel: DVec3, limit: f64) -> Approach {
        let (normal, distance) = self.side_of(probe.centre);
        let gap = distance - probe.axis_extent(normal) - probe.radius;
        if gap <= TOUCH {
            return Approach::Straddling;
        }
        let closing = -normal.dot(travel);
        if gap >= closing * limit {
            return Approach::Clear;
        }
        let fraction = gap / closing;
        let point = nearest_end(probe, normal) + travel * fraction - normal * probe.radius;
        if self.covers(point) {
            Approach::Face(Touch { fraction, point, normal })
        } else {
            Approach::Beside(fraction)
        }
    }

    /// Whether the whole sweep stays outside one of the edges: a cheap way to rule most facets out.
    pub(super) fn is_passed_by(&self, probe: &Probe, travel: DVec3) -> bool {
        let reach = probe.radius + TOUCH;
        self.edges().iter().any(|&(from, to)| {
            let outward = (to - from).cross(self.normal);
            let least = outward.dot(probe.centre - from) - probe.axis_extent(outward)
                + outward.dot(travel).min(0.0);
            least > 0.0 && least * least > reach * reach * outward.length_squared()
        })
    }

    /// Sweeps a probe that starts clear against the edges and corners.
    pub(super) fn sweep_border(&self, probe: &Probe, travel: DVec3, first: &mut First) {
        for (from, to) in self.edges() {
            sweep_edge(probe, travel, from, to, first);
            sweep_point(probe, travel, from, first);
        }
    }

    pub(super) fn contact(&self, probe: &Probe) -> Contact {
        let (side, distance) = self.side_of(probe.centre);
        let end_height = distance - probe.axis_extent(side);
        let end = nearest_end(probe, side);
        // The way out through the face, which is also used when the axis runs through it.
        let off_face = |point| Contact {
            point,
            normal: side,
            face_normal: side,
            gap: end_height - probe.radius,
        };
        if end_height >= 0.0 {
            if self.covers(end) {
                return off_face(end - side * end_height);
            }
        } else {
            let crossing = probe.centre - DVec3::Z * (distance / side.z);
            if self.covers(crossing) {
                return off_face(crossing);
            }
        }

        let Nearest { point, to_axis } = nearest_on_segments(probe, self.edges());
        let distance = to_axis.length();
        if distance <= TOUCH {
            return off_face(point);
        }
        let normal = to_axis / distance;
        let face_normal = if side.dot(normal) < -UPRIGHT { -side } else { side };
        Contact { point, normal, face_normal, gap: distance - probe.radius }
    }

    pub(super) fn cast_ray(&self, start: DVec3, travel: DVec3, first: &mut First) {
        let (normal, distance) = self.side_of(start);
        let closing = -normal.dot(travel);
        if distance < closing * first.limit {
            let fraction = distance / closing;
            let point = start + travel * fraction;
            if self.covers(point) {
                first.offer(Touch { fraction, point, normal });
            }
        }
    }
}

/// The end of the axis nearest to a plane whose `normal` faces the probe.
///
/// Against an upright wall it is the lower end, since only a low impact lets a step-up be tried.
fn nearest_end(probe: &Probe, normal: DVec3) -> DVec3 {
    let height = if normal.z < -UPRIGHT { probe.half_axis } else { -probe.half_axis };
    probe.centre + DVec3::Z * height
}
