//! The kinds of root motion source, and the velocity that each gives.

use std::ops::Range;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Curve;
use crate::level::WORLD_LIMIT;
use crate::math::{EPSILON, EngineVector, yaw_of};
use crate::rotator::Rotator;

/// How much faster than planned a restricted move-to may go before it is held back, in cm/s.
const SPEED_SLACK: f64 = 0.5;

/// Movement that a game's code lays over a character's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RootMotionSource {
    /// What it is removed and retargeted by.
    pub name: String,
    /// How it moves the character.
    pub drive: Drive,
    /// In seconds. A negative one never ends. A move-to and a jump need a positive one.
    pub duration: f32,
    /// How long after it is added it starts, in seconds.
    pub delay: f32,
    /// Whether it adds to the velocity, rather than replacing it.
    pub additive: bool,
    /// Of sources that replace the velocity, only the highest applies, and of equals the first.
    pub priority: u16,
    /// Whether its velocity turns with the character.
    pub local_space: bool,
    /// Whether it leaves the vertical velocity alone.
    pub ignore_z: bool,
    /// Whether the slightest upward push lifts the character off the ground.
    pub sensitive_lift_off: bool,
    /// Whether it acts throughout its last move, rather than only for the time that it has left.
    pub whole_last_move: bool,
    /// What becomes of the velocity when it ends.
    pub finish: Finish,
}

/// What a [`RootMotionSource`] does. Lengths are in cm, and speeds in cm/s.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Drive {
    /// One velocity.
    Constant {
        /// Unreal calls it a force.
        velocity: DVec3,
        /// A factor, over the duration.
        strength: Curve<f64>,
    },
    /// Towards a point, or away from it, while the character is near.
    Radial {
        /// That point.
        centre: DVec3,
        /// How near.
        radius: f64,
        /// The speed towards the centre. A negative one pushes away.
        strength: f64,
        /// Replaces the direction towards the centre.
        direction: Option<DVec3>,
        /// Whether the vertical part is dropped.
        horizontal: bool,
        /// A factor, over the radius.
        over_distance: Curve<f64>,
        /// A factor, over the duration. What each falls short of 1 is added up.
        over_time: Curve<f64>,
    },
    /// Along a path, catching up after being blocked. Retargeted, it is a dynamic move-to.
    MoveTo {
        /// Where the path starts.
        start: DVec3,
        /// Where it ends.
        end: DVec3,
        /// Whether it keeps to the planned speed instead of catching up.
        restrict_speed: bool,
        /// Added to the straight path, with X along its yaw.
        offset: Curve<DVec3>,
        /// From the share of the duration to the share of the path.
        time_mapping: Curve<f64>,
    },
    /// Along an arc, without catching up.
    Jump {
        /// Its direction, in degrees.
        yaw: f32,
        /// Its length.
        distance: f64,
        /// Its height.
        height: f64,
        /// Replaces the parabola. X is along the jump, and Z is a share of a height that is not
        /// negative.
        offset: Curve<DVec3>,
        /// From the share of the duration to the share of the path.
        time_mapping: Curve<f64>,
        /// Whether it goes on at its last velocity until it is removed.
        until_removed: bool,
    },
}

/// What becomes of the velocity when a source ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    /// It stays, with an additive source's part.
    #[default]
    Maintain,
    /// Horizontal and upward speed are limited to this, in cm/s.
    Clamp(f64),
    /// It becomes this, in cm/s.
    Set(DVec3),
}

impl Finish {
    pub(super) fn applied_to(self, velocity: DVec3) -> DVec3 {
        match self {
            Self::Maintain => velocity,
            Self::Clamp(most) => velocity.flat().limited_to(most).with_z(velocity.z.min(most)),
            Self::Set(velocity) => velocity,
        }
    }
}

impl RootMotionSource {
    /// One that replaces the velocity, with Unreal's defaults for its kind.
    pub fn new(name: impl Into<String>, drive: Drive, duration: f32) -> Self {
        Self {
            name: name.into(),
            whole_last_move: matches!(drive, Drive::Constant { .. } | Drive::Jump { .. }),
            drive,
            duration,
            delay: 0.0,
            additive: false,
            priority: 0,
            local_space: false,
            ignore_z: false,
            sensitive_lift_off: false,
            finish: Finish::Maintain,
        }
    }

