//! How exactly a game's numbers can be known, and how long its messages take. No profile changes these.

use surefoot_sim::{DVec2, DVec3, Positions};

/// A claim this close to the replay differs only by the wire's rounding to 0.01 cm, in cm.
pub(crate) const ROUNDING: f64 = 0.05;

/// How far a game's contacts may be from ours, in cm: its solver works in f32.
pub(crate) const CONTACT_SLACK: f64 = 1.5;

/// How much steeper than walkable a face may be and still count as floor, as a normal's Z.
/// About 1.5° at the stock limit, for faces that the game and the replay round differently.
pub(crate) const SLOPE_SLACK: f64 = 0.02;

/// How long a correction, or the news of a server effect, may take to reach a client and show in
/// its moves if no round trip is reported, in seconds: a slow one, and a few more for lost packets.
pub(crate) const IN_FLIGHT: f32 = 2.0;

/// How near a changing body, or at most another pawn, must be to matter, in cm. A client sees it
/// about a round trip late, in which a runner covers half of this.
pub(crate) const NEAR_BODY: f64 = 500.0;

/// The longest time between claims for which the route is taken to be nearly straight, in seconds.
pub(crate) const LONGEST_SEGMENT: f64 = 0.3;

/// A pawn that rattles in a crevice gets on no faster than this, in cm/s.
pub(crate) const HELD_UP: f64 = 150.0;

/// The most moves a second in which a game that keeps positions in f32 rounds them.
const F32_MOVE_RATE: f64 = 500.0;

/// Whether rounding at `location` can put a capsule into a single wall, or stop it dead in a corner.
pub(crate) fn is_coarse(positions: Positions, location: DVec3) -> bool {
    /// In cm/s.
    const COARSE: f64 = 3.0;
    rounding_speed(positions, location) > COARSE
}

/// The speed that rounding can add at `location`, in cm/s. An f32 rounds one way on a straight run.
pub(crate) fn rounding_speed(positions: Positions, location: DVec3) -> f64 {
    if positions == Positions::F64 {
        return 0.0;
    }
    let half_step = |at: f64| f64::from((at.abs() as f32).next_up() - at.abs() as f32) / 2.0;
    DVec2::new(half_step(location.x), half_step(location.y)).length() * F32_MOVE_RATE
}
