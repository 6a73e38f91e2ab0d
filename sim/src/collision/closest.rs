//! Closest points between a probe's axis and a segment.

use std::hint::select_unpredictable;

use glam::DVec3;

use super::{Contact, Probe, TOUCH};
use crate::level::Rod;

/// A point of an obstacle, and the way from it to the nearest point of a probe's axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearest {
    pub(super) point: DVec3,
    pub(super) to_axis: DVec3,
}

/// Written without branches, so that the compiler can work on all the segments at once.
#[inline(always)]
pub(super) fn nearest_on_segments<const N: usize>(
    probe: &Probe,
    segments: [(DVec3, DVec3); N],
) -> Nearest {
    let within = |value: f64, least: f64, most: f64| {
        let value = if value < least { least } else { value };
        if value > most { most } else { value }
    };
    let share = |along: f64, squared_length: f64| {
        let share = within(along / squared_length, 0.0, 1.0);
        select_unpredictable(squared_length > 0.0, share, 0.0)
    };
    let mut nearest = [Nearest { point: DVec3::ZERO, to_axis: DVec3::ZERO }; N];
    let (mut best, mut least) = (0, f64::INFINITY);
    for (at, (from, to)) in segments.into_iter().enumerate() {
        let (edge, offset) = (to - from, probe.centre - from);
        // Seen from above the axis is a point. If the nearest place in that view is level with the
        // axis, it is the answer; otherwise the answer faces the end of the axis on that side.
        let from_above =
            share(offset.truncate().dot(edge.truncate()), edge.truncate().length_squared());
        let height = edge.z * from_above - offset.z;
        let end = offset + DVec3::Z * probe.half_axis.copysign(height);
        let from_end = share(end.dot(edge), edge.length_squared());
        let along = select_unpredictable(height.abs() > probe.half_axis, from_end, from_above);
        let to_centre = offset - edge * along;
        let to_axis = to_centre - DVec3::Z * within(to_centre.z, -probe.half_axis, probe.half_axis);
        nearest[at] = Nearest { point: from + edge * along, to_axis };
        let squared = to_axis.length_squared();
        (best, least) = select_unpredictable(squared < least, (at, squared), (best, least));
    }
    nearest[best]
}

pub(super) fn rod_contact(probe: &Probe, rod: &Rod) -> Contact {
    let [from, to] = rod.ends;
    let nearest = nearest_on_segments(probe, [(from, to)]);
    let distance = nearest.to_axis.length();
    let normal = if distance > TOUCH {
        nearest.to_axis / distance
    } else {
        // The axes cross, so the shortest way out is square to both.
        (to - from).cross(DVec3::Z).normalize_or(DVec3::X)
    };
    Contact {
        point: nearest.point + normal * rod.radius,
        normal,
        face_normal: normal,
        gap: distance - rod.radius - probe.radius,
    }
}
