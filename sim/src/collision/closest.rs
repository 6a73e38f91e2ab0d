//! Closest points between a probe's axis and a segment.

use glam::DVec3;

use super::{Contact, Probe, TOUCH};
use crate::level::Rod;

/// A point of an obstacle, and the way from it to the nearest point of a probe's axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearest {
    pub(super) point: DVec3,
    pub(super) to_axis: DVec3,
}

impl Nearest {
    pub(super) fn closer(self, other: Self) -> Self {
        if other.to_axis.length_squared() < self.to_axis.length_squared() { other } else { self }
    }
}

pub(super) fn nearest_on_segment(probe: &Probe, from: DVec3, to: DVec3) -> Nearest {
    let edge = to - from;
    let offset = probe.centre - from;
    let share = |along: f64, squared_length: f64| {
        if squared_length > 0.0 { (along / squared_length).clamp(0.0, 1.0) } else { 0.0 }
    };
    // Seen from above the axis is a point. If the nearest place in that view is level with the
    // axis, it is the answer; otherwise the answer faces the end of the axis on that side.
    let mut along = share(offset.truncate().dot(edge.truncate()), edge.truncate().length_squared());
    let height = edge.z * along - offset.z;
    if height.abs() > probe.half_axis {
        let end = offset + DVec3::Z * probe.half_axis.copysign(height);
        along = share(end.dot(edge), edge.length_squared());
    }
    let to_centre = offset - edge * along;
    let level = to_centre.z.clamp(-probe.half_axis, probe.half_axis);
    Nearest { point: from + edge * along, to_axis: to_centre - DVec3::Z * level }
}

pub(super) fn rod_contact(probe: &Probe, rod: &Rod) -> Contact {
    let [from, to] = rod.ends;
    let nearest = nearest_on_segment(probe, from, to);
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
