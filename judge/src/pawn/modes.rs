//! Which mode a client is in, as against the one that it claims.

use surefoot_sim::{Character, DVec3, Input, Mode, Surroundings};

use super::{Assessment, Pawn, Scene};
use crate::allowance::ROUNDING;
use crate::reach::{Arrival, Footing, Posture, Stance, Stride, envelope_of};
use crate::replay::Comparison;
use crate::rules::is_wall_running;
use crate::rules::mode::Forgery;

/// A claim this level with the replay is taken to be in its mode, if it names none, in cm.
const SAME_HEIGHT: f64 = 0.5;

impl Pawn {
    /// Whether the profile, the level and the server leave `mode` open to a client at `location`.
    pub(super) fn could_be_in(
        &self,
        character: &Character,
        world: &Surroundings,
        mode: Mode,
        location: DVec3,
    ) -> bool {
        let is_given = self.given_mode == Some(mode) || self.recent.effect > 0.0;
        match mode {
            Mode::Walking | Mode::Falling => true,
            Mode::Custom(_) => character.simulates(mode) || envelope_of(character, mode).is_some(),
            Mode::Swimming => {
                is_given
                    || self.recent.free_motion + self.recent.other_physics > 0.0
                    || world.level().medium_at(location).is_water
            }
            Mode::NavWalking | Mode::Flying | Mode::None => is_given,
        }
    }

    /// Walking needs something to stand on, or a client could jump from mid-air by saying so. Where
    /// the client's floor is not ours, there is only its word.
    pub(super) fn believable_mode(
        &self,
        character: &Character,
        world: &Surroundings,
        stance: &Stance,
        claimed: Mode,
    ) -> Mode {
        let has_floor = stance.is_on_floor() || self.recent.other_physics > 0.0;
        let is_believable = self.could_be_in(character, world, claimed, stance.location)
            && (claimed != Mode::Walking || has_floor);
        if is_believable { claimed } else { Mode::Falling }
    }

    /// The ability that a client which names no mode acts as if it were using.
    fn unnamed_ability(
        &self,
        scene: &mut Scene<'_>,
        stance: &Stance,
        seconds: f64,
    ) -> Option<Mode> {
        let Scene { character, received, claim, .. } = *scene;
        let vertical_speed = (claim.location.z - self.location().z) / seconds;
        is_wall_running(character, scene.world, stance.capsule(character), received, vertical_speed)
            .filter(|_| !stance.is_on_floor())
    }

    /// The claimed place, as the geometry and the pawn's company have it.
    pub(super) fn stance_at(&self, scene: &mut Scene<'_>, comparison: &Comparison) -> Stance {
        let Scene { character, claim, .. } = *scene;
        let line = self.replay.client();
        // A steep face can hold the client up, while the replay slides down it by too little to disagree.
        let may_hang =
            matches!(self.reach.last().footing, Footing::Steep(_)) && !comparison.is_exact();
        if comparison.agrees() && !may_hang {
            return Stance::from_replay(character, line, claim.location);
        }
        let likely = Posture::of(line);
        // A ceiling may keep the replay down that lets the client stand up, or the other way round.
        let mut stance = if likely != self.reach.last().posture
            || likely.crouched != scene.received.input.has(Input::CROUCH)
            || self.recent.loss > 0.0
            || self.recent.has_company()
            || comparison.is_snap()
        {
            let crouched = likely.crouched && scene.received.input.has(Input::CROUCH);
            Stance::survey_any(character, scene.world, &claim, Posture { crouched, ..likely })
        } else {
            Stance::survey(character, scene.world, claim.location, likely)
        };
        if likely.crouched && !stance.posture.crouched && stance.depth > ROUNDING {
            // It has hardly stood up into the ceiling, if it has a floor where it is.
            let kept_down = Stance::survey(character, scene.world, claim.location, likely);
            if kept_down.is_on_floor() && kept_down.depth < stance.depth {
                stance = kept_down;
            }
        }
        let feet = stance.capsule(character).feet();
        let says_it_stands = claim
            .mode
            .map_or((claim.location.z - self.location().z).abs() < SAME_HEIGHT, Mode::is_ground);
        if !stance.is_on_floor() && says_it_stands && self.company.could_hold(feet, scene.patience)
        {
            stance.footing = Footing::Floor(feet);
        }
        stance
    }

    /// The mode that the client is taken to be in.
    pub(super) fn mode_at(
        &self,
        scene: &mut Scene<'_>,
        stance: &Stance,
        comparison: &Comparison,
        seconds: f64,
    ) -> Mode {
        let (claim, replayed) = (scene.claim, self.replay.client());
        let is_level = (claim.location.z - replayed.location.z).abs() < SAME_HEIGHT;
        let mode = match claim.mode.or_else(|| self.unnamed_ability(scene, stance, seconds)) {
            Some(mode) => mode,
            None if comparison.agrees() => return replayed.mode,
            None if is_level && !matches!(replayed.mode, Mode::Custom(_)) => replayed.mode,
            None if matches!(replayed.mode, Mode::Swimming | Mode::Flying) => replayed.mode,
            None => Mode::Walking,
        };
        self.believable_mode(scene.character, scene.world, stance, mode)
    }

    /// A false mode is the cause of whatever else is out of reach, and so takes its place.
    pub(super) fn check_mode(
        &mut self,
        scene: &mut Scene<'_>,
        arrival: &Arrival<'_>,
        stride: &Stride,
        assessment: &mut Assessment,
    ) {
        let Scene { character, received, claim, .. } = *scene;
        self.inherited_mode = self.inherited_mode.filter(|_| self.inherited_mode == claim.mode);
        let movement = character.movement(arrival.replayed);
        let carried_within = movement.capsule_half_height
            + if movement.stay_based_in_air { movement.stay_based_in_air_height } else { 0.0 };
        let forgery = if scene.excuse.is_some() {
            None
        } else if claim.mode == Some(Mode::Flying) {
            let may_not_know = self.recent.lapsed_flight > 0.0 && self.recent.loss > 0.0;
            (arrival.mode != Mode::Flying && self.inherited_mode.is_none() && !may_not_know)
                .then_some(Forgery::Flying)
        } else if Forgery::is_far_base(received, stride, scene.world, carried_within.into()) {
            Some(Forgery::FarBase)
        } else {
            // The engine itself can go on falling along a floor while it rubs against something.
            let is_rubbing =
                arrival.comparison.passage.collided && arrival.replayed.mode == Mode::Falling;
            let is_sure = !is_rubbing
                && assessment.unverified.is_none()
                && !self.recent.is_driven()
                && !self.recent.has_company()
                && self.recent.ability == 0.0;
            (is_sure && Forgery::is_falling_on_floor(received, stride, character, scene.world))
                .then_some(Forgery::FallingOnFloor)
        };
        if let Some(breach) =
            self.forged_mode.check(forgery, stride, character.settings().rules.mode.grace.into())
        {
            assessment.breaches = vec![breach];
        }
    }
}
