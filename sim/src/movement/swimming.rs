//! Swimming: buoyancy, and crossing the water line.

use glam::DVec3;

use super::travel::free_share;
use super::{MIN_TICK, Motion};
use crate::collision::Hit;
use crate::level::Medium;
use crate::math::{EPSILON, EngineVector, up};
use crate::mode::Mode;
use crate::rotator::Rotator;

/// Share of the top speed above which a rise is damped near the surface.
const FREE_RISE: f64 = 0.33;
/// Immersion under which a swimmer cannot push upward.
const LEAST_IMMERSION: f64 = 0.65;
/// The upward input that is left then, in cm/s².
const SHALLOW_INPUT: f64 = 0.1;
/// How far past the water line a capsule is put, so that its side is certain, in cm.
const WATER_LINE_MARGIN: f64 = 0.1;
/// A dive gentler than twice this becomes this, in cm/s, so that the character goes under.
const BOB_SPEED: f64 = -80.0;
/// Share of the horizontal speed that is added to that.
const BOB_FROM_RUN: f64 = 0.7;
/// How far ahead a bank is looked for, and how far over it there must be room, in radii.
const BANK_REACH: f32 = 1.2;
const BANK_DEPTH: f32 = 3.2;

/// Where a sub-step began.
#[derive(Debug, Clone, Copy)]
pub(super) struct Departure {
    pub(super) location: DVec3,
    pub(super) velocity: DVec3,
}

