//! What a hit in the air leads to: a landing, or a deflection.

use glam::DVec3;

use super::Motion;
use super::falling::Flight;
use super::floor::is_inside_rim;
use crate::collision::Hit;
use crate::math::{EPSILON, EngineVector};

/// A surface whose normal rises no more than this is a vertical wall.
const WALL_Z: f64 = 0.001;

/// A capsule is wedged if it sinks more slowly than this, in cm/s, and the square of how far it
/// gets sideways grows more slowly than this, in cm²/s.
const WEDGED_SPEED: f64 = 0.2;
const WEDGED_SPREAD: f64 = 4.0;

/// How a fall ended.
#[derive(Debug, Clone, Copy)]
pub(super) enum Landing {
    /// On a floor, with this many seconds of the sub-step unused.
    OnFloor(f32),
    /// Caught between surfaces, which ends the move.
    Wedged,
}

impl Landing {
    pub(super) fn time_left(self, after_sub_step: f32) -> f32 {
        match self {
            Self::OnFloor(unused) => after_sub_step + unused,
            Self::Wedged => 0.0,
        }
    }
}

/// The velocity of a sub-step, taken apart so that the input's share can be limited.
#[derive(Debug, Clone, Copy)]
struct Steering {
    unsteered: DVec3,
    acceleration: DVec3,
}

impl Steering {
    /// The input's acceleration, without what would push the capsule up or into `hit`.
    fn against(&self, hit: &Hit) -> DVec3 {
        let into = self.acceleration.dot(hit.normal);
        if hit.started_inside() {
            if into > 0.0 { self.acceleration } else { DVec3::ZERO }
        } else if hit.normal.z > WALL_Z && into < 0.0 {
            self.acceleration.on_plane(hit.normal.flat().direction())
        } else {
            self.acceleration
        }
    }
}

