//! Pawns and moving bodies near a pawn. Its client sees them late, so they may hold it up, carry
//! it or push it where the replay has nothing.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Body, BodyId, Bounds, DVec3};

use crate::link::Delays;
use crate::reach::STANDING_GAP;
use crate::tolerance::{IN_FLIGHT, NEAR_BODY};

/// The rate at which a game is taken to report a body's pose, in 1/s. A slower one moves it further
/// each time, and so is taken to be faster.
const UPDATE_RATE: f64 = 60.0;

/// A body this near may be touched, in cm, if it is at rest.
const TOUCHING: f64 = 150.0;

/// The most that another pawn is taken to cover in a second, in cm.
const PAWN_SPEED: f64 = 800.0;

/// How fast a height that held something up is forgotten, in cm/s.
const SINKING: f64 = 200.0;

/// How many pawns are remembered. Once that many have been near, any other may have been too.
const REMEMBERED: usize = 8;

/// What a change to a body was, before and after.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BodyChange(pub(crate) [Option<(Body, Bounds)>; 2]);

impl BodyChange {
    /// Whether the body has been put somewhere else, and has not just moved on.
    pub(crate) fn is_leap(&self) -> bool {
        let [Some((before, _)), Some((after, _))] = &self.0 else { return false };
        before.pose.location.distance_squared(after.pose.location) > NEAR_BODY * NEAR_BODY
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct NearbyBodies {
    /// The highest top among them, in cm, and how many seconds ago the last was seen.
    top: Option<(f64, f32)>,
    /// How fast they could carry the pawn sideways and upward, in cm/s.
    speeds: [f64; 2],
    /// The pawn that the last claim was on, and where that was in cm.
    #[serde(default)]
    ridden: Option<(BodyId, DVec3)>,
    /// The pawns that were last near or teleported, each with the time of that on `now`, in seconds.
    #[serde(default)]
    met: [Option<(BodyId, f64)>; REMEMBERED],
    #[serde(default)]
    now: f64,
}

impl NearbyBodies {
    /// How near another pawn must be for the client to meet it where it was a round trip ago, in cm.
    pub(super) fn range(delays: &Delays) -> f64 {
        (TOUCHING + PAWN_SPEED * f64::from(delays.deadline) / 2.0).min(NEAR_BODY)
    }

    pub(super) fn age(&mut self, seconds: f32) {
        self.now += f64::from(seconds);
        if let Some((_, age)) = &mut self.top {
            *age += seconds;
            let kept =
                if *age > IN_FLIGHT { 0.0 } else { 1.0 - f64::from(seconds / IN_FLIGHT) / 2.0 };
            self.speeds = self.speeds.map(|speed| speed * kept.max(0.0));
        }
    }

    pub(super) fn note_pawn(&mut self, id: BodyId, bounds: &Bounds) {
        self.note_top(bounds.max.z);
        self.meet(id);
    }

    pub(super) fn meet(&mut self, id: BodyId) {
        let rank = |it: &Option<(BodyId, f64)>| match *it {
            Some((other, _)) if other == id => f64::NEG_INFINITY,
            Some((_, time)) => time,
            None => f64::MIN,
        };
        if let Some(place) = self.met.iter_mut().min_by(|a, b| rank(a).total_cmp(&rank(b))) {
            *place = Some((id, self.now));
        }
    }

    /// Whether the client may still have the pawn `id` within its reach, which is `distance` cm
    /// from its last claim. While its moves waited, one may have come and gone unseen.
    pub(super) fn has_met(&self, id: BodyId, distance: f64, delays: &Delays) -> bool {
        let since = self.now - f64::from(IN_FLIGHT + delays.deadline + delays.correction);
        let lately = || self.met.iter().flatten().filter(|it| it.1 >= since);
        distance <= NEAR_BODY + PAWN_SPEED * f64::from(delays.wait)
            || lately().any(|it| it.0 == id)
            || lately().count() == REMEMBERED
    }

    fn note_top(&mut self, top: f64) {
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

    /// Takes the pawn that a claim is on, if any. Gives how far that has moved in cm, if the last
    /// claim was on it too.
    pub(super) fn ride(&mut self, ridden: Option<(BodyId, DVec3)>) -> DVec3 {
        match (std::mem::replace(&mut self.ridden, ridden), ridden) {
            (Some((last, from)), Some((pawn, to))) if last == pawn => to - from,
            _ => DVec3::ZERO,
        }
    }

    pub(super) fn speeds(&self) -> [f64; 2] {
        self.speeds
    }

    /// Whether feet at this height could stand on something that the client still sees.
    pub(super) fn could_hold(&self, feet: f64, deadline: f32) -> bool {
        self.top.is_some_and(|(top, age)| age <= deadline && feet <= top + STANDING_GAP)
    }
}
