//! `mode`: a mode or a base that the client cannot have.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, Floor, Input, Mode, Surroundings};

use super::Breach;
use crate::allowance::{CONTACT_SLACK, NEAR_BODY, ROUNDING};
use crate::overdraft::Origin;
use crate::reach::{STANDING_GAP, Stride};
use crate::{ClientMove, Rule};

/// How many seconds of a false claim each second of true ones makes up for.
const FADING: f64 = 2.0;

/// A floor whose normal rises more than this is walkable in any game, whatever its rounding.
const LEVEL_FLOOR: f64 = 0.95;

/// A character that skims the floor more slowly may be wedged, and gains nothing, in cm/s.
const SKIMMING_SPEED: f64 = 100.0;

/// What is false about a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Forgery {
    /// The server did not set it.
    Flying,
    /// It escapes friction and braking.
    FallingOnFloor,
    /// Claims near a base are given leeway.
    FarBase,
}

impl Forgery {
    pub(crate) fn is_falling_on_floor(
        sent: &ClientMove<'_>,
        stride: &Stride,
        character: &Character,
        world: &mut Surroundings,
    ) -> bool {
        // The edge of a level ledge, touched from the side, need not end a fall.
        let highest = stride.to.capsule(character).feet() + CONTACT_SLACK;
        let is_level = |floor: Floor| {
            floor.walkable && floor.impact_normal.z > LEVEL_FLOOR && floor.impact_point.z <= highest
        };
        sent.mode == Some(Mode::Falling)
            && !sent.input.has(Input::JUMP)
            && stride.rise().abs() <= ROUNDING
            && stride.run() > SKIMMING_SPEED * stride.seconds
            && (character.floor_at(world, stride.to.location, stride.to.posture.crouched))
                .is_some_and(|floor| {
                    is_level(floor)
                        && (0.0..=STANDING_GAP).contains(&floor.gap.into())
                        && stride.to.depth <= ROUNDING
                })
    }

    /// `carried_within` is how far above a base it still carries the character, in cm.
    pub(crate) fn is_far_base(
        sent: &ClientMove<'_>,
        stride: &Stride,
        world: &Surroundings,
        carried_within: f64,
    ) -> bool {
        (sent.base.and_then(|base| world.bounds_of(base)))
            .is_some_and(|base| base.distance_to(stride.to.location) > carried_within + NEAR_BODY)
    }
}

/// The false claim that is going on: what it is, where it began, and for how many seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ForgedMode(Option<(Forgery, Origin, f64)>);

impl ForgedMode {
    pub(crate) fn is_at_rest(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn check(
        &mut self,
        forgery: Option<Forgery>,
        stride: &Stride,
        grace: f64,
    ) -> Option<Breach> {
        if forgery.is_none() {
            // A correction interrupts a false claim for a move or two, and must not wipe the slate.
            self.0 = self
                .0
                .map(|(it, origin, seconds)| {
                    (it, origin, seconds.min(grace) - FADING * stride.seconds)
                })
                .filter(|it| it.2 > 0.0);
            return None;
        }
        let earlier = self.0.take().filter(|&(earlier, ..)| Some(earlier) == forgery);
        let (forgery, origin, seconds) =
            self.0.insert(earlier.unwrap_or((forgery?, stride.origin, 0.0)));
        // One claim after a gap says nothing of the moves that were lost.
        *seconds += stride.seconds.min(grace / 4.0);
        let what = match forgery {
            Forgery::Flying => "Flew without the server having set that mode",
            Forgery::FallingOnFloor => "Claimed to be falling while moving along level floor",
            Forgery::FarBase => "Claimed to stand on a base that was out of reach",
        };
        (*seconds > grace).then(|| {
            let summary = format!("{what} for {seconds:.1} s; the limit is {grace:.1} s.");
            Breach::new(Rule::Mode, *origin, (*seconds, grace, "s"), summary).in_false_mode()
        })
    }
}
