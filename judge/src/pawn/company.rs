//! Pawns and moving bodies near a pawn. Its client sees them late, so they may hold it up, carry
//! it or push it where the replay has nothing.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Body, Bounds, DVec3};

use crate::allowance::{IN_FLIGHT, NEAR_BODY, SHOVES};
use crate::reach::{Powers, STANDING_GAP};

/// The rate at which a game is taken to report a body's pose, in 1/s. A slower one moves it further
/// each time, and so is given more leeway.
const UPDATE_RATE: f64 = 60.0;

/// A body this near may be touched, in cm, if it is at rest.
const TOUCHING: f64 = 150.0;

/// How fast a height that held something up is forgotten, in cm/s.
const SINKING: f64 = 200.0;

/// The longest push in one stride, in cm: the engine's limit out of a pawn, and half as much again.
const LONGEST_SHOVE: f64 = 150.0;

/// What a change to a body was, before and after.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BodyChange(pub(crate) [Option<(Body, Bounds)>; 2]);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Company {
    /// The highest top among them, in cm, and how many seconds ago the last was seen.
    top: Option<(f64, f32)>,
    /// How fast they could carry the pawn sideways and upward, in cm/s.
    speeds: [f64; 2],
    /// How much of [`SHOVES`] is used up, in cm.
    shoved: f64,
}

impl Company {
    pub(super) fn age(&mut self, seconds: f32) {
        SHOVES.refill(&mut self.shoved, seconds);
        if let Some((_, age)) = &mut self.top {
            *age += seconds;
            let kept =
                if *age > IN_FLIGHT { 0.0 } else { 1.0 - f64::from(seconds / IN_FLIGHT) / 2.0 };
            self.speeds = self.speeds.map(|speed| speed * kept.max(0.0));
        }
    }

    pub(super) fn note_top(&mut self, top: f64) {
        let earlier = self
            .top
            .filter(|it| it.1 <= IN_FLIGHT)
            .map_or(top, |(top, age)| top - SINKING * f64::from(age));
        self.top = Some((top.max(earlier), 0.0));
    }

    /// Says whether the change was near `location`.
    pub(super) fn note_change(&mut self, BodyChange(states): &BodyChange, location: DVec3) -> bool {
        let distance = states
            .iter()
            .flatten()
            .map(|(_, it)| it.distance_to(location))
            .fold(f64::INFINITY, f64::min);
        if distance > NEAR_BODY {
            return false;
        }
        states.iter().flatten().for_each(|(_, bounds)| self.note_top(bounds.max.z));
        if let [Some((before, _)), Some((after, _))] = states {
            let moved =
                (after.pose.to_world(before.pose.to_relative(location)) - location) * UPDATE_RATE;
            let spin =
                after.angular_velocity.map(f64::to_radians).cross(location - after.pose.location);
            for velocity in [moved, after.velocity + spin] {
                if distance <= TOUCHING + velocity.length() / 2.0 {
                    let [sideways, upward] = self.speeds;
                    self.speeds =
                        [sideways.max(velocity.truncate().length()), upward.max(velocity.z)];
                }
            }
        }
        true
    }

    pub(super) fn speeds(&self) -> [f64; 2] {
        self.speeds
    }

    /// Whether feet at this height could stand on something that the client still sees.
    pub(super) fn could_hold(&self, feet: f64, patience: f32) -> bool {
        self.top.is_some_and(|(top, age)| age <= patience && feet <= top + STANDING_GAP)
    }

    /// Puts a `slip` in cm, which left the feet at this height, down to a push, if that can be.
    pub(super) fn pays_for(
        &mut self,
        powers: &Powers,
        (slip, cost): (f64, f64),
        feet: Option<f64>,
        patience: f32,
    ) -> bool {
        // A client that steps onto a base is seen to leap by as much as its view of the base is late.
        let late = (self.speeds[0] + self.speeds[1]) * f64::from(patience);
        let is_low = feet.is_none_or(|feet| {
            self.could_hold(feet - powers.step_height - powers.full_jump(), patience)
        });
        is_low
            && slip <= LONGEST_SHOVE + late
            && SHOVES.pays(&mut self.shoved, cost.max(slip - late))
    }
}
