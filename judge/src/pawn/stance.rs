//! What the level says of a claimed place: the capsule, the footing and the mode that fit it.

use surefoot_sim::{Input, Mode, State};

use super::claim::ClaimContext;
use super::nearby_bodies::NearbyBodies;
use crate::reach::{Footing, Posture, Stance};
use crate::rules::{has_surface, is_wall_running};
use crate::tolerance::ROUNDING;
use crate::tracks::Comparison;

/// A claim this level with the replay is taken to be in its mode, if it names none, in cm.
const SAME_HEIGHT: f64 = 0.5;

/// What is known before a claim is looked at.
#[derive(Debug, Clone, Copy)]
pub(super) struct Before<'a> {
    pub(super) last: &'a Stance,
    pub(super) last_mode: Mode,
    pub(super) replayed: &'a State,
    pub(super) comparison: &'a Comparison,
    pub(super) nearby: &'a NearbyBodies,
    /// Whether the client may have another capsule than the replay, for lost moves, pawns or a wrong guess.
    pub(super) is_posture_unsure: bool,
    /// Whether its floor may be one that an upright capsule does not find.
    pub(super) is_floor_unknown: bool,
}

impl Before<'_> {
    pub(super) fn stance(&self, at: &mut ClaimContext<'_>) -> Stance {
        let (character, claim, comparison) = (at.character, at.claim, self.comparison);
        // A steep face can hold the client up, while the replay slides down it by too little to disagree.
        let may_hang = matches!(self.last.footing, Footing::Steep(_)) && !comparison.is_exact();
        if comparison.agrees() && !may_hang {
            return Stance::from_replay(character, self.replayed, claim.location);
        }
        let (likely, crouches) = (Posture::of(self.replayed), at.received.input.has(Input::CROUCH));
        // A ceiling may keep the replay down that lets the client stand up, or the other way round.
        let mut stance =
            if likely != self.last.posture || likely.crouched != crouches || self.is_posture_unsure
            {
                let crouched = likely.crouched && crouches;
                Stance::survey_any(character, at.world, &claim, Posture { crouched, ..likely })
            } else {
                Stance::survey(character, at.world, claim.location, likely)
            };
        if likely.crouched && !stance.posture.crouched && stance.depth > ROUNDING {
            // It has hardly stood up into the ceiling, if it has a floor where it is.
            let kept_down = Stance::survey(character, at.world, claim.location, likely);
            if kept_down.is_on_floor() && kept_down.depth < stance.depth {
                stance = kept_down;
            }
        }
        let feet = stance.capsule(character).feet();
        let is_level = (claim.location.z - self.last.location.z).abs() < SAME_HEIGHT;
        let stands = claim.mode.map_or(is_level, Mode::is_ground);
        // The engine takes back every step of a walker that must keep from ledges, even once its floor is gone.
        let is_kept = !character.movement(self.replayed).can_walk_off_ledges
            && self.last.is_on_floor()
            && claim.location.distance(self.last.location) <= ROUNDING;
        if stands
            && !stance.is_on_floor()
            && (is_kept || self.nearby.could_hold(feet, at.delays.deadline))
        {
            stance.footing = Footing::Floor(feet);
        }
        stance
    }

    /// The mode that the client claims, or acts as if it were in.
    pub(super) fn claimed_mode(
        &self,
        at: &mut ClaimContext<'_>,
        to: &Stance,
        seconds: f64,
    ) -> Mode {
        let ClaimContext { character, received, claim, .. } = *at;
        let replayed = self.replayed;
        let is_level = (claim.location.z - replayed.location.z).abs() < SAME_HEIGHT;
        let unnamed = || {
            let rise = (claim.location.z - self.last.location.z) / seconds;
            is_wall_running(character, at.world, to.capsule(character), received, rise)
                .filter(|_| !to.is_on_floor())
        };
        match claim.mode.or_else(unnamed) {
            Some(mode) => mode,
            None if self.comparison.agrees() => replayed.mode,
            None if is_level && !matches!(replayed.mode, Mode::Custom(_)) => replayed.mode,
            None if matches!(replayed.mode, Mode::Swimming | Mode::Flying) => replayed.mode,
            None => Mode::Walking,
        }
    }

    /// The mode that it really has. Walking needs a floor, and an ability its surface to begin on,
    /// or a client could jump from mid-air by naming them.
    pub(super) fn real_mode(&self, at: &mut ClaimContext<'_>, to: &Stance, claimed: Mode) -> Mode {
        let is_real = match claimed {
            Mode::Walking => to.is_on_floor() || self.is_floor_unknown,
            Mode::Custom(_) if claimed != self.last_mode && !self.comparison.agrees() => {
                has_surface(at.character, at.world, claimed, to.capsule(at.character))
            }
            _ => true,
        };
        match (is_real, to.is_on_floor()) {
            (true, _) => claimed,
            (false, true) => Mode::Walking,
            (false, false) => Mode::Falling,
        }
    }
}