impl Motion<'_> {
    pub(super) fn medium(&self) -> Medium {
        self.world.level().medium_at(self.world.frame().world(self.state.location))
    }

    /// Starts or stops swimming if the capsule's centre has crossed a water line. True if it starts.
    pub(super) fn follow_water(&mut self) -> bool {
        let in_water = self.medium().is_water;
        if std::mem::replace(&mut self.state.in_water, in_water) == in_water {
            return false;
        }
        if in_water && self.settings.can_swim && self.state.mode != Mode::None {
            self.set_mode(Mode::Swimming);
            return true;
        }
        if self.state.mode == Mode::Swimming {
            self.set_mode(Mode::Falling);
            if self.may_jump_out() {
                self.state.velocity.z = self.settings.out_of_water_z.into();
            }
        }
        false
    }

    /// Goes back to the water line after a sub-step of `seconds` that ended in water, and gives the
    /// time that is left to swim.
    pub(super) fn plunge(&mut self, from: Departure, seconds: f32, remaining: f32) -> f32 {
        if remaining < MIN_TICK {
            return 0.0;
        }
        let travel = self.state.location - from.location;
        if self.animation.is_none() && !self.teleported {
            let velocity = 2.0 * travel.per(seconds) - from.velocity;
            self.state.velocity = velocity.limited_to(self.terminal_velocity().into());
        }
        let submerged = 1.0 - self.water_line(from.location, self.state.location);
        let back = (submerged * travel.length() - WATER_LINE_MARGIN).max(0.0);
        self.move_plainly(travel.direction() * -back);
        let velocity = &mut self.state.velocity;
        if self.animation.is_none() && velocity.z > 2.0 * BOB_SPEED && velocity.z < 0.0 {
            velocity.z = BOB_SPEED - BOB_FROM_RUN * velocity.flat().length();
        }
        remaining + seconds * submerged as f32
    }

    /// Swims for `seconds`, and returns the time that is left after leaving the water.
    pub(super) fn swim(&mut self, seconds: f32) -> f32 {
        self.begin_whole_step();
        let withheld = self.update_swimming_velocity(seconds);
        self.apply_root_motion(seconds);

        let mut start = self.state.location;
        let mut travel = self.state.velocity.times(seconds);
        let (mut hit, in_air) = self.stroke(travel);
        if self.state.mode != Mode::Swimming {
            return seconds * in_air;
        }
        if hit.is_some() && withheld > 0.0 && self.state.velocity.z >= 0.0 {
            // Against a bank the upward input counts after all, which is how one is climbed.
            self.state.velocity.z += withheld * f64::from(seconds);
            travel = self.state.velocity.times(seconds * (1.0 - free_share(hit)));
            hit = self.stroke(travel).0;
            if self.state.mode != Mode::Swimming {
                return 0.0;
            }
        }
        if let Some(hit) = hit {
            start.z += self.step_or_slide(travel, &hit);
            self.follow_water();
        }
        if !self.is_driven() && !self.teleported && f64::from(seconds) > EPSILON {
            let achieved = (self.state.location - start).per(seconds);
            let rise = if self.state.in_water { achieved.z } else { self.state.velocity.z };
            self.state.velocity = achieved.with_z(rise);
        }
        if !self.state.in_water {
            self.set_mode(Mode::Falling);
        }
        0.0
    }

    /// It gives the upward input that was withheld near the surface, in cm/s².
    fn update_swimming_velocity(&mut self, seconds: f32) -> f64 {
        let immersion = self.immersion();
        let lift = f64::from(self.settings.buoyancy) * immersion;
        let free_rise = FREE_RISE * f64::from(self.settings.max_swim_speed);
        let (rise, mut withheld) = (self.state.velocity.z, 0.0);
        if !self.is_driven() && rise > free_rise && lift != 0.0 {
            self.state.velocity.z = free_rise.max(rise * immersion * immersion);
        } else if immersion < LEAST_IMMERSION {
            withheld = self.input.acceleration.z;
            self.input.acceleration.z = withheld.min(SHALLOW_INPUT);
        }
        if !self.is_driven() {
            self.accelerate(seconds);
            self.state.velocity.z -= f64::from(self.settings.gravity() * seconds) * (1.0 - lift);
        }
        withheld
    }

    /// Moves, but no further than out of the water. It gives the share of `travel` that was in air.
    fn stroke(&mut self, travel: DVec3) -> (Option<Hit>, f32) {
        let start = self.state.location;
        let hit = self.move_by(travel);
        self.follow_water();
        if self.state.in_water {
            return (hit, 0.0);
        }
        let moved = self.state.location - start;
        let beyond = self.water_line(self.state.location, start) * moved.length();
        let back = (beyond - WATER_LINE_MARGIN).max(0.0);
        self.move_by(moved.direction() * -back);
        (hit, if back > 0.0 { (back / travel.length()).min(1.0) as f32 } else { 0.0 })
    }

    /// The share of the way from `dry` at which the water around `wet` begins.
    fn water_line(&self, dry: DVec3, wet: DVec3) -> f64 {
        let [dry, wet] = [dry, wet].map(|point| self.world.frame().world(point));
        let water = self.world.level().volumes.at(wet).filter(|region| region.medium.is_water);
        water.map_or(0.0, |region| region.entry(dry, wet))
    }

    /// The share of the capsule's height that is under water.
    pub(super) fn immersion(&self) -> f64 {
        if !self.state.in_water {
            return 0.0;
        }
        if self.settings.buoyancy == 0.0 {
            return 1.0;
        }
        let top = self.state.location + up(self.capsule().half_height);
        1.0 - self.water_line(top, self.state.location) / 2.0
    }

    fn may_jump_out(&mut self) -> bool {
        let (acceleration, capsule) = (self.input.acceleration, self.capsule());
        let Some(pitch) = self.input.pitch else { return false };
        let yaw = self.input.yaw.unwrap_or(self.state.rotation.yaw);
        let view = Rotator { pitch, yaw, roll: 0.0 }.forward();
        let wants_to = acceleration.z > 0.0
            && self.state.velocity.z > 0.0
            && Rotator::towards(view).pitch > self.settings.jump_out_of_water_pitch
            && view.dot(acceleration) > 0.0;
        let ahead = view.flat().direction().times(BANK_REACH * capsule.radius);
        let bank = if wants_to { self.world.sweep(capsule, ahead) } else { None };
        bank.filter(|bank| !bank.obstacle.is_pawn).is_some_and(|bank| {
            let above = capsule.centre + up(self.settings.max_out_of_water_step_height);
            let over =
                self.world.cast_ray(above, bank.impact_normal.times(-BANK_DEPTH * capsule.radius));
            over.is_none_or(|hit| self.is_walkable(&hit))
        })
    }
}