    /// The most speed on a free run from `location`, or that its end leaves, in cm/s.
    pub(super) fn top_speed(&self, mut location: DVec3) -> f64 {
        const SAMPLES: u8 = 32;
        let mut top = if let Finish::Set(velocity) = self.finish { velocity.length() } else { 0.0 };
        match self.drive {
            Drive::Radial { strength, .. } => return top.max(strength.abs()),
            Drive::MoveTo { start, .. } => location = start,
            _ => {}
        }
        let seconds = if self.duration > 0.0 { self.duration } else { 1.0 } / f32::from(SAMPLES);
        for sample in 0..SAMPLES {
            let time = f32::from(sample) * seconds;
            let velocity = self.velocity(time..time + seconds, true, seconds, location);
            location += velocity.times(seconds);
            top = top.max(velocity.length());
        }
        top
    }

    /// The time on its clock at which it ends by itself, in seconds.
    pub(super) fn end(&self) -> Option<f32> {
        let endless = matches!(self.drive, Drive::Jump { until_removed: true, .. });
        (self.duration >= 0.0 && !endless).then_some(self.duration)
    }

    /// The velocity for a move of `seconds` from `location`, in which its clock runs through `time`.
    /// `is_whole` says that it acts throughout, which an old clock is too coarse to show.
    pub(super) fn velocity(
        &self,
        time: Range<f32>,
        is_whole: bool,
        seconds: f32,
        location: DVec3,
    ) -> DVec3 {
        let share = |time: f32| if self.duration > 0.0 { time / self.duration } else { time };
        let (from, to) = (share(time.start), share(time.end));
        let acting = if is_whole { 1.0 } else { f64::from((time.end - time.start) / seconds) };
        let mapped = |curve: &Curve<f64>, share: f32| curve.at(share).unwrap_or(share.into());
        let velocity = match &self.drive {
            Drive::Constant { velocity, strength } => {
                *velocity * strength.at(from).unwrap_or(1.0) * acting
            }
            &Drive::Radial {
                centre,
                radius,
                strength,
                direction,
                horizontal,
                ref over_distance,
                ref over_time,
            } => {
                let distance = centre.distance(location);
                if distance >= radius {
                    return DVec3::ZERO;
                }
                let factor = over_distance.at((distance / radius) as f32).unwrap_or(1.0)
                    + over_time.at(from).unwrap_or(1.0);
                let speed = strength * (factor - 1.0).clamp(0.0, 1.0) * acting;
                let velocity = direction.unwrap_or(centre - location).direction() * speed;
                if horizontal { velocity.flat() } else { velocity }
            }
            Drive::MoveTo { start, end, restrict_speed, offset, time_mapping } => {
                let facing = Rotator::facing(yaw_of(*end - *start)).to_quat();
                let planned = |share: f32| {
                    let along = mapped(time_mapping, share.min(1.0));
                    start.lerp(*end, along) + facing * offset.at(along as f32).unwrap_or_default()
                };
                let velocity = (planned(to) - location).per(seconds);
                let nominal = (planned(to) - planned(from)).per(seconds).length();
                let is_held = *restrict_speed && velocity.length() > nominal + SPEED_SLACK;
                if is_held { velocity.limited_to(nominal) } else { velocity }
            }
            &Drive::Jump { yaw, distance, height, ref offset, ref time_mapping, .. } => {
                let planned = |share: f32| {
                    let along = mapped(time_mapping, share);
                    let arc = DVec3::Z * 4.0 * along * (1.0 - along);
                    let offset = offset.at(along as f32).unwrap_or(arc);
                    let rise = if height >= 0.0 { offset.z * height } else { offset.z };
                    offset.with_z(rise) + DVec3::X * along * distance
                };
                let overrun = (to - 1.0).max(0.0);
                let travel = planned(to - overrun) - planned(from - overrun);
                (Rotator::facing(yaw).to_quat() * travel).per(seconds)
            }
        };
        // A tiny duration can overflow, and nothing that is not a number may reach the state.
        let is_usable = velocity.length_squared().is_finite() && !velocity.nearly_zero(EPSILON);
        if is_usable { velocity.limited_to(WORLD_LIMIT) } else { DVec3::ZERO }
    }
}
