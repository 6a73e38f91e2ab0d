//! `input`: a number in a move that cannot be true.

use surefoot_sim::{DVec3, Input, is_in_world};

use super::Breach;
use crate::allowance::Origin;
use crate::{ClientMove, CustomValue, Rule};

pub(crate) fn check(origin: Origin, received: &ClientMove<'_>) -> Option<Breach> {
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
    Some(Breach {
        rule: Rule::Input,
        origin,
        measured: fields.iter().filter(|(possible, _)| !possible).count() as f64,
        limit: 0.0,
        unit: "fields",
        summary: format!("Sent {field} that is not a number or is beyond the world."),
        effect_could_explain: false,
    })
}

/// The move without the numbers that cannot be true, so that the rest can still be replayed.
pub(crate) fn believable<'a>(received: &ClientMove<'a>) -> ClientMove<'a> {
    let mut kept = *received;
    kept.location = kept.location.filter(|&location| is_in_world(location));
    if !is_in_world(kept.input.acceleration) {
        kept.input.acceleration = DVec3::ZERO;
    }
    kept
}
