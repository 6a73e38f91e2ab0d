//! The inside of a convex solid, which its surface alone does not show.

use glam::DVec3;

use super::facet::Facet;
use super::{Contact, Probe, TOUCH};

/// If the probe's axis reaches into the hull, the shortest push that frees the whole probe.
pub(super) fn buried(probe: &Probe, facets: &[Facet]) -> Option<Contact> {
    if !axis_enters(probe, facets) {
        return None;
    }
    // Two convex shapes part soonest along a face's normal, or square to an edge of each.
    let faces = facets.iter().map(|facet| (facet.normal, facet.height_of(probe.centre)));
    let edges = facets.iter().flat_map(Facet::edges).filter_map(|(from, to)| {
        let normal = (to - from).cross(DVec3::Z).try_normalize()?;
        let corners = facets.iter().flat_map(|facet| facet.corners);
        let height = corners.map(|corner| normal.dot(probe.centre - corner)).reduce(f64::min)?;
        Some((normal, height))
    });
    faces
        .chain(edges.take(MAX_EDGES))
        .map(|(normal, height)| Contact {
            point: probe.centre - normal * height,
            normal,
            face_normal: normal,
            gap: height - probe.axis_extent(normal) - probe.radius,
        })
        .reduce(|best, other| if other.gap > best.gap + TOUCH { other } else { best })
}

/// Edges tried as ways out. Each costs a pass over the hull, and on a hull with more than this
/// some face is nearly as good.
const MAX_EDGES: usize = 192;

fn axis_enters(probe: &Probe, facets: &[Facet]) -> bool {
    let (mut low, mut high) = (-probe.half_axis, probe.half_axis);
    for facet in facets {
        let depth = TOUCH - facet.height_of(probe.centre);
        if depth < -probe.axis_extent(facet.normal) {
            return false;
        }
        if facet.normal.z > 0.0 {
            high = high.min(depth / facet.normal.z);
        } else if facet.normal.z < 0.0 {
            low = low.max(depth / facet.normal.z);
        }
    }
    low <= high
}
