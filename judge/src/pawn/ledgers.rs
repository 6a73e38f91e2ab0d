//! The rules that no single claim breaks, and no correction excuses: creep, stamina and knockback.

use surefoot_sim::{DVec3, Mode};

use super::follow::beyond_rounding;
use super::{Assessment, Pawn, Scene};
use crate::allowance::CATCHING_UP;
use crate::rules::Observation;
use crate::rules::creep::Creep;
use crate::rules::impulse::Circumstances;

impl Pawn {
    /// Whether something besides its legs may be moving it.
    pub(super) fn is_carried(&self) -> bool {
        self.recent.is_driven() || self.reach.expects_push() || self.company.speeds()[0] > 0.0
    }

    /// Whether the client may honestly have other powers than the replay.
    pub(super) fn is_unlike_replay(&self, scene: &Scene<'_>) -> bool {
        self.rights.are_in_flight(scene.patience) || self.recent.ability > 0.0
    }

    pub(super) fn check_ledgers(
        &mut self,
        scene: &mut Scene<'_>,
        seen: &Observation<'_>,
        server_slip: Option<DVec3>,
        assessment: &mut Assessment,
    ) {
        let recent = &self.recent;
        let is_excused = assessment.is_excused;
        let is_carried = is_excused || self.is_carried();
        let is_unlike = !assessment.breaches.is_empty() || self.is_unlike_replay(scene);
        let creep = self.creep.check(seen, is_carried || is_unlike);
        let creep =
            creep.or_else(|| Creep::check_trail(seen, &mut self.trail).filter(|_| !is_excused));
        let is_helped = is_carried || self.is_unlike_replay(scene);
        let stamina = self.stamina.check(seen, is_helped);

        let echoes_claim =
            scene.received.outcome.zip(server_slip).is_some_and(|(outcome, slip)| {
                outcome.location.distance(scene.claim.location) < slip.length() / 2.0
                    && beyond_rounding(slip) > 1.0
            });
        let circumstances = Circumstances {
            // A server that has run a pawn on by itself corrects nothing until the client catches up.
            deadline: (scene.patience + if recent.follows_silence() { CATCHING_UP } else { 0.0 })
                .into(),
            is_adopted: self.trusted || echoes_claim,
            is_disturbed: is_excused
                || recent.is_driven()
                || recent.ability > 0.0
                || recent.has_company()
                || !(seen.mode.is_ground() || seen.mode == Mode::Falling),
            is_astray: self.is_astray(),
            is_blurred: self.moves_since_claim > 1,
            velocities: self.velocities,
        };
        let impulse = self.impulse.check(seen, scene.world, circumstances, &mut self.resorted);
        assessment.breaches.extend([creep, stamina, impulse].into_iter().flatten());
    }
}
