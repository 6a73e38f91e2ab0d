//! Sliding along what blocks a move.

use glam::DVec3;

use super::Motion;
use super::floor::MIN_GAP;
use super::travel::free_share;
use crate::collision::Hit;
use crate::math::{EPSILON, EngineVector};
use crate::mode::Mode;

/// A slide along two walls with no component above this is not swept, in cm.
const SHORTEST_SECOND_SLIDE: f64 = 1e-3;

/// Push away from a wall that was hit twice, so that rounding cannot hold the capsule on it, in cm.
const SAME_WALL_NUDGE: f64 = 0.01;

/// A floor whose normal rises more than this is level.
const LEVEL_FLOOR_Z: f64 = 1.0 - 1e-5;

/// How a slide went.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// The share of the slide that was covered, from 0 to 1.
    pub progress: f32,
    /// The last thing that it ran into, if it did not end freely.
    pub blocker: Option<Hit>,
}

impl Motion<'_> {
    /// Slides the `unused` share of `travel` along `hit`, and along one more surface if need be.
    pub fn slide(&mut self, travel: DVec3, unused: f32, hit: &Hit) -> Slide {
        let normal =
            if self.is_walking() { self.ground_slide_normal(travel, hit) } else { hit.normal };
        let along = self.along_surface(travel, unused, normal);
        if along.dot(travel) <= 0.0 {
            return Slide { progress: 0.0, blocker: Some(*hit) };
        }
        let mut blocker = self.move_by(along);
        let mut progress = free_share(blocker);
        if let Some(second) = blocker.filter(|second| !second.started_inside()) {
            let along_both = self.along_two_surfaces(along, normal, &second);
            if !along_both.nearly_zero(SHORTEST_SECOND_SLIDE) && along_both.dot(travel) > 0.0 {
                blocker = self.move_by(along_both);
                progress += free_share(blocker) * (1.0 - progress);
            }
        }
        Slide { progress, blocker }
    }

    /// Keeps a walker from being pushed up a steep slope, or down into the floor.
    fn ground_slide_normal(&self, travel: DVec3, hit: &Hit) -> DVec3 {
        if hit.normal.z > 0.0 && !self.is_walkable(hit) {
            return hit.normal.flat().direction();
        }
        match self.floor_pressed_on() {
            Some(floor) if hit.normal.z < -EPSILON => {
                let opposes = travel.dot(floor) < 0.0 && floor.z < LEVEL_FLOOR_Z;
                (if opposes { floor } else { hit.normal }).flat().direction()
            }
            _ => hit.normal,
        }
    }

    /// The floor's normal, if the capsule is closer to it than it should be.
    fn floor_pressed_on(&self) -> Option<DVec3> {
        let floor = self.state.floor.as_ref()?;
        (floor.blocking && floor.gap < MIN_GAP).then_some(floor.normal)
    }

    pub(super) fn along_surface(&self, travel: DVec3, unused: f32, normal: DVec3) -> DVec3 {
        let is_flat = self.settings.constrain_to_plane;
        let normal = if is_flat { self.constrained(normal).direction() } else { normal };
        let slide = travel.on_plane(normal).times(unused);
        let free_rise = travel.z * f64::from(unused);
        if self.state.mode != Mode::Falling || slide.z <= 0.0 || slide.z - free_rise <= EPSILON {
            return slide;
        }
        // In the air a slope may not lift the capsule higher than it was going anyway.
        let kept = slide * (free_rise.max(0.0) / slide.z);
        kept + (slide - kept).flat().on_plane(normal.flat().direction())
    }

    /// What is left of `slide`, which ran along `first_normal`, after it has hit `second`.
    pub(super) fn along_two_surfaces(
        &self,
        slide: DVec3,
        first_normal: DVec3,
        second: &Hit,
    ) -> DVec3 {
        let unused = 1.0 - second.fraction;
        let alignment = first_normal.dot(second.normal);
        let result = if alignment <= 0.0 {
            let crease = second.normal.cross(first_normal).direction();
            (crease * slide.dot(crease)).times(unused)
        } else {
            let along = self.along_surface(slide, unused, second.normal);
            if along.dot(slide) <= 0.0 {
                DVec3::ZERO
            } else if (alignment - 1.0).abs() < EPSILON {
                along + second.normal * SAME_WALL_NUDGE
            } else {
                along
            }
        };
        if self.is_walking() { self.kept_on_ground(result, slide, second) } else { result }
    }

    fn kept_on_ground(&self, result: DVec3, slide: DVec3, second: &Hit) -> DVec3 {
        if result.z <= 0.0 {
            return if self.floor_pressed_on().is_some() { result.flat() } else { result };
        }
        let gentle = second.normal.z >= f64::from(self.settings.walkable_floor_z);
        if second.normal.z <= EPSILON || !(gentle || self.is_walkable(second)) {
            return result.flat();
        }
        // Up a walkable surface the horizontal motion is kept whole, as on any ramp.
        let rise = slide.length() * result.direction().z / second.normal.z;
        let climb = slide.with_z(rise).times(1.0 - second.fraction);
        let highest = f64::from(self.settings.max_step_height);
        if climb.z > highest { climb * (highest / climb.z) } else { climb }
    }
}
