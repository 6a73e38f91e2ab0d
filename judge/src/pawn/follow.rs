//! Bringing the client's line to a claim that the replay missed.

use surefoot_sim::{Character, DVec3, Mode, State};

use super::correction::LEAP;
use super::recent::renew;
use super::{Assessment, Pawn, Scene};
use crate::allowance::ROUNDING;
use crate::episodes::Mismatch;
use crate::reach::{Arrival, Stride};
use crate::replay::Fit;
use crate::{Agreement, Cause, Reason, Rule};

impl Pawn {
    /// Brings the client's line to the claim, and describes any disagreement.
    pub(super) fn follow(
        &mut self,
        scene: &mut Scene<'_>,
        arrival: &Arrival<'_>,
        stride: &Stride,
        assessment: &mut Assessment,
    ) {
        let Scene { character, claim, powers, .. } = *scene;
        let Arrival { comparison, replayed, stance, mode, .. } = *arrival;
        if comparison.fit == Fit::Rejoins {
            self.destinations.clear();
        }
        if assessment.snapped {
            self.rules.interrupt();
            self.replay.note_snap();
            if comparison.is_sure_snap() {
                let server = self.replay.server().location;
                // From where the server put it, lost moves can have led another way than our line's.
                let is_astray = (self.has_lost_moves || self.recent.late_start > 0.0)
                    && self.trail.lead_at(server) > 0.0
                    && comparison.server_error <= powers.run_speed * f64::from(scene.patience);
                self.trail.vouch_for(server);
                if is_astray {
                    self.trail.vouch_for(claim.location);
                }
            }
            self.reach.allow(self.replay.server().velocity);
            // With no honest reason for a correction, the client has replayed no moves that were lost.
            if self.may_be_corrected() && (comparison.fit != Fit::Rejoins || !comparison.is_exact())
            {
                self.reach.allow_roughly(&powers, self.replay.server().velocity);
                if self.recent.leap == 0.0 {
                    self.reach.keep_under(&powers, self.ceiling(&powers));
                }
            }
        }

        let joining = assessment.unverified == Some(Reason::Joining);
        if !comparison.agrees() || joining {
            let mut state =
                if assessment.snapped { self.replay.server() } else { replayed }.clone();
            let leapt = assessment.breaks(Rule::Teleport);
            if !(assessment.snapped || leapt) {
                let estimate = estimated_velocity(character, arrival, stride);
                let is_upright = state.custom_gravity().is_none();
                state.velocity =
                    self.reach.bounded(if is_upright { estimate } else { stride.mean_velocity() });
            }
            (state.crouched, state.switches) = (stance.posture.crouched, stance.posture.switches);
            character.place(scene.world, &mut state, claim.location, mode);
            if joining {
                self.replay.restart_client(state)
            } else {
                self.replay.follow_client(state)
            }
        }

        self.replay.note_claim(claim.location);
        // With no physics for a mode, there is no line but the client's, and nothing to disagree with.
        let is_unsimulated = !character.simulates(mode) || !character.simulates(scene.last_mode);
        if self.trusted || is_unsimulated {
            self.replay.adopt_client();
        }
        if scene.offence.is_some() || self.impulse.is_owed() {
            self.replay.insist();
        }
        if self.replay.is_split() {
            assessment.separation = Some(comparison.server_error);
            if !assessment.snapped && assessment.breaches.is_empty() && !self.rules.is_strained() {
                self.replay.note_honest_distance(comparison.server_error);
                if comparison.server_error > LEAP
                    && self.recent.haste == 0.0
                    && scene.offence.is_none()
                {
                    // Replayed from over there, its moves may meet what neither line does.
                    self.replay.note_contact();
                }
            }
        }
        let unheard_effect = self.recent.effect > 0.0 && self.replay.is_split();
        if assessment.unverified.is_none()
            && !is_unsimulated
            && (!comparison.agrees() || unheard_effect)
        {
            assessment.mismatch = Some(Mismatch {
                cause: self.cause(arrival),
                location: claim.location,
                mode: replayed.mode,
                error: comparison.error,
            });
        }
        if !comparison.agrees() {
            let gap = stride.is_gap().then_some(Reason::Gap);
            // Under turned gravity or in NavWalking, an upright capsule says nothing of the level.
            let is_buried = stance.is_buried()
                && self.recent.other_physics == 0.0
                && stance.is_in_level(character, scene.world);
            let buried = is_buried.then_some(Reason::InsideGeometry);
            assessment.unverified = assessment.unverified.or(buried).or(gap);
        }
    }

    /// Holds the server's outcome against its line, which then carries on from there.
    pub(super) fn follow_outcome(
        &mut self,
        scene: &mut Scene<'_>,
        slip: Option<(DVec3, Mode)>,
        assessment: &mut Assessment,
    ) {
        let Some(outcome) = scene.received.outcome else { return };
        let character = scene.character;
        self.has_outcomes = true;
        renew(&mut self.recent.correction, outcome.corrected);
        if let Some((slip, mode)) = slip {
            assessment.strayed.server = beyond_rounding(slip);
            let threshold = f64::from(character.settings().network.max_position_error_squared);
            let agrees = slip.length_squared() <= threshold && mode == outcome.mode;
            if !outcome.corrected
                && outcome.location.distance_squared(scene.claim.location) <= threshold
            {
                assessment.strayed.aloft_accepted = assessment.strayed.aloft;
            }
            let is_physics = !self.trusted
                && character.simulates(outcome.mode)
                && assessment.unverified.is_none();
            assessment.agreement = is_physics.then_some(Agreement {
                agrees,
                error: slip.length() as f32,
                mode: outcome.mode,
            });
        }
        self.replay.follow_server(character, scene.world, &outcome);
        if outcome.corrected && assessment.unverified.is_none() {
            let (location, cause) =
                (scene.claim.location, self.recent.cause().unwrap_or(self.recent.last_resort()));
            let error = location.distance(outcome.location);
            assessment.correction = Some(Mismatch { cause, location, mode: outcome.mode, error });
            assessment.separation = Some(error);
        }
    }

    fn cause(&self, arrival: &Arrival<'_>) -> Cause {
        let modes = [arrival.mode, arrival.replayed.mode];
        if let Some(cause) = self.recent.cause() {
            cause
        } else if modes.iter().any(|mode| matches!(mode, Mode::Custom(_))) {
            Cause::Ability
        } else if arrival.comparison.passage.collided || modes[0] != modes[1] {
            Cause::Geometry
        } else {
            self.recent.last_resort()
        }
    }
}

/// The length of a slip in cm, unless the wire's rounding could be all of it.
pub(super) fn beyond_rounding(slip: DVec3) -> f64 {
    Some(slip.length()).filter(|&length| length > ROUNDING / 2.0).unwrap_or(0.0)
}

/// The client's velocity at the end of a stride, which a move does not carry.
fn estimated_velocity(character: &Character, arrival: &Arrival<'_>, stride: &Stride) -> DVec3 {
    let replayed: &State = arrival.replayed;
    let passage = arrival.comparison.passage;
    let mean = stride.mean_velocity();
    // Where the replay ran freely, it knows how the velocity changed within the stride.
    let run = if passage.collided || stride.is_gap() {
        mean
    } else {
        replayed.velocity + mean - passage.travel / stride.seconds
    };
    let gravity = f64::from(character.settings().movement.gravity());
    run.with_z(match arrival.mode {
        Mode::Falling => mean.z - gravity * stride.seconds / 2.0,
        Mode::Walking | Mode::NavWalking => 0.0,
        _ => mean.z,
    })
}
