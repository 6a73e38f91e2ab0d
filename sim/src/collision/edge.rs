//! Closed-form sweeps of a probe against a segment and against a point.
//!
//! Every function assumes that the probe starts clear, and lowers `First` if it touches sooner.

use glam::DVec3;

use super::{Probe, Touch};
use crate::level::Rod;

/// The earliest touch found so far along one sweep.
#[derive(Debug, Clone, Copy)]
pub(super) struct First {
    /// Only touches before this fraction of the way still matter.
    pub(super) limit: f64,
    pub(super) touch: Option<Touch>,
}

impl First {
    pub(super) fn before(limit: f64) -> Self {
        Self { limit, touch: None }
    }

    pub(super) fn offer(&mut self, touch: Touch) {
        if touch.fraction < self.limit {
            *self = Self { limit: touch.fraction, touch: Some(touch) };
        }
    }
}

/// When a point at `offset` from a centre, moving by `travel`, comes within `squared_radius` of it.
fn entry(offset: DVec3, travel: DVec3, squared_radius: f64) -> Option<f64> {
    let closing = -offset.dot(travel);
    let clearance = offset.length_squared() - squared_radius;
    if closing <= 0.0 || clearance < 0.0 {
        return None;
    }
    let discriminant = closing * closing - travel.length_squared() * clearance;
    // This form of the smaller root keeps its precision when the clearance is tiny.
    (discriminant >= 0.0).then(|| clearance / (closing + discriminant.sqrt()))
}

/// Sweeps against a segment without its ends.
pub(super) fn sweep_edge(probe: &Probe, travel: DVec3, from: DVec3, to: DVec3, first: &mut First) {
    let edge = to - from;
    let offset = probe.centre - from;

    // The capsule's side, as a circle against a line seen from above.
    let squared_run = edge.truncate().length_squared();
    if squared_run > 0.0 {
        let mut normal = DVec3::new(edge.y, -edge.x, 0.0) / squared_run.sqrt();
        if normal.dot(offset) < 0.0 {
            normal = -normal;
        }
        let gap = normal.dot(offset) - probe.radius;
        if gap >= 0.0 {
            let closing = -normal.dot(travel);
            if gap >= closing * first.limit {
                return; // It never reaches the upright plane that holds the whole edge.
            }
            let fraction = gap / closing;
            let arrived = offset + travel * fraction;
            let along = arrived.truncate().dot(edge.truncate()) / squared_run;
            if (0.0..=1.0).contains(&along) && (arrived.z - edge.z * along).abs() <= probe.half_axis
            {
                return first.offer(Touch { fraction, point: from + edge * along, normal });
            }
        }
    }

    // Each cap, as a point against a cylinder around the edge.
    let squared_length = edge.length_squared();
    let squared_radius = probe.radius * probe.radius;
    for height in [-probe.half_axis, probe.half_axis] {
        let cap = offset + DVec3::Z * height;
        let end = cap.z + travel.z;
        let passes_above = cap.z.min(end) - probe.radius > edge.z.max(0.0);
        let passes_below = cap.z.max(end) + probe.radius < edge.z.min(0.0);
        if passes_above || passes_below {
            continue;
        }
        // Crossing with the edge drops the part along it, and scales the rest by its length.
        let entered = entry(cap.cross(edge), travel.cross(edge), squared_radius * squared_length);
        if let Some(fraction) = entered.filter(|&fraction| fraction < first.limit) {
            let arrived = cap + travel * fraction;
            let along = arrived.dot(edge) / squared_length;
            if (0.0..=1.0).contains(&along) {
                let normal = (arrived - edge * along).normalize_or(DVec3::Z);
                first.offer(Touch { fraction, point: from + edge * along, normal });
            }
        }
    }
}

pub(super) fn sweep_point(probe: &Probe, travel: DVec3, point: DVec3, first: &mut First) {
    let offset = probe.centre - point;
    let squared_radius = probe.radius * probe.radius;
    let mut height = offset.z;
    if offset.truncate().length_squared() >= squared_radius {
        let Some(fraction) = entry(offset.with_z(0.0), travel.with_z(0.0), squared_radius) else {
            return;
        };
        let arrived = offset + travel * fraction;
        height = arrived.z;
        if height.abs() <= probe.half_axis {
            let normal = arrived.with_z(0.0).normalize_or(DVec3::Z);
            return first.offer(Touch { fraction, point, normal });
        }
    }
    let cap = offset - DVec3::Z * probe.half_axis.copysign(height);
    if let Some(fraction) = entry(cap, travel, squared_radius) {
        let normal = (cap + travel * fraction).normalize_or(DVec3::Z);
        first.offer(Touch { fraction, point, normal });
    }
}

pub(super) fn sweep_rod(probe: &Probe, travel: DVec3, rod: &Rod, first: &mut First) {
    let grown = Probe { radius: probe.radius + rod.radius, ..*probe };
    let [from, to] = rod.ends;
    let mut on_axis = First::before(first.limit);
    sweep_point(&grown, travel, from, &mut on_axis);
    if from != to {
        sweep_point(&grown, travel, to, &mut on_axis);
        sweep_edge(&grown, travel, from, to, &mut on_axis);
    }
    if let Some(touch) = on_axis.touch {
        first.offer(Touch { point: touch.point + touch.normal * rod.radius, ..touch });
    }
}
