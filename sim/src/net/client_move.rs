//! One move as it travels.

use glam::DVec3;

use crate::collision::Surroundings;
use crate::input::{CustomData, Input};
use crate::level::BodyId;
use crate::mode::Mode;
use crate::state::State;

const STEPS_PER_DEGREE: f32 = 65536.0 / 360.0;

/// One move as a client sent it.
///
/// All but `server_time`, `delta_time` and `outcome` is the client's word, and may be NaN or absurd.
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
    /// Acceleration in world space, flags and control rotation.
    pub input: Input,
    /// Where the client says that the move ended, in cm: in the frame of `base` if there is one.
    pub location: Option<DVec3>,
    /// The body that the client says it ended on.
    pub base: Option<BodyId>,
    /// The mode that the client says it ended in.
    pub mode: Option<Mode>,
    /// The mode that it says a landing would select.
    pub ground_mode: Option<Mode>,
    /// The game's own move data.
    pub custom: &'a [CustomData<'a>],
    /// What the game server made of it.
    pub outcome: Option<ServerOutcome>,
}

/// A game server's pawn once a move has been run and checked, and any claim has been adopted.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ServerOutcome {
    /// In cm, in world space.
    pub location: DVec3,
    /// In cm/s.
    pub velocity: DVec3,
    /// Its mode.
    pub mode: Mode,
    /// Whether the server found the claim wrong, and queued a correction.
    pub corrected: bool,
    /// Whether the server moved its pawn to the claim, or towards it. `None` if it does not say.
    pub adopted: Option<bool>,
}

impl ServerOutcome {
    /// One with no correction, which does not say whether the claim was adopted.
    ///
    /// The caller checks that its numbers are finite and within the world.
    pub fn new(location: DVec3, velocity: DVec3, mode: Mode) -> Self {
        Self { location, velocity, mode, corrected: false, adopted: None }
    }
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

fn rounded(vector: DVec3, steps_per_unit: f64) -> DVec3 {
    (vector * steps_per_unit).round() / steps_per_unit
}

impl Input {
    /// As the wire carries it: acceleration in steps of 0.1, and angles in 16 bits from 0 to 360.
    /// A client simulates with this too.
    #[must_use]
    pub fn quantised(self) -> Self {
        let [yaw, pitch, roll] = [self.yaw, self.pitch, self.roll].map(|angle| {
            angle.map(|angle| {
                f32::from((angle * STEPS_PER_DEGREE).round() as i64 as u16) / STEPS_PER_DEGREE
            })
        });
        Self { acceleration: rounded(self.acceleration, 10.0), yaw, pitch, roll, ..self }
    }
}

impl ClientMove<'_> {
    /// The move of a client that has ended in `state`, with its location in steps of 0.01 cm.
    pub fn claiming(world: &Surroundings, state: &State, timestamp: f32, input: Input) -> Self {
        let (base, location) = relative(world, state);
        let mut sent = Self { timestamp, input, base, ..Self::default() };
        sent.location = Some(rounded(location, 100.0));
        sent.set_packed_mode(state.packed_mode());
        sent
    }

    /// Sets both modes from the byte on the wire. One that the engine never packs is [`Mode::None`].
    pub fn set_packed_mode(&mut self, byte: u8) {
        self.mode = Some(Mode::from_packed(byte).unwrap_or(Mode::None));
        self.ground_mode = Mode::ground_of_packed(byte);
    }

    /// The byte on the wire for its modes.
    pub fn packed_mode(&self) -> Option<u8> {
        Some(self.mode?.packed_with(self.ground_mode.unwrap_or(Mode::Walking)))
    }

    /// The claimed location in world space. `None` too if its base is not in `world`.
    pub fn world_location(&self, world: &Surroundings) -> Option<DVec3> {
        match self.base {
            Some(base) => Some(world.body(base)?.pose.to_world(self.location?)),
            None => self.location,
        }
    }
}

/// A character's base, and its location in that base's frame or else in the world.
pub(super) fn relative(world: &Surroundings, state: &State) -> (Option<BodyId>, DVec3) {
    match state.base {
        // The pose that it was last carried to, which a later move of the base does not change.
        Some(base) if world.body(base.id).is_some() => {
            (Some(base.id), base.pose.to_relative(state.location))
        }
        _ => (None, state.location),
    }
}
