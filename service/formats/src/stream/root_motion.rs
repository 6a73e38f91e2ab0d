//! Root motion sources.

use std::ops::RangeInclusive;

use surefoot_proto::v1::{self as wire, root_motion_source as source};
use surefoot_sim::{Curve, DVec3, Drive, Finish, RootMotionSource, WORLD_LIMIT};

use super::fields::{
    ANGLE, ANY, FieldError, Result, check_name, in_world, in_world_or_zero, present, within,
};

const CURVE_KEYS: usize = 64;
/// In seconds.
const LONGEST: f32 = 1e6;
const SHARE: RangeInclusive<f32> = -1e6..=1e6;

/// Its errors name fields from the source down.
pub(super) fn source(sent: wire::RootMotionSource) -> Result<RootMotionSource> {
    check_name("name", &sent.name, false)?;
    let drive = drive(present("drive", sent.drive)?)?;
    let has_path = matches!(drive, Drive::MoveTo { .. } | Drive::Jump { .. });
    let shortest = if has_path { 1e-4 } else { -LONGEST };
    let duration = within("duration", sent.duration, shortest..=LONGEST)?;
    let mut source = RootMotionSource::new(sent.name, drive, duration);
    source.delay = within("delay", sent.delay, 0.0..=LONGEST)?;
    source.priority = within("priority", sent.priority, 0..=u16::MAX.into())? as u16;
    (source.additive, source.local_space) = (sent.additive, sent.local_space);
    (source.ignore_z, source.sensitive_lift_off) = (sent.ignore_z, sent.sensitive_lift_off);
    source.whole_last_move = sent.whole_last_move;
    source.finish = match sent.finish {
        None => Finish::Maintain,
        Some(source::Finish::ClampSpeed(speed)) => {
            Finish::Clamp(within("clamp_speed", speed, 0.0..=WORLD_LIMIT)?)
        }
        Some(source::Finish::SetVelocity(velocity)) => {
            Finish::Set(in_world("set_velocity", Some(velocity))?)
        }
    };
    Ok(source)
}

fn drive(sent: source::Drive) -> Result<Drive> {
    Ok(match sent {
        source::Drive::Constant(it) => Drive::Constant {
            velocity: in_world("constant.velocity", it.velocity)?,
            strength: factors("constant.strength", it.strength)?,
        },
        source::Drive::Radial(it) => Drive::Radial {
            centre: in_world("radial.centre", it.centre)?,
            radius: within("radial.radius", it.radius, 0.0..=WORLD_LIMIT)?,
            strength: within("radial.strength", it.strength, ANY)?,
            direction: it
                .direction
                .map(|way| in_world("radial.direction", Some(way)))
                .transpose()?,
            horizontal: it.horizontal,
            over_distance: factors("radial.over_distance", it.over_distance)?,
            over_time: factors("radial.over_time", it.over_time)?,
        },
        source::Drive::MoveTo(it) => Drive::MoveTo {
            start: in_world("move_to.start", it.start)?,
            end: in_world("move_to.end", it.end)?,
            restrict_speed: it.restrict_speed,
            offset: offsets("move_to.offset", it.offset)?,
            time_mapping: factors("move_to.time_mapping", it.time_mapping)?,
        },
        source::Drive::Jump(it) => Drive::Jump {
            yaw: within("jump.yaw", it.yaw, ANGLE)?,
            distance: within("jump.distance", it.distance, ANY)?,
            height: within("jump.height", it.height, ANY)?,
            offset: offsets("jump.offset", it.offset)?,
            time_mapping: factors("jump.time_mapping", it.time_mapping)?,
            until_removed: it.until_removed,
        },
    })
}

fn factors(field: &str, keys: Vec<wire::CurveKey>) -> Result<Curve<f64>> {
    curve(field, keys.into_iter().map(|key| (key.at, within(field, key.value, ANY))))
}

fn offsets(field: &str, keys: Vec<wire::OffsetKey>) -> Result<Curve<DVec3>> {
    curve(field, keys.into_iter().map(|key| (key.at, in_world_or_zero(field, key.offset))))
}

fn curve<T>(
    field: &str,
    keys: impl ExactSizeIterator<Item = (f32, Result<T>)>,
) -> Result<Curve<T>> {
    if keys.len() > CURVE_KEYS {
        return Err(FieldError::OverLimit { what: "keys in a curve", limit: CURVE_KEYS });
    }
    keys.map(|(at, value)| Ok((within(field, at, SHARE)?, value?)))
        .collect::<Result<_>>()
        .map(Curve::new)
}
