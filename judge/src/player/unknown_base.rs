//! Claims in the frame of a base whose pose the match has not given.

use serde::{Deserialize, Serialize};
use surefoot_sim::{BodyId, Character, DVec3, Mode, Surroundings};

use super::Tracking;
use crate::ClientMove;
use crate::cusum::Origin;
use crate::link::Delays;
use crate::rules::Residual;

/// A base is at rest and unturned once its origin has seemed to stay within the first of these
/// while the pawn walked the second, in cm. A confirmed claim may be 1.73 cm off either way.
const SAME_ORIGIN: f64 = 3.5;
const SHOWN_AFTER: f64 = 100.0;

/// Where the server's outcomes put the origin of a base. Lengths are in cm.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ShownPose {
    base: BodyId,
    /// The first claim that put it there, and where that was.
    first: [DVec3; 2],
    /// Where the last claim put it, once it has shown itself to be at rest.
    origin: Option<DVec3>,
}

impl ShownPose {
    pub(super) fn is_of(&self, base: Option<BodyId>) -> bool {
        Some(self.base) == base
    }
    /// With a claim on `base` that the server has at `location` in the world.
    fn with(earlier: Option<Self>, base: BodyId, claimed: DVec3, location: DVec3) -> Self {
        let origin = location - claimed;
        match earlier.filter(|it| it.base == base && it.first[1].distance(origin) <= SAME_ORIGIN) {
            Some(it) if it.origin.is_some() || it.first[0].distance(claimed) >= SHOWN_AFTER => {
                Self { origin: Some(origin), ..it }
            }
            Some(it) => it,
            None => Self { base, first: [claimed, origin], origin: None },
        }
    }
}

/// A pawn leaves its base as it falls.
fn may_be_based(character: &Character, received: &ClientMove<'_>) -> bool {
    received.mode != Some(Mode::Falling) || character.settings().movement.stay_based_in_air
}

impl Tracking {
    /// The claim in world space, if the server's outcome shows that the base does not matter: its
    /// pawn is on the level's own floor, in the air, or further on than any base goes.
    pub(super) fn locate_by_outcome(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        received: &ClientMove<'_>,
    ) -> Option<DVec3> {
        let (outcome, pawn) = received.outcome.zip(self.pawn.as_ref())?;
        let (base, claimed) = received.base.zip(received.location)?;
        let floor = character.floor_at(world, outcome.location, pawn.on_client().crouched);
        let is_unbased = floor.is_some_and(|it| it.walkable) || !may_be_based(character, received);
        if outcome.corrected {
            let origin = self.shown_pose.filter(|it| it.base == base && is_unbased)?.origin?;
            return Some(origin + claimed);
        }
        self.shown_pose = Some(ShownPose::with(self.shown_pose, base, claimed, outcome.location));
        (is_unbased || !pawn.could_ride_to(outcome.location)).then_some(outcome.location)
    }

    /// Measures what can be told in the base's own frame.
    pub(super) fn measure_on_unknown_base(
        &mut self,
        character: &Character,
        (origin, received): (&Origin, &ClientMove<'_>),
        delays: &Delays,
    ) -> Option<Residual> {
        let (pawn, claim) = self.pawn.as_mut().zip(received.base.zip(received.location))?;
        let is_based = may_be_based(character, received);
        if is_based {
            pawn.note_unknown_base();
        }
        let (top_speed, rules) = (pawn.top_speed(character, delays), &character.settings().rules);
        let is_servers_own = !pawn.may_be_adopted()
            && received.outcome.is_some_and(|it| !it.corrected && it.adopted != Some(true));
        if is_servers_own || pawn.is_helped(delays) || self.suspended {
            self.unknown_base = Default::default();
        }
        self.unknown_base.measure(*origin, claim, (top_speed, is_based), rules)
    }
}
