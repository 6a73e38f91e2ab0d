//! Checks of single fields that a game server sends.

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

use surefoot_proto::v1 as wire;
use surefoot_sim::{BodyId, DQuat, DVec3, WORLD_LIMIT};

/// Bytes in the name of a match, player, level, build, profile, grant or piece of custom data.
const NAME_BYTES: usize = 256;
/// How far a quaternion's length may be from 1. One from an f32 game is off by far less.
const QUATERNION_SLACK: f64 = 0.01;

/// Any coordinate, length or speed.
pub(super) const ANY: RangeInclusive<f64> = -WORLD_LIMIT..=WORLD_LIMIT;
/// In degrees. It need not be normalised.
pub(super) const ANGLE: RangeInclusive<f32> = -1e9..=1e9;

pub(super) type Result<T> = std::result::Result<T, FieldError>;

/// Why a message cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// A field is wrong.
    #[error("{field}: {problem}")]
    Invalid {
        /// Its path, such as `launch.velocity`.
        field: String,
        /// The cause, and the remedy if that is not plain.
        problem: String,
    },
    /// A list is too long.
    #[error("more than {limit} {what}")]
    OverLimit {
        /// What it is a list of.
        what: &'static str,
        /// The most that it may hold.
        limit: usize,
    },
}

pub(super) fn invalid(field: &str, problem: impl Display) -> FieldError {
    FieldError::Invalid { field: field.to_owned(), problem: problem.to_string() }
}

/// Puts the name of the message that holds a faulty field before that field's path.
pub(super) fn inside(message: &str) -> impl Fn(FieldError) -> FieldError {
    move |error| match error {
        FieldError::Invalid { field, problem } => invalid(&format!("{message}.{field}"), problem),
        other => other,
    }
}

/// Checks a name that a caller chose for `field`. It may be empty unless it is `required`.
pub fn check_name(field: &str, name: &str, required: bool) -> std::result::Result<(), FieldError> {
    let length = name.len();
    if required && length == 0 {
        Err(invalid(field, "is empty; give a name"))
    } else if length > NAME_BYTES {
        Err(invalid(field, format_args!("is {length} bytes long; use at most {NAME_BYTES}")))
    } else if name.contains('\0') {
        Err(invalid(field, "holds a NUL character; send it without the terminator"))
    } else {
        Ok(())
    }
}

/// NaN is within no range.
pub(super) fn within<T>(field: &str, value: T, range: RangeInclusive<T>) -> Result<T>
where
    T: PartialOrd + Debug,
{
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(invalid(field, format_args!("{value:?} is not between {least:?} and {most:?}")))
}

pub(super) fn present<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| invalid(field, "is missing"))
}

pub(super) fn from_wire(wire::Vector { x, y, z }: wire::Vector) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(super) fn in_world(field: &str, vector: Option<wire::Vector>) -> Result<DVec3> {
    let vector = from_wire(present(field, vector)?);
    for part in vector.to_array() {
        within(field, part, ANY)?;
    }
    Ok(vector)
}

pub(super) fn in_world_or_zero(field: &str, vector: Option<wire::Vector>) -> Result<DVec3> {
    in_world(field, vector.or(Some(wire::Vector::default())))
}

pub(super) fn rotation(field: &str, sent: Option<wire::Quaternion>) -> Result<DQuat> {
    let rotation = sent.map_or(DQuat::IDENTITY, |it| DQuat::from_xyzw(it.x, it.y, it.z, it.w));
    let length = rotation.length();
    if (length - 1.0).abs() <= QUATERNION_SLACK {
        // One that is as good as it gets keeps its bits, so that both sides have the same pose.
        return Ok(if (length - 1.0).abs() < 1e-12 { rotation } else { rotation.normalize() });
    }
    Err(invalid(field, format_args!("has length {length:?}, but a quaternion needs 1")))
}

pub(super) fn body_id(wire::BodyId { component, bone }: wire::BodyId) -> BodyId {
    BodyId { component, bone }
}
