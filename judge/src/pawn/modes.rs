//! Which mode a client is in, as against the one that it claims.

use surefoot_sim::{Character, DVec3, Mode, Surroundings};

use super::{Assessment, Pawn, Scene};
use crate::reach::{Arrival, Stance, Stride};
use crate::rules::is_wall_running;
use crate::rules::mode::Forgery;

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
            Mode::Walking | Mode::Falling | Mode::Custom(_) => character.simulates(mode),
            Mode::Swimming => {
                is_given
                    || self.recent.other_physics > 0.0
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
        let has_floor = stance.is_on_floor() || self.recent.other_physics + self.recent.base > 0.0;
        let is_believable = self.could_be_in(character, world, claimed, stance.location)
            && (claimed != Mode::Walking || has_floor);
        if is_believable { claimed } else { Mode::Falling }
    }

    /// The ability that a client which names no mode acts as if it were using.
    pub(super) fn unnamed_ability(
        &self,
        scene: &mut Scene<'_>,
        stance: &Stance,
        seconds: f64,
    ) -> Option<Mode> {
        let Scene { character, received, claim, .. } = *scene;
        let settings = character.settings().abilities.wall_run.as_ref()?;
        let vertical_speed = (claim.location.z - self.location().z) / seconds;
        let capsule = character.capsule(claim.location, stance.crouched);
        let data = (&received.input, received.custom);
        (!stance.is_on_floor()
            && is_wall_running(settings, scene.world, capsule, data, vertical_speed))
        .then_some(Mode::Custom(settings.custom_mode))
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
            (arrival.mode != Mode::Flying && self.inherited_mode.is_none())
                .then_some(Forgery::Flying)
        } else if Forgery::is_far_base(received, stride, scene.world, carried_within.into()) {
            Some(Forgery::FarBase)
        } else {
            let is_sure = assessment.unverified.is_none() && !self.recent.lacks_envelope();
            (is_sure && Forgery::is_falling_on_floor(received, stride, character, scene.world))
                .then_some(Forgery::FallingOnFloor)
        };
        if let Some(breach) = self.forged_mode.check(forgery, stride) {
            assessment.breaches = vec![breach];
        }
    }
}
