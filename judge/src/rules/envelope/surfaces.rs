//! The faces that a custom mode could hold on to.

use surefoot_sim::{
    Capsule, Contact, CustomData, DVec3, Envelope, Mode, Surroundings, degrees_between, is_in_world,
};

use super::Observation;
use crate::reach::{Faces, STANDING_GAP};
use crate::tolerance::CONTACT_SLACK;

/// How far a face's slope may be outside an envelope's, for rounding, in degrees.
const SLOPE_SLACK: f64 = 0.5;

/// How far a capsule's feet may be above the edge that it stands on, and above a slope of 60°, in radii.
const FEET_CLEARANCE: f64 = 0.6;
const STEEPEST_CLEARANCE: f64 = 1.1;

#[derive(Debug, Default)]
pub(super) struct Surfaces(Faces<Contact>);

pub(super) fn claimed_normal(envelope: &Envelope, custom: &[CustomData<'_>]) -> Option<DVec3> {
    CustomData::find_vector(custom, envelope.normal_data.as_deref()?)?.try_normalize()
}

/// Whether a mantle names a place in the air to climb onto.
pub(super) fn names_false_target(seen: &Observation<'_>, world: &mut Surroundings) -> bool {
    let mantle = seen.character.settings().abilities.mantle.as_ref();
    mantle.filter(|it| seen.claimed_mode == Mode::Custom(it.custom_mode)).is_some_and(|mantle| {
        let target = CustomData::find_vector(seen.sent.custom, &mantle.target_data);
        let radius = mantle.tolerance + CONTACT_SLACK as f32;
        target.is_some_and(|centre| {
            !(is_in_world(centre)
                && world.overlaps(Capsule { centre, radius, half_height: radius }))
        })
    })
}

impl Surfaces {
    pub(super) fn in_reach(
        world: &mut Surroundings,
        envelope: &Envelope,
        capsule: Capsule,
    ) -> Self {
        if envelope.surface_distance == 0.0 {
            return Self::default();
        }
        Self::within(world, envelope, capsule, envelope.surface_distance.into())
    }

    /// Those within `distance` cm of the capsule's axis.
    pub(super) fn within(
        world: &mut Surroundings,
        envelope: &Envelope,
        capsule: Capsule,
        distance: f64,
    ) -> Self {
        let axis = Capsule { radius: 0.0, half_height: capsule.half_axis() as f32, ..capsule };
        let slopes = f64::from(envelope.min_slope) - SLOPE_SLACK
            ..=f64::from(envelope.max_slope) + SLOPE_SLACK;
        // The steeper a face, the higher above it the round bottom of a capsule stands.
        let lowest = |face: DVec3| {
            let radius = f64::from(capsule.radius);
            let on_slope = radius / face.z.abs() - radius + STANDING_GAP;
            capsule.feet() - on_slope.clamp(FEET_CLEARANCE * radius, STEEPEST_CLEARANCE * radius)
        };
        let mut found = Faces::new();
        world.visit_contacts(axis, distance + CONTACT_SLACK, |contact, obstacle| {
            let slope = degrees_between(contact.face_normal, DVec3::Z);
            // A ledge's top that blocks on both sides is seen from below on the way up.
            let is_top = envelope.surface_above_feet && slopes.contains(&(180.0 - slope));
            let suits = (slopes.contains(&slope) || is_top)
                && (!envelope.surface_above_feet || contact.point.z >= lowest(contact.face_normal));
            found.extend((suits && obstacle.rules.can_grip).then_some(contact));
        });
        Self(found)
    }

    pub(super) fn nearest(&self) -> Option<&Contact> {
        self.0.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// In degrees.
    pub(super) fn angles_from(&self, normal: DVec3) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |face| degrees_between(face.face_normal, normal))
    }
}
