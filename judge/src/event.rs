//! What a game server tells the judge, besides its clients' moves.

use surefoot_sim::{Body, BodyId, DVec3, Effect, Mode, MovementOverrides, ServerOutcome};

/// Something that the game server did to a player's pawn.
///
/// The caller checks that its numbers are finite and within the world.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// The player has a new pawn, at rest, whose clock starts again.
    Spawn {
        /// The capsule's centre, in cm.
        location: DVec3,
        /// The way it faces, in degrees.
        yaw: f32,
        /// The id under which it and other pawns block each other. Without one they do not.
        body: Option<BodyId>,
    },
    /// The pawn is gone.
    Despawn,
    /// The game's code acted on the pawn.
    Effect(Effect),
    /// The pawn's time now runs at this multiple of real time.
    TimeDilation(f32),
    /// The client was silent, so the server ran its last input again.
    ForcedUpdate {
        /// The time that it simulated.
        seconds: f32,
        /// Its pawn afterwards, which is neither corrected nor adopted.
        outcome: Option<ServerOutcome>,
    },
    /// A correction went out to the client. The network may still lose it.
    CorrectionSent {
        /// The timestamp of the move that it answers. That is the client's word, and may be NaN.
        timestamp: f32,
        /// In cm: in the frame of `base` if there is one, and otherwise in world space.
        location: DVec3,
        /// In cm/s, in world space.
        velocity: DVec3,
        /// The mode that it sets.
        mode: Mode,
        /// The body that it puts the pawn on.
        base: Option<BodyId>,
    },
    /// Whether the server adopts whatever the client claims, from now on.
    ClientAuthority(bool),
    /// Something else moves the pawn from now on, such as a vehicle.
    Suspend,
    /// The pawn moves by itself again.
    Resume,
    /// These movement settings hold for the pawn from now on.
    Parameters(Box<MovementOverrides>),
    /// The player's round-trip time, in seconds.
    RoundTrip(f32),
}

/// Something that concerns the whole match. The caller checks its numbers too.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum WorldEvent {
    /// A body appeared or moved.
    PlaceBody(BodyId, Body),
    /// A body vanished.
    RemoveBody(BodyId),
    /// Events were lost on the way to the judge, so every player's next claim is a new start.
    DataDropped,
    /// The pawn of a player who is not in this judge moved, or vanished. A judge that has the whole
    /// match moves its pawns by itself.
    AbsentPawn(BodyId, Option<Body>),
    /// The game server froze for this many seconds. A judge that has the whole match sees that by
    /// itself, from everybody's silence.
    ServerStall(f64),
}

/// Whether a match tells the judge about everything that its server does to pawns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effects {
    /// Every launch, teleport and the like arrives as a [`ServerEvent`].
    Reported,
    /// Some may be left out, so whatever one could explain is unverified.
    Unreported,
}
