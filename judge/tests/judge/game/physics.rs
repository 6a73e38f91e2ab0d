//! Walking and falling by the engine's published formulas. It shares no code with the simulation.

use surefoot_sim::{DVec2, DVec3, Mode};

use crate::log::STANDING;

/// How far a walker's capsule is above its floor, in cm.
const FLOOR_GAP: f64 = 2.15;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pawn {
    pub(crate) at: DVec3,
    pub(crate) velocity: DVec3,
    pub(crate) mode: Mode,
    /// A mode that a client claims for this move in place of its own.
    pub(crate) false_mode: Option<Mode>,
}

/// One move, before it is run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Step {
    /// The client's clock at its end, in seconds.
    pub(crate) time: f64,
    pub(crate) seconds: f64,
    /// The input's direction, or zero. The pawn always faces +X.
    pub(crate) way: DVec2,
    pub(crate) jumps: bool,
    /// Any flags besides the jump's.
    pub(crate) flags: u8,
}

impl Step {
    /// Whether the clock passes `time` in this move.
    pub(crate) fn passes(&self, time: f64) -> bool {
        (self.time - self.seconds..self.time).contains(&(time + 1e-4))
    }

    /// Whether it passes a multiple of `period`, other than 0.
    pub(crate) fn begins_a_period(&self, period: f64) -> bool {
        self.passes(period * (self.time / period).floor().max(1.0))
    }
}

/// In cm and seconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Physics {
    pub(crate) top_speed: f64,
    pub(crate) acceleration: f64,
    pub(crate) friction: f64,
    pub(crate) air_control: f64,
    pub(crate) jump_speed: f64,
    pub(crate) gravity: f64,
    /// The height of the level floor under the pawn.
    pub(crate) floor: f64,
}

/// The engine's defaults.
pub(crate) const STOCK: Physics = Physics {
    top_speed: 600.0,
    acceleration: 2048.0,
    friction: 8.0,
    air_control: 0.05,
    jump_speed: 420.0,
    gravity: 980.0,
    floor: 0.0,
};

impl Physics {
    pub(crate) fn run(&self, pawn: &mut Pawn, step: &Step) {
        if pawn.mode != Mode::Walking || pawn.at.z > self.floor + STANDING + 45.0 {
            pawn.mode = Mode::Falling;
        } else if step.jumps {
            (pawn.mode, pawn.velocity.z) = (Mode::Falling, self.jump_speed);
        }
        let mut left = step.seconds;
        while left > 1e-6 {
            let seconds = if left > 0.05 { (left / 2.0).min(0.05) } else { left };
            left -= match pawn.mode {
                Mode::Walking => self.walk(pawn, step.way, seconds),
                _ => self.fall(pawn, step.way, seconds),
            };
        }
    }

    /// Returns the seconds that it used, as `fall` does.
    fn walk(&self, pawn: &mut Pawn, way: DVec2, seconds: f64) -> f64 {
        let before = pawn.velocity.truncate();
        let mut velocity = before.lerp(way * before.length(), (self.friction * seconds).min(1.0));
        if way == DVec2::ZERO || self.is_too_fast(before) {
            let is_pushed_on = way.dot(before) > 0.0;
            let least = if is_pushed_on { self.top_speed } else { 0.0 };
            velocity =
                before.normalize_or_zero() * self.braked(before.length(), seconds).max(least);
        }
        pawn.velocity = self.accelerated(velocity, way * self.acceleration * seconds).extend(0.0);
        pawn.at = (pawn.at + pawn.velocity * seconds).with_z(self.floor + STANDING);
        seconds
    }

    fn fall(&self, pawn: &mut Pawn, way: DVec2, seconds: f64) -> f64 {
        let before = pawn.velocity;
        let boost = if before.truncate().length() < 25.0 { 2.0 } else { 1.0 };
        let gain = way * self.acceleration * self.air_control * boost * seconds;
        let vertical = (before.z - self.gravity * seconds).max(-4000.0);
        pawn.velocity = self.accelerated(before.truncate(), gain).extend(vertical);
        let travel = before.midpoint(pawn.velocity) * seconds;
        let room = pawn.at.z - (self.floor + STANDING - FLOOR_GAP);
        if -travel.z < room {
            pawn.at += travel;
            return seconds;
        }
        // A sweep stops a little short of what it hits.
        let pull_back = (0.1 * travel.length()).clamp(0.1, 1.0) + 0.001 * travel.length();
        let share = (room / -travel.z - pull_back / travel.length()).max(0.0);
        pawn.at = (pawn.at + travel * share).with_z(self.floor + STANDING);
        (pawn.mode, pawn.velocity.z) = (Mode::Walking, 0.0);
        share * seconds
    }

    fn is_too_fast(&self, velocity: DVec2) -> bool {
        velocity.length_squared() > 1.01 * self.top_speed * self.top_speed
    }

    /// Speed that is over the limit is kept, and not added to.
    fn accelerated(&self, velocity: DVec2, gain: DVec2) -> DVec2 {
        let limit = if self.is_too_fast(velocity) { velocity.length() } else { self.top_speed };
        (velocity + gain).clamp_length_max(limit)
    }

    fn braked(&self, speed: f64, seconds: f64) -> f64 {
        let parts = if seconds > 1.0 / 33.0 { 2 } else { 1 };
        let part = seconds / f64::from(parts);
        let brake = |speed: f64, _| speed * (1.0 - 2.0 * self.friction * part) - 2048.0 * part;
        Some((0..parts).fold(speed, brake)).filter(|&speed| speed > 10.0).unwrap_or(0.0)
    }
}

pub(crate) fn stock(pawn: &mut Pawn, step: &Step) {
    STOCK.run(pawn, step);
}

/// The top speed of a game in which it is 680 cm/s forwards, 500 sideways and 320 backwards.
pub(crate) fn by_direction(step: &Step) -> Physics {
    Physics { top_speed: 500.0 + 180.0 * step.way.x, ..STOCK }
}
