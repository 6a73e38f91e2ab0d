//! Bringing the client's line to a claim that the replay missed.

use surefoot_sim::{Character, DVec3, Mode, State};

use super::{Assessment, Pawn, Scene};
use crate::episodes::Mismatch;
use crate::reach::{Arrival, Stride};
use crate::replay::Fit;
use crate::{Cause, Reason, Rule};

impl Pawn {
    /// Brings the client's line to the claim, and describes any disagreement.
    pub(super) fn follow(
        &mut self,
        scene: &mut Scene<'_>,
        arrival: &Arrival<'_>,
        stride: &Stride,
        assessment: &mut Assessment,
    ) {
        let Scene { character, claim, .. } = *scene;
        let Arrival { comparison, replayed, stance, mode, .. } = *arrival;
        if comparison.fit == Fit::Rejoins {
            self.destinations.clear();
        }
        if assessment.snapped {
            self.rules.interrupt();
            self.replay.note_snap();
            self.reach.allow(self.replay.server().velocity);
            if comparison.fit != Fit::Rejoins || !comparison.is_exact() {
                self.reach.allow_roughly(character, self.replay.server().velocity);
            }
        }

        let joining = assessment.unverified == Some(Reason::Joining);
        if !comparison.agrees() || joining {
            let mut state =
                if assessment.snapped { self.replay.server() } else { replayed }.clone();
            let leapt = assessment.breaches.iter().any(|breach| breach.rule == Rule::Teleport);
            if !(assessment.snapped || leapt) {
                let estimate = estimated_velocity(character, arrival, stride);
                let is_upright = state.custom_gravity().is_none();
                state.velocity = self.reach.bounded(if is_upright {
                    estimate
                } else {
                    stride.travel() / stride.seconds
                });
            }
            state.crouched = stance.crouched;
            character.place(scene.world, &mut state, claim.location, mode);
            if joining {
                self.replay.restart_client(state)
            } else {
                self.replay.follow_client(state)
            }
        }

        if self.trusted {
            self.replay.adopt_client();
        }
        if self.replay.is_split() {
            assessment.separation = Some(comparison.server_error);
            if !assessment.snapped && assessment.breaches.is_empty() && !self.rules.is_strained() {
                self.replay.note_honest_distance(comparison.server_error);
            }
        }
        let unheard_effect = self.recent.effect > 0.0 && self.replay.is_split();
        if assessment.unverified.is_none() && (!comparison.agrees() || unheard_effect) {
            assessment.mismatch = Some(Mismatch {
                cause: self.cause(arrival),
                location: claim.location,
                mode: replayed.mode,
                error: comparison.error,
            });
        }
        if !comparison.agrees() {
            let gap = stride.is_gap().then_some(Reason::Gap);
            let buried = stance.is_buried().then_some(Reason::InsideGeometry);
            assessment.unverified = assessment.unverified.or(buried).or(gap);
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
            Cause::Unknown
        }
    }
}

/// The client's velocity at the end of a stride, which a move does not carry.
fn estimated_velocity(character: &Character, arrival: &Arrival<'_>, stride: &Stride) -> DVec3 {
    let replayed: &State = arrival.replayed;
    let passage = arrival.comparison.passage;
    let mean = stride.travel() / stride.seconds;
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
