//! Taking up a pawn from a claim, with nothing known of what came before.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Input, Mode};

use super::case::Case;
use super::correction::LEAP;
use super::{Assessment, Knowledge, Pawn, Scene};
use crate::Reason;
use crate::allowance::LONGEST_STRIDE;
use crate::reach::{Posture, Reach, Stance};

/// The claim that a pawn was taken up from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Start {
    location: DVec3,
    timestamp: f32,
}

impl Start {
    /// The client may have run or fallen from its spawn to here, and the server's pawn the other
    /// way ever since. Both set out when the client's clock was at 0.
    fn could_lead_to(self, scene: &Scene<'_>) -> bool {
        let (unseen, powers) = (f64::from(self.timestamp), &scene.powers);
        let run = powers.burst_speed * (unseen + f64::from(scene.received.timestamp))
            + f64::from(scene.character.settings().rules.teleport.distance);
        let fall = powers.gravity * unseen * unseen / 2.0;
        let way = scene.claim.location - self.location;
        way.truncate().length() <= run && way.z <= run + fall + powers.full_jump()
    }
}

impl Pawn {
    pub(super) fn start_from_claim(&mut self, scene: &mut Scene<'_>) -> Assessment {
        let Scene { character, received, claim, .. } = *scene;
        let crouched =
            character.settings().movement.can_crouch && received.input.has(Input::CROUCH);
        let likely = Posture { crouched, ..Posture::of(self.replay.client()) };
        let stance = Stance::survey_any(character, scene.world, &claim, likely);
        let mode = self.believable_mode(
            character,
            scene.world,
            &stance,
            claim.mode.unwrap_or(Mode::Walking),
        );
        // Grants, gravity and root motion outlast whatever made the claim a new start.
        let mut state = self.replay.client().clone();
        character.place(scene.world, &mut state, claim.location, Mode::Falling);
        (state.crouched, state.switches) = (stance.posture.crouched, stance.posture.switches);
        state.velocity = DVec3::ZERO;
        character.place(scene.world, &mut state, claim.location, mode);
        self.replay.restart_client(state);
        self.replay.note_claim(claim.location);
        (self.inherited_mode, self.reach) = (claim.mode, Reach::new(&scene.powers, stance, mode));
        (self.rules, self.forged_mode, self.trail, self.impulse) = Default::default();
        if received.timestamp > LONGEST_STRIDE as f32 {
            self.recent.late_start = scene.patience;
        } else {
            self.first_move = Some(received.timestamp);
        }
        self.start = Some(Start { location: claim.location, timestamp: received.timestamp });
        self.knowledge = Knowledge::Location;
        Assessment { unverified: scene.excuse.or(Some(Reason::Joining)), ..Assessment::default() }
    }

    /// Whether the claim could be a correction for moves that came before the first one seen.
    pub(super) fn mends_late_start(&self, scene: &Scene<'_>, case: Case<'_>) -> bool {
        if self.recent.late_start == 0.0 {
            return false;
        }
        let Case { stride, comparison, assessment, .. } = case;
        // A short one may break no rule itself, and still bring a velocity that will.
        let leaps = (!assessment.snapped && case.jolt() >= LEAP)
            || (!assessment.breaches.is_empty()
                && comparison.slip.length() > 2.0 * stride.allowed_run);
        // An effect or a base may have carried it further than it can run.
        let is_on_trail = || !self.outdoes_trail(&scene.powers, stride.to.location);
        leaps && (self.start.is_none_or(|start| start.could_lead_to(scene)) || is_on_trail())
    }
}
