//! What a game server reports to Surefoot, in the form of the API.

use surefoot_proto::v1::{self, event::Kind, push, root_motion_source as source};
use surefoot_sim::{
    Body, BodyId, BodyRole, ClientMove, Correction, Curve, CustomValue, DQuat, DVec3, Drive,
    Effect, Finish, MoveKind, RootMotionSource, ServerOutcome,
};

/// A location, a velocity or a direction.
pub fn vector(DVec3 { x, y, z }: DVec3) -> v1::Vector {
    v1::Vector { x, y, z }
}

fn quaternion(rotation: DQuat) -> v1::Quaternion {
    let [x, y, z, w] = rotation.to_array();
    v1::Quaternion { x, y, z, w }
}

fn body_id(BodyId { component, bone }: BodyId) -> v1::BodyId {
    v1::BodyId { component, bone }
}

/// `delta_time` is 0 unless the server used another than the timestamps give.
pub fn client_move(sent: &ClientMove<'_>, delta_time: f32) -> Kind {
    let custom = sent.custom.iter().map(|data| v1::CustomData {
        name: data.name.to_owned(),
        value: match data.value {
            CustomValue::Number(number) => Some(v1::custom_data::Value::Number(number)),
            CustomValue::Vector(value) => Some(v1::custom_data::Value::Vector(vector(value))),
            _ => None,
        },
    });
    let kind = match sent.kind {
        MoveKind::New => v1::MoveKind::New,
        MoveKind::Pending => v1::MoveKind::Pending,
        MoveKind::Old => v1::MoveKind::Old,
    };
    let input = sent.input;
    let [pitch, roll] = [input.pitch, input.roll].map(Option::unwrap_or_default);
    Kind::Move(v1::Move {
        timestamp: sent.timestamp,
        kind: kind.into(),
        acceleration: Some(vector(input.acceleration)),
        flags: input.flags.into(),
        control_rotation: input.yaw.map(|yaw| v1::ControlRotation { yaw, pitch, roll }),
        location: sent.location.map(vector),
        claimed_mode: sent
            .packed_mode()
            .map(|byte| v1::r#move::ClaimedMode::PackedMode(byte.into())),
        custom: custom.collect(),
        delta_time,
        base: sent.base.map(body_id),
        outcome: sent.outcome.map(|it| Box::new(outcome(it))),
    })
}

/// What the server made of a move or a forced update.
pub fn outcome(outcome: ServerOutcome) -> v1::MoveOutcome {
    v1::MoveOutcome {
        location: Some(vector(outcome.location)),
        velocity: Some(vector(outcome.velocity)),
        packed_mode: outcome.mode.packed().into(),
        corrected: outcome.corrected,
        adopted: outcome.adopted,
    }
}

/// For the correction that answers the move with this timestamp.
pub fn correction_sent(timestamp: f32, correction: &Correction) -> Kind {
    Kind::CorrectionSent(v1::CorrectionSent {
        timestamp,
        location: Some(vector(correction.location())),
        velocity: Some(vector(correction.velocity())),
        packed_mode: correction.mode().packed().into(),
        base: correction.base().map(body_id),
    })
}

/// For one of the level's own bodies. `None` is one that is gone.
pub(crate) fn level_body(id: BodyId, body: Option<Body>) -> Kind {
    let id = Some(body_id(id));
    let Some(body) = body else { return Kind::RemoveBody(v1::RemoveBody { id }) };
    Kind::PlaceBody(Box::new(v1::PlaceBody {
        id,
        location: Some(vector(body.pose.location)),
        rotation: Some(quaternion(body.pose.rotation)),
        velocity: Some(vector(body.velocity)),
        angular_velocity: Some(vector(body.angular_velocity)),
        role: if body.role == BodyRole::Physics {
            v1::BodyRole::Physics
        } else {
            v1::BodyRole::Scenery
        }
        .into(),
        ..v1::PlaceBody::default()
    }))
}

/// `None` for an effect that is newer than this crate.
pub fn effect(effect: &Effect) -> Option<Kind> {
    let some = |value| Some(vector(value));
    let push = |kind| Kind::Push(v1::Push { kind: Some(kind) });
    Some(match effect.clone() {
        Effect::Teleport(location) => Kind::Teleport(v1::Teleport { location: some(location) }),
        Effect::Launch(velocity) => Kind::Launch(v1::Launch { velocity: some(velocity) }),
        Effect::Velocity(velocity) => push(push::Kind::Velocity(vector(velocity))),
        Effect::VelocityChange(change) => push(push::Kind::VelocityChange(vector(change))),
        Effect::Impulse(impulse) => push(push::Kind::Impulse(vector(impulse))),
        Effect::Force(force) => push(push::Kind::Force(vector(force))),
        Effect::Mode(mode) => {
            Kind::ModeChange(v1::ModeChange { packed_mode: mode.packed().into() })
        }
        Effect::Gravity(direction) => Kind::Gravity(v1::Gravity { direction: some(direction) }),
        Effect::Grant { name, granted } => Kind::Grant(v1::Grant { name, granted }),
        Effect::Animation { translation, rotation } => Kind::Animation(v1::Animation {
            translation: some(translation),
            rotation: Some(quaternion(rotation)),
        }),
        Effect::AddRootMotion(source) => Kind::AddRootMotion(Box::new(root_motion(&source))),
        Effect::RemoveRootMotion(name) => Kind::RemoveRootMotion(v1::RemoveRootMotion { name }),
        Effect::RetargetRootMotion { name, target } => {
            Kind::RetargetRootMotion(v1::RetargetRootMotion { name, target: some(target) })
        }
        _ => return None,
    })
}

fn root_motion(source: &RootMotionSource) -> v1::RootMotionSource {
    v1::RootMotionSource {
        name: source.name.clone(),
        duration: source.duration,
        delay: source.delay,
        additive: source.additive,
        priority: source.priority.into(),
        local_space: source.local_space,
        ignore_z: source.ignore_z,
        sensitive_lift_off: source.sensitive_lift_off,
        whole_last_move: source.whole_last_move,
        finish: match source.finish {
            Finish::Maintain => None,
            Finish::Clamp(speed) => Some(source::Finish::ClampSpeed(speed)),
            Finish::Set(velocity) => Some(source::Finish::SetVelocity(vector(velocity))),
        },
        drive: drive(source.drive.clone()),
    }
}

fn drive(drive: Drive) -> Option<source::Drive> {
    let factors = |curve: Curve<f64>| {
        curve.keys().iter().map(|&(at, value)| v1::CurveKey { at, value }).collect()
    };
    let offsets = |curve: Curve<DVec3>| {
        curve
            .keys()
            .iter()
            .map(|&(at, offset)| v1::OffsetKey { at, offset: Some(vector(offset)) })
            .collect()
    };
    Some(match drive {
        Drive::Constant { velocity, strength } => source::Drive::Constant(v1::ConstantDrive {
            velocity: Some(vector(velocity)),
            strength: factors(strength),
        }),
        Drive::Radial {
            centre,
            radius,
            strength,
            direction,
            horizontal,
            over_distance,
            over_time,
        } => source::Drive::Radial(v1::RadialDrive {
            centre: Some(vector(centre)),
            radius,
            strength,
            direction: direction.map(vector),
            horizontal,
            over_distance: factors(over_distance),
            over_time: factors(over_time),
        }),
        Drive::MoveTo { start, end, restrict_speed, offset, time_mapping } => {
            source::Drive::MoveTo(v1::MoveToDrive {
                start: Some(vector(start)),
                end: Some(vector(end)),
                restrict_speed,
                offset: offsets(offset),
                time_mapping: factors(time_mapping),
            })
        }
        Drive::Jump { yaw, distance, height, offset, time_mapping, until_removed } => {
            let (offset, time_mapping) = (offsets(offset), factors(time_mapping));
            source::Drive::Jump(v1::JumpDrive {
                yaw,
                distance,
                height,
                offset,
                time_mapping,
                until_removed,
            })
        }
        _ => return None,
    })
}