impl Motion<'_> {
    pub(super) fn land_or_deflect(&mut self, flight: &Flight, hit: Hit) -> Option<Landing> {
        let unused = flight.seconds * (1.0 - hit.fraction);
        let mut abilities = self.character.abilities().iter().zip(&self.state.memory);
        if abilities.any(|(ability, memory)| ability.keeps_airborne(memory)) {
            self.deflect(flight, &hit, unused);
            return None;
        }
        let landing = if self.is_landing_spot(&hit) || self.finds_floor_at_edge(&hit) {
            Some(Landing::OnFloor(unused))
        } else {
            self.deflect(flight, &hit, unused)
        };
        if landing.is_some() {
            self.land();
        }
        landing
    }

    fn is_landing_spot(&mut self, hit: &Hit) -> bool {
        self.could_be_floor(hit) && self.find_floor(Some(hit)).is_some_and(|floor| floor.walkable)
    }

    fn could_be_floor(&self, hit: &Hit) -> bool {
        if hit.started_inside() {
            return hit.normal.z >= EPSILON;
        }
        let capsule = self.capsule();
        let under_lower_cap = hit.impact_point.z < hit.location.z - capsule.half_axis();
        self.is_walkable(hit) && under_lower_cap && is_inside_rim(hit, capsule.radius)
    }

    /// An edge that is a wall to this sweep may still be a floor from above.
    fn finds_floor_at_edge(&mut self, hit: &Hit) -> bool {
        let on_edge = !hit.started_inside()
            && hit.normal.z > EPSILON
            && !(hit.normal - hit.impact_normal).nearly_zero(EPSILON)
            && is_inside_rim(
                &Hit { location: self.state.location, ..*hit },
                self.settings.capsule_radius,
            );
        on_edge
            && self.probe_floor(None).is_some_and(|probed| {
                probed.floor.walkable
                    && !(self.settings.edge_landing_needs_sweep && probed.floor.ray_gap.is_some())
                    && self.is_landing_spot(&probed.hit())
            })
    }

    /// Slides the `unused` seconds of a sub-step along `first`.
    fn deflect(&mut self, flight: &Flight, first: &Hit, unused: f32) -> Option<Landing> {
        let steering = (flight.acceleration != DVec3::ZERO).then(|| {
            let unsteered = self.unsteered_velocity(flight);
            Steering {
                unsteered,
                acceleration: (self.state.velocity - unsteered).per(flight.seconds),
            }
        });
        let velocity = steering.map_or(self.state.velocity, |steering| {
            steering.unsteered + steering.against(first).times(flight.seconds)
        });
        let wanted = velocity.times(flight.seconds);
        let mut slide = self.along_surface(wanted, 1.0 - first.fraction, first.normal);
        match self.matched_to_body(velocity, first).filter(|_| !self.is_driven()) {
            Some(matched) => self.state.velocity = matched,
            None => self.take_velocity_from(slide, unused),
        }
        if f64::from(unused) <= EPSILON || slide.dot(wanted) <= 0.0 {
            return None;
        }

        let second = self.move_by(slide)?;
        let still_unused = unused * (1.0 - second.fraction);
        if self.is_landing_spot(&second) {
            return Some(Landing::OnFloor(still_unused));
        }
        if let Some(steering) = steering.filter(|_| second.normal.z > WALL_Z) {
            slide = self.along_surface(steering.unsteered.times(unused), 1.0, first.normal);
        }
        slide = self.along_two_surfaces(slide, first.normal, &second);
        if let Some(steering) = steering {
            let gained = steering.against(&second).times(still_unused);
            if gained.dot(first.normal) > 0.0 {
                slide += gained.times(still_unused);
            }
        }
        self.take_velocity_from(slide, still_unused);
        self.slide_between(flight, slide, first, &second).then_some(Landing::Wedged)
    }

    /// Makes the last slide of a sub-step, and says whether the capsule has come to rest.
    fn slide_between(&mut self, flight: &Flight, slide: DVec3, first: &Hit, second: &Hit) -> bool {
        let (one, other) = (first.impact_normal, second.impact_normal);
        let in_ditch =
            one.z > 0.0 && other.z > 0.0 && one.dot(other) < 0.0 && slide.z.abs() <= EPSILON;
        let mut last = self.move_by(slide);
        if let Some(stuck) = last.filter(|hit| hit.fraction == 0.0) {
            let mut nudge = (first.normal + stuck.impact_normal).flat().direction();
            if nudge == DVec3::ZERO {
                nudge = DVec3::new(first.normal.y, -first.normal.x, 0.0).direction();
            }
            last = self.move_by(nudge);
        }
        let rests =
            in_ditch || last.is_some_and(|hit| hit.fraction == 0.0 || self.is_landing_spot(&hit));
        if !rests && last.is_none() && one.z >= self.settings.walkable_floor_z.into() {
            self.kick_if_wedged(flight);
        }
        rests
    }

    /// Frees a capsule that hangs on edges where it may not perch. The engine adds a random push
    /// sideways, of which this takes the mean: none.
    fn kick_if_wedged(&mut self, flight: &Flight) {
        let (moved, seconds) = (self.state.location - flight.start, f64::from(flight.seconds));
        if self.settings.perch_radius_threshold > 0.0
            && moved.z.abs() <= WEDGED_SPEED * seconds
            && moved.flat().length_squared() <= WEDGED_SPREAD * seconds
        {
            self.state.velocity.z = (self.settings.jump_z_velocity / 4.0).max(1.0).into();
            self.outcome.left_to_chance = true;
            self.move_by(self.state.velocity * seconds);
        }
    }

    fn take_velocity_from(&mut self, slide: DVec3, seconds: f32) {
        if f64::from(seconds) > EPSILON && !self.teleported {
            let achieved = slide.per(seconds);
            let is_driven = self.is_driven_horizontally();
            self.state.velocity =
                if is_driven { self.state.velocity.with_z(achieved.z) } else { achieved };
        }
    }
}
