//! `input`: a number in a move that cannot be true.

use surefoot_sim::{Character, DVec3, Input, is_in_world};

use super::Residual;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::{ClientMove, CustomData, CustomValue, Rule};

/// No server has been up for this long, in seconds.
const LATEST: f64 = 1e15;

/// How far from 1 the length of a claimed normal may be. The coarsest quantisation is well within.
const NORMAL_SLACK: f64 = 0.1;

/// `acceleration` is the most that the character has, in cm/s².
pub(crate) fn check(
    &origin: &Origin,
    received: &ClientMove<'_>,
    character: &Character,
    acceleration: f64,
) -> Option<Residual> {
    if let Some(residual) = impossible(origin, received) {
        return Some(residual);
    }
    if let Some(residual) = forged_normal(origin, received, character) {
        return Some(residual);
    }
    let limit = acceleration * f64::from(character.settings().rules.input.acceleration);
    too_strong(origin, received, limit)
}

fn too_strong(origin: Origin, received: &ClientMove<'_>, limit: f64) -> Option<Residual> {
    (received.input.acceleration.length_squared() > (limit + 1.0).powi(2)).then(|| {
        let measured = received.input.acceleration.length();
        let summary =
            format!("Sent an acceleration of {measured:.0} cm/s²; the limit is {limit:.0} cm/s².");
        Residual::new(Rule::Input, Size::Impossible, origin, (measured, limit, "cm/s²"), summary)
    })
}

fn forged_normal(
    origin: Origin,
    received: &ClientMove<'_>,
    character: &Character,
) -> Option<Residual> {
    let names = character.envelopes().iter().filter_map(|(_, it)| it.normal_data.as_deref());
    let lengths =
        names.filter_map(|name| CustomData::find_vector(received.custom, name)).map(DVec3::length);
    let measured = lengths.into_iter().find(|length| (length - 1.0).abs() > NORMAL_SLACK)?;
    let summary = format!("Sent a normal of length {measured:.2}; a normal has length 1.");
    Some(
        Residual::new(Rule::Input, Size::Impossible, origin, (measured, 1.0, "lengths"), summary)
            .beyond_effects(),
    )
}

fn impossible(origin: Origin, received: &ClientMove<'_>) -> Option<Residual> {
    let Input { acceleration, yaw, pitch, roll, .. } = received.input;
    let is_number = |angle: Option<f32>| angle.is_none_or(f32::is_finite);
    let custom_is_finite = received.custom.iter().all(|data| match data.value {
        CustomValue::Number(number) => number.is_finite(),
        CustomValue::Vector(vector) => vector.is_finite(),
        _ => true,
    });
    let fields = [
        (received.location.is_none_or(is_in_world), "a location"),
        (is_in_world(acceleration), "an acceleration"),
        ([yaw, pitch, roll].into_iter().all(is_number), "a control rotation"),
        (custom_is_finite, "custom move data"),
    ];
    let &(_, field) = fields.iter().find(|(possible, _)| !possible)?;
    let measured = fields.iter().filter(|(possible, _)| !possible).count() as f64;
    let summary = format!("Sent {field} that is not a number or is beyond the world.");
    Some(
        Residual::new(Rule::Input, Size::Impossible, origin, (measured, 0.0, "fields"), summary)
            .beyond_effects(),
    )
}

/// Whether the server's own time for it is one that a clock can show.
pub(crate) fn has_real_time(received: &ClientMove<'_>) -> bool {
    received.server_time.is_none_or(|time| time.abs() < LATEST)
}

/// The move without the numbers that cannot be true, so that the rest can still be replayed.
#[cold]
pub(crate) fn believable<'a>(received: &ClientMove<'a>) -> ClientMove<'a> {
    let mut kept = *received;
    kept.input = kept.input.sanitised();
    kept.server_time = kept.server_time.filter(|_| has_real_time(received));
    kept.location = kept.location.filter(|&location| is_in_world(location));
    if !is_in_world(kept.input.acceleration) {
        kept.input.acceleration = DVec3::ZERO;
    }
    kept
}
