//! Every benefit of the doubt that the judge gives, each with its unit, reason and bound.
//!
//! An allowance refills with time and never with the number of moves, so that sending more moves
//! buys nothing.

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

/// A claim this close to the replay differs only by the wire's rounding to 0.01 cm, in cm.
pub(crate) const ROUNDING: f64 = 0.05;

/// How far a game's contacts may be from ours, in cm: its solver works in f32.
pub(crate) const CONTACT_SLACK: f64 = 1.5;

/// How much steeper than walkable a face may be and still count as floor, as a normal's Z.
/// About 1.5° at the stock limit, for faces that the game and the replay round differently.
pub(crate) const SLOPE_SLACK: f64 = 0.02;

/// Distance that a player may get ahead of the fastest legal run, in cm. It absorbs small
/// corrections and pushes out of geometry, and refills whenever they run slower.
pub(crate) const RUN_AHEAD: f64 = 40.0;

/// Share by which speed may pass its limit for good. A game that keeps positions in f32 rounds
/// one way on a straight run, by up to 3% at 7 km from the origin.
pub(crate) const SPEED_MARGIN: f64 = 0.03;

/// Height that a player may gain over the highest legal arc, in cm: a jump one move early.
pub(crate) const RISE_ABOVE: f64 = 8.0;

/// How fast [`RISE_ABOVE`] refills even on the highest legal arc, in cm/s, against rounding.
pub(crate) const RISE_REFILL: f64 = 5.0;

/// How long a correction, or the news of a server effect, may take to reach a client and show in
/// its moves, in seconds: a slow round trip, and a few more for lost packets.
pub(crate) const IN_FLIGHT: f32 = 2.0;

/// Distance that corrections may move a client to places where the replay never was, in cm. After
/// lost moves, a contact that the real server decides the other way leaves its pawn somewhere else.
pub(crate) const BLIND_SNAPS: f64 = 600.0;

/// How fast [`BLIND_SNAPS`] refills, in cm/s: 1% of the stock top speed.
pub(crate) const BLIND_SNAP_REFILL: f64 = 6.0;

/// How near another pawn or a changing body must be to matter, in cm. A client sees it about a round
/// trip late, in which a runner covers half of this.
pub(crate) const NEAR_BODY: f64 = 500.0;

/// How far from both lines of the replay an ability, a pawn or a base could ever put a client, in
/// cm: the fastest grapple for over a second.
pub(crate) const FAR_LEAP: f64 = 2000.0;

/// The longest time between claims for which the route is taken to be nearly straight, in seconds.
pub(crate) const LONGEST_STRIDE: f64 = 0.3;

/// Clock time that a client can bank, in seconds, so that a burst after a stall is honest.
pub(crate) const CLOCK_BANK: f64 = 2.0;

/// How far a client's clock may lead real time, in seconds: its link may have got faster.
pub(crate) const CLOCK_LEAD: f64 = 0.4;

/// Share by which a client's clock may run fast for good: ten times a poor crystal's error.
pub(crate) const CLOCK_DRIFT: f64 = 0.001;

/// When and where something began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// On the client's clock, in seconds.
    pub(crate) timestamp: f32,
    /// The last believable location, in cm.
    pub(crate) location: Option<DVec3>,
}

/// What a player has drawn from one allowance. Staying under the limit pays it back, but builds no
/// credit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Overdraft {
    owed: f64,
    /// The rest describes the time since nothing was owed.
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) taken: f64,
    pub(crate) allowed: f64,
}

/// One move's use of an allowance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Draw {
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) taken: f64,
    pub(crate) allowed: f64,
    /// What the allowance regains in this move, on top of `allowed`.
    pub(crate) refill: f64,
}

impl Overdraft {
    pub(crate) fn is_owing(&self) -> bool {
        self.owed > ROUNDING
    }

    /// Books a move, and says whether it overdraws an allowance of this `size`.
    pub(crate) fn exceeds(&mut self, size: f64, draw: Draw) -> bool {
        if self.owed <= 0.0 {
            *self = Self { origin: draw.origin, ..Self::default() };
        }
        self.seconds += draw.seconds;
        self.taken += draw.taken;
        self.allowed += draw.allowed;
        self.owed += draw.taken - draw.allowed - draw.refill;
        let exceeded = self.owed > size;
        if exceeded {
            // The excess has been answered for, and rounding alone must not prolong the incident.
            self.owed = size - ROUNDING;
        }
        exceeded
    }
}
