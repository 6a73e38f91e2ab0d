//! Walking: along the floor, up ramps, and off edges.

use glam::DVec3;

use super::floor::{Floor, Probed};
use super::step_up::Stepped;
use super::swimming::Departure;
use super::travel::free_share;
use super::{MIN_TICK, Motion};
use crate::collision::Hit;
use crate::math::{EPSILON, EngineVector};
use crate::mode::Mode;

impl Motion<'_> {
    /// Walks for `remaining` seconds, and returns the time that is left for another mode.
    pub(super) fn walk(&mut self, mut remaining: f32) -> f32 {
        let mut tried_side_step = false;
        while self.has_time(remaining) {
            let seconds = self.begin_sub_step(&mut remaining);
            let start = self.state.location;
            let start_floor = if self.guards_ledges() { self.state.floor } else { None };
            let departure =
                Departure { location: start, velocity: self.levelled(self.state.velocity) };
            self.state.velocity = departure.velocity;
            if !self.is_driven() {
                self.accelerate(seconds);
            }
            self.apply_root_motion(seconds);
            if !self.is_walking() {
                self.iterations -= 1;
                return remaining + seconds;
            }
            self.state.velocity.z = 0.0;
            let travel = self.state.velocity.times(seconds);
            let at_rest = travel.nearly_zero(EPSILON);
            if at_rest {
                remaining = 0.0;
                if !self.settings.always_check_floor && self.rests_on_fixed_floor() {
                    break;
                }
            }
            let stepped = if at_rest { None } else { self.move_along_floor(travel, seconds) };
            if self.follow_water() {
                return self.plunge(departure, seconds, remaining);
            }
            let probed = match stepped {
                Some(Stepped::Onto(probed)) => probed,
                _ => self.probe_floor(None),
            };
            self.state.floor = probed.as_ref().map(|probed| probed.floor);

            if self.is_on_walkable_floor() {
                self.adjust_height();
                self.stand_on_floor();
                if !self.is_walking() {
                    return remaining;
                }
            } else if !at_rest
                && start_floor.is_some_and(|floor| floor.walkable && self.still_exists(&floor))
            {
                (self.state.location, self.state.floor) = (start, start_floor);
                let side_step = if tried_side_step { None } else { self.side_step(travel) };
                self.state.velocity = side_step.unwrap_or_default().per(seconds);
                if side_step.is_none() {
                    return 0.0;
                }
                tried_side_step = true;
                remaining += seconds;
                continue;
            } else if let Some(overlap) =
                probed.as_ref().map(Probed::hit).filter(Hit::started_inside)
            {
                if remaining <= 0.0 {
                    self.depenetrate(&overlap, DVec3::Z * f64::from(super::floor::MAX_GAP));
                }
            } else {
                self.set_mode(Mode::Falling);
                let wanted = travel.length();
                let covered = (self.state.location - start).flat().length();
                let unused = (1.0 - covered / wanted).max(0.0) as f32;
                return if wanted < EPSILON { 0.0 } else { remaining + seconds * unused };
            }

            // This is how walls take speed away.
            if !self.teleported && !self.is_driven() && seconds >= MIN_TICK {
                self.state.velocity = self.levelled((self.state.location - start).per(seconds));
            }
            if self.state.location == start {
                break;
            }
        }
        0.0
    }

    pub(super) fn is_on_walkable_floor(&self) -> bool {
        self.state.floor().is_some_and(|floor| floor.walkable)
    }

    fn rests_on_fixed_floor(&self) -> bool {
        self.state.base.is_none()
            && self
                .state
                .floor()
                .is_some_and(|floor| floor.walkable && floor.obstacle.body.is_none())
    }

    fn still_exists(&self, floor: &Floor) -> bool {
        floor.obstacle.body.is_none_or(|id| self.world.body(id).is_some())
    }

    /// Makes a velocity horizontal, keeping whichever speed the settings say that ramps keep.
    pub(super) fn levelled(&self, velocity: DVec3) -> DVec3 {
        if self.settings.maintain_horizontal_ground_velocity || velocity.z == 0.0 {
            velocity.flat()
        } else {
            velocity.flat().direction() * velocity.length()
        }
    }

    /// Moves by the horizontal `travel`, following ramps, and stepping up or sliding when blocked.
    pub(super) fn move_along_floor(&mut self, travel: DVec3, seconds: f32) -> Option<Stepped> {
        let &Floor { normal, impact_normal, ray_gap, .. } =
            self.state.floor().filter(|floor| floor.walkable)?;
        let sloped =
            if ray_gap.is_some() { travel } else { self.on_ramp(travel, normal, impact_normal) };
        let mut hit = self.move_by(sloped)?;
        if hit.started_inside() {
            let slide = self.slide(travel, 1.0, &hit);
            self.teleported |= slide.blocker.is_some_and(|hit| hit.started_inside());
            return None;
        }

        let mut unused = 1.0 - hit.fraction;
        if hit.fraction > 0.0 && hit.normal.z > EPSILON && self.is_walkable(&hit) {
            let next =
                self.move_by(self.on_ramp(travel.times(unused), hit.normal, hit.impact_normal));
            unused *= 1.0 - free_share(next);
            hit = next.filter(|hit| !hit.started_inside())?;
        }

        let before = self.state.location;
        let stepped = self.step_up(travel.times(unused), &hit);
        if stepped.is_none() {
            self.slide(travel, unused, &hit);
        } else if !self.settings.maintain_horizontal_ground_velocity {
            // The rise must not count as speed along the surface, so only the step's run does.
            self.teleported = true;
            if f64::from(unused * seconds) >= EPSILON && !self.is_driven() {
                self.state.velocity = (self.state.location - before).flat().per(unused * seconds);
            }
        }
        stepped
    }

    /// Tilts a horizontal `travel` to follow a walkable surface.
    fn on_ramp(&self, travel: DVec3, normal: DVec3, impact_normal: DVec3) -> DVec3 {
        let is_ramp =
            impact_normal.z > EPSILON && impact_normal.z < 1.0 - EPSILON && normal.z > EPSILON;
        if !is_ramp {
            return travel;
        }
        let sloped = travel.with_z(-impact_normal.dot(travel) / impact_normal.z);
        if self.settings.maintain_horizontal_ground_velocity {
            sloped
        } else {
            sloped.direction() * travel.length()
        }
    }
}
