//! Stepping onto what is in the way: up, forward and down again.

use glam::DVec3;

use super::Motion;
use super::floor::{MAX_GAP, Probed, is_inside_rim};
use crate::collision::Hit;
use crate::math::up;

/// A face whose normal rises less than this is the vertical side of a step.
const STEP_SIDE_Z: f64 = 0.08;

/// How a successful step-up ended.
#[derive(Debug, Clone, Copy)]
pub(super) enum Stepped {
    /// On something, where the floor has been probed already.
    Onto(Option<Probed>),
    /// Over nothing, so a fall will follow.
    OverSpace,
}

impl Motion<'_> {
    /// Tries to get over `obstacle` and move by `travel`. A failed attempt leaves no trace.
    pub(super) fn step_up(&mut self, travel: DVec3, obstacle: &Hit) -> Option<Stepped> {
        let start = self.state.location;
        let stepped = self.attempt_step(travel, obstacle);
        if stepped.is_none() {
            self.state.location = start;
        }
        stepped
    }

    fn attempt_step(&mut self, travel: DVec3, obstacle: &Hit) -> Option<Stepped> {
        let step_height = self.settings.max_step_height;
        let start = self.capsule();
        let floor = self.state.floor;
        let gap = floor.map_or(0.0, |floor| floor.distance().max(0.0));
        let impact = obstacle.impact_point.z;
        let too_high = impact > start.centre.z + start.half_axis();
        let too_low = impact <= start.feet() - f64::from(gap);
        if step_height <= 0.0 || too_high || too_low || !obstacle.obstacle.rules.can_step_up {
            return None;
        }
        // On an edge the capsule hangs below what it stands on, so its feet would mislead.
        let reference_level = match floor {
            Some(floor) if floor.ray_gap.is_none() && is_inside_rim(obstacle, start.radius) => {
                floor.impact_point.z
            }
            Some(floor) => start.feet() - f64::from(floor.gap),
            None => start.feet(),
        };

        self.sweep_from_clear(up((step_height - gap).max(0.0)))?;
        if let Some(hit) = self.sweep_from_clear(travel)? {
            let slide = self.slide(travel, 1.0 - hit.fraction, &hit);
            if hit.fraction == 0.0 && slide.progress == 0.0 {
                return None;
            }
        }
        let drop = if floor.is_some() { step_height + 2.0 * MAX_GAP } else { step_height };
        let Some(top) = self.sweep_from_clear(up(-drop))? else {
            return Some(Stepped::OverSpace);
        };

        let rose = top.location.z > start.centre.z;
        let too_steep = !self.is_walkable(&top) && (rose || travel.dot(top.impact_normal) < 0.0);
        let height = (top.impact_point.z - reference_level) as f32;
        let forbidden = height > 0.0 && !top.obstacle.rules.can_step_up;
        if height > step_height || too_steep || forbidden || !is_inside_rim(&top, start.radius) {
            return None;
        }
        if floor.is_none() {
            return Some(Stepped::Onto(None));
        }
        let probed = self.probe_floor(Some(&top));
        let unsupported = !probed.is_some_and(|probed| probed.floor.blocking);
        if rose && unsupported && obstacle.impact_normal.z < STEP_SIDE_Z {
            return None;
        }
        Some(Stepped::Onto(probed))
    }

    /// A plain move and its hit, or `None` if it started inside something.
    fn sweep_from_clear(&mut self, travel: DVec3) -> Option<Option<Hit>> {
        let hit = self.move_plainly(travel);
        (!hit.is_some_and(|hit| hit.started_inside())).then_some(hit)
    }
}
