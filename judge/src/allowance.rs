//! The benefits of the doubt that no profile changes, each with its unit, reason and bound.
//!
//! An allowance refills with time and never with the number of moves, so that sending more moves
//! buys nothing.

use surefoot_sim::{DVec2, DVec3, Positions};

/// A claim this close to the replay differs only by the wire's rounding to 0.01 cm, in cm.
pub(crate) const ROUNDING: f64 = 0.05;

/// How far a game's contacts may be from ours, in cm: its solver works in f32.
pub(crate) const CONTACT_SLACK: f64 = 1.5;

/// How much steeper than walkable a face may be and still count as floor, as a normal's Z.
/// About 1.5° at the stock limit, for faces that the game and the replay round differently.
pub(crate) const SLOPE_SLACK: f64 = 0.02;

/// How fast the allowance for height refills even on the highest legal arc, in cm/s, against rounding.
pub(crate) const RISE_REFILL: f64 = 5.0;

/// The share of a fall by which it refills on top of that. A graze leaves the game's speed a little
/// different from ours for the rest of the way down.
pub(crate) const FALL_SLACK: f64 = 0.05;

/// How long a correction, or the news of a server effect, may take to reach a client and show in
/// its moves, in seconds: a slow round trip, and a few more for lost packets.
pub(crate) const IN_FLIGHT: f32 = 2.0;

/// How much later it can be after a silence, in seconds. A server that has moved a pawn on by
/// itself ignores its client until that has caught up.
pub(crate) const CATCHING_UP: f32 = 2.0;

/// Distance that corrections may move a client to places where the replay never was. After lost
/// moves, a contact that the real server decides the other way leaves its pawn somewhere else. It
/// never takes a client further than a legal run could have gone.
pub(crate) const BLIND_SNAPS: Budget = Budget { size: 1200.0, refill: 60.0 };

/// Distance that pawns and moving bodies, which a client sees late, may push it unseen.
pub(crate) const SHOVES: Budget = Budget { size: 500.0, refill: 30.0 };

/// Height that edges and slopes may give a falling character. A landing, a step and a fall can
/// follow each other within one move, and a correction too small to see can put off a fall.
pub(crate) const BUMPS: Budget = Budget { size: 60.0, refill: 3.0 };

/// Breaches that are let pass amid edges, pawns and effects, where a centimetre can send the game
/// and the reference different ways. It counts them, and never allows a lead over the best legal run.
pub(crate) const DOUBTS: Budget = Budget { size: 1.0, refill: 1.0 / 30.0 };

/// Breaches that nothing else explains, where the replay has already shown itself a poor guide. It
/// counts them.
pub(crate) const LAST_RESORTS: Budget = Budget { size: 1.0, refill: 1.0 / 60.0 };

/// Single strides that are out of line, where contacts or corrections may have put them so. It counts them.
pub(crate) const LEAPS: Budget = Budget { size: 6.0, refill: 0.2 };

/// The most moves a second in which a game that keeps positions in f32 rounds them.
const F32_MOVE_RATE: f64 = 500.0;

/// How near another pawn or a changing body must be to matter, in cm. A client sees it about a round
/// trip late, in which a runner covers half of this.
pub(crate) const NEAR_BODY: f64 = 500.0;

/// How far from both lines of the replay an ability, a pawn or a base could ever put a client, in
/// cm: the fastest grapple for over a second.
pub(crate) const FAR_LEAP: f64 = 2000.0;

/// The longest time between claims for which the route is taken to be nearly straight, in seconds.
pub(crate) const LONGEST_STRIDE: f64 = 0.3;

/// The speed that rounding can add at `location`, in cm/s. An f32 rounds one way on a straight run.
pub(crate) fn rounding_speed(positions: Positions, location: DVec3) -> f64 {
    if positions == Positions::F64 {
        return 0.0;
    }
    let half_step = |at: f64| f64::from((at.abs() as f32).next_up() - at.abs() as f32) / 2.0;
    DVec2::new(half_step(location.x), half_step(location.y)).length() * F32_MOVE_RATE
}

/// How long a client may take to act on news that is sent reliably, in seconds. Each lost packet
/// costs another round trip, and even a link that has shown no loss may lose one.
pub(crate) fn patience(round_trip: f32, loses_packets: bool) -> f32 {
    if loses_packets { 4.0 * round_trip + 1.0 } else { 2.0 * round_trip + 0.2 }
}

/// An allowance that is spent in lumps.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    /// In cm, unless it is a count.
    pub(crate) size: f64,
    /// In a second.
    pub(crate) refill: f64,
}

impl Budget {
    /// Adds `cost` to what is `spent` of it, unless that is too much.
    pub(crate) fn pays(self, spent: &mut f64, cost: f64) -> bool {
        let pays = *spent + cost <= self.size;
        *spent += if pays { cost } else { 0.0 };
        pays
    }

    pub(crate) fn refill(self, spent: &mut f64, seconds: f32) {
        if *spent > 0.0 {
            *spent = (*spent - self.refill * f64::from(seconds)).max(0.0);
        }
    }
}
