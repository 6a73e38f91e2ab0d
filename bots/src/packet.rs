//! What a client and its game server say to each other.

use surefoot_proto::v1;
use surefoot_sim::{DVec3, Input, Mode, State};

/// One move as it travels, rounded as Unreal rounds it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SentMove {
    pub(crate) kind: v1::MoveKind,
    pub(crate) timestamp: f32,
    pub(crate) input: Input,
    pub(crate) location: DVec3,
    pub(crate) mode: Mode,
    pub(crate) wall_normal: Option<DVec3>,
}

/// Up to three moves: an old one, a pending one and a new one, in that order.
#[derive(Debug, Clone)]
pub(crate) struct Packet {
    pub(crate) moves: Vec<SentMove>,
    /// Stands for a game that believes its clients: the server takes this state as its own.
    pub(crate) trusted: Option<State>,
}

/// The server's answer to the move with this timestamp.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reply {
    pub(crate) timestamp: f32,
    /// `None` acknowledges the move.
    pub(crate) correction: Option<State>,
}

/// Rounds each component to a multiple of 1 / `steps_per_unit`.
pub(crate) fn rounded(vector: DVec3, steps_per_unit: f64) -> DVec3 {
    (vector * steps_per_unit).round() / steps_per_unit
}

/// The input as the server will see it. The client simulates with this too.
pub(crate) fn as_sent(input: Input) -> Input {
    const STEPS_PER_DEGREE: f32 = 65536.0 / 360.0;
    let mut sent = input;
    sent.acceleration = rounded(input.acceleration, 10.0);
    sent.yaw = input.yaw.map(|yaw| (yaw * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE);
    sent
}

pub(crate) fn to_wire(vector: DVec3) -> v1::Vector {
    v1::Vector { x: vector.x, y: vector.y, z: vector.z }
}

impl SentMove {
    /// The move as a game server reports it to Surefoot.
    pub(crate) fn to_wire(self, normal_name: &str) -> v1::Move {
        let custom = self.wall_normal.map(|normal| v1::CustomData {
            name: normal_name.to_owned(),
            value: Some(v1::custom_data::Value::Vector(to_wire(normal))),
        });
        v1::Move {
            timestamp: self.timestamp,
            kind: self.kind.into(),
            acceleration: Some(to_wire(self.input.acceleration)),
            flags: self.input.flags.into(),
            control_rotation: self.input.yaw.map(|yaw| v1::ControlRotation { yaw, pitch: 0.0 }),
            location: Some(to_wire(self.location)),
            claimed_mode: Some(v1::r#move::ClaimedMode::PackedMode(self.mode.packed().into())),
            custom: custom.into_iter().collect(),
            ..v1::Move::default()
        }
    }
}
