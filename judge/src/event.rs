//! What a game server tells the judge: its clients' moves, and what it did to their pawns.

use surefoot_sim::{DVec3, Input, Mode};

/// One move as a client sent it.
///
/// Every number but `server_time` and `delta_time` is the client's word, and may be NaN or absurd.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientMove<'a> {
    /// The client's clock at the end of the move, in seconds.
    pub timestamp: f32,
    /// When the game server received the move, in seconds of real time from any origin.
    pub server_time: Option<f64>,
    /// The Δt that the server used, in seconds. It overrides the one from timestamps.
    pub delta_time: Option<f32>,
    /// The move's place in its packet.
    pub kind: MoveKind,
    /// Acceleration, flags and control rotation.
    pub input: Input,
    /// Where the client says that the move ended, in cm.
    pub location: Option<DVec3>,
    /// The mode that the client says it ended in.
    pub mode: Option<Mode>,
    /// The game's own move data.
    pub custom: &'a [CustomData<'a>],
}

/// A move's place in its packet. Only a new move's claim is checked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MoveKind {
    /// The latest move.
    #[default]
    New,
    /// The move before it, which was held back to save packets.
    Pending,
    /// An important move sent again, and usually stale.
    Old,
}

/// One named piece of custom move data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CustomData<'a> {
    /// The name that the profile knows it by, such as `wall_normal`.
    pub name: &'a str,
    /// Its value.
    pub value: CustomValue,
}

/// The value of a piece of custom move data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum CustomValue {
    /// A number, or a boolean as 0 or 1.
    Number(f64),
    /// A direction or a place.
    Vector(DVec3),
}

/// Something that the game server did to a player's pawn.
///
/// The caller checks that its numbers are finite and within the world.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// The player has a new pawn, at rest, whose clock starts again.
    Spawn {
        /// The capsule's centre, in cm.
        location: DVec3,
        /// The way it faces, in degrees.
        yaw: f32,
    },
    /// The pawn is gone.
    Despawn,
    /// The pawn was put somewhere else, keeping its velocity.
    Teleport {
        /// The capsule's centre, in cm.
        location: DVec3,
    },
    /// The pawn was thrown into the air.
    Launch {
        /// The velocity that replaces its own, in cm/s.
        velocity: DVec3,
    },
    /// The pawn's time now runs at this multiple of real time.
    TimeDilation(f32),
    /// Something else moves the pawn from now on, such as a vehicle.
    Suspend,
    /// The pawn moves by itself again.
    Resume,
}

/// Whether a match tells the judge about everything that its server does to pawns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effects {
    /// Every launch, teleport and the like arrives as a [`ServerEvent`].
    Reported,
    /// Some may be left out, so whatever one could explain is unverified.
    Unreported,
}
