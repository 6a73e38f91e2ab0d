//! Events that move, add and remove bodies.

use surefoot_proto::v1::{self as wire, place_body};
use surefoot_sim::{Body, BodyId, BodyRole, BodyShape, Pose, SlopeOverride};

use super::fields::{
    Result, body_id, in_world, in_world_or_zero, invalid, present, rotation, within,
};

/// Of a box or a capsule, in cm.
const SIZE: std::ops::RangeInclusive<f64> = 0.01..=1e7;

pub(super) fn id(field: &str, sent: Option<wire::BodyId>) -> Result<BodyId> {
    let id = body_id(present(field, sent)?);
    if id.component == 0 { Err(invalid(field, "has component 0; count from 1")) } else { Ok(id) }
}

pub(super) fn placed(sent: wire::PlaceBody) -> Result<(BodyId, Body)> {
    let own = id("place_body.id", sent.id)?;
    let shape = match sent.shape {
        None => BodyShape::Like(own),
        Some(place_body::Shape::Like(model)) => {
            BodyShape::Like(id("place_body.like", Some(model))?)
        }
        Some(place_body::Shape::Box(half)) => {
            let [x, y, z] = [half.x, half.y, half.z].map(|it| within("place_body.box", it, SIZE));
            BodyShape::Box([x?, y?, z?].into())
        }
        Some(place_body::Shape::Capsule(wire::CapsuleShape { radius, half_height })) => {
            within("place_body.capsule.radius", radius, SIZE)?;
            within("place_body.capsule.half_height", half_height, radius..=*SIZE.end())?;
            BodyShape::Capsule { radius, half_height }
        }
    };
    let location = in_world("place_body.location", sent.location)?;
    let mut body = Body::new(
        shape,
        Pose { location, rotation: rotation("place_body.rotation", sent.rotation)? },
    );
    body.velocity = in_world_or_zero("place_body.velocity", sent.velocity)?;
    body.angular_velocity = in_world_or_zero("place_body.angular_velocity", sent.angular_velocity)?;
    body.role = match wire::BodyRole::try_from(sent.role) {
        Ok(wire::BodyRole::Unspecified | wire::BodyRole::Scenery) => BodyRole::Scenery,
        Ok(wire::BodyRole::Physics) => BodyRole::Physics,
        Ok(wire::BodyRole::Pawn) => BodyRole::Pawn,
        Err(_) => {
            return Err(invalid("place_body.role", format_args!("{} is no BodyRole", sent.role)));
        }
    };
    body.rules.can_step_up = !sent.no_step_up;
    body.rules.slope = sent.unwalkable.then_some(SlopeOverride::Unwalkable);
    Ok((own, body))
}
