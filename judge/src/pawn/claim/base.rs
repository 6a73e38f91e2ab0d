//! A claim in the frame of a body that can move, which its client may see elsewhere.

use surefoot_sim::{Body, BodyId, BodyRole, DVec3};

use super::ClaimContext;
use crate::pawn::Pawn;
use crate::pawn::recent::Event;
use crate::reach::{Stance, based_in_air};
use crate::tolerance::NEAR_BODY;

/// Feet that are further from a base are not on it, in cm. A pawn may have crouched under them since.
const ON_BASE: f64 = 100.0;

/// A capsule whose centre is further under a pawn's head is beside it, in cm.
const BESIDE_PAWN: f64 = 50.0;

impl Pawn {
    /// Notes whether the claim's base may have carried it, and gives how far a pawn that it rides
    /// has moved since the last claim, in cm.
    pub(super) fn follow_base(&mut self, at: &ClaimContext<'_>, stance: &Stance) -> DVec3 {
        let base = at.received.base.and_then(|id| Some((id, at.world.body(id)?)));
        let base = base.filter(|(id, body)| self.may_carry(at, stance, *id, body));
        self.recent.note_if(base.is_some(), Event::Carried);
        let pawn = base.filter(|(_, body)| body.role == BodyRole::Pawn);
        self.nearby.ride(pawn.map(|(id, body)| (id, body.pose.location)))
    }

    fn may_carry(&self, at: &ClaimContext<'_>, stance: &Stance, id: BodyId, body: &Body) -> bool {
        let Some(bounds) = at.world.bounds_of(id) else { return false };
        let capsule = stance.capsule(at.character);
        let in_air = based_in_air(at.character.movement_with(stance.posture.switches));
        let above = (stance.location.z - bounds.max.z).clamp(0.0, in_air);
        let distance = bounds.distance_to(stance.location - DVec3::Z * above);
        let is_possible = if body.role == BodyRole::Pawn {
            // One that it only touches gives it no ride. But if the server has put that one
            // somewhere else, a claim in its frame is there too.
            let is_beside = capsule.centre.z < bounds.max.z - BESIDE_PAWN;
            let away = bounds.distance_to(self.location());
            self.nearby.has_met(id, away, &at.delays) && (!is_beside || away > NEAR_BODY)
        } else {
            // One that the server has put somewhere else has no velocity of its own.
            [body.velocity, body.angular_velocity] != [DVec3::ZERO; 2]
                || self.recent.has(Event::BodyChange, at.delays.deadline)
        };
        is_possible && distance <= f64::from(capsule.half_height) + ON_BASE
    }
}
