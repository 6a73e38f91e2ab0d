//! Bringing the server's track to an outcome.

use surefoot_sim::Mode;

use super::{Answer, Assessment, ClaimContext, JUST_BEFORE};
use crate::Agreement;
use crate::advantage::beyond_rounding;
use crate::pawn::model_fit::ModelFit;
use crate::pawn::recent::Event;
use crate::pawn::{Knowledge, Pawn};
use crate::reach::envelope_of;
use crate::tolerance::LONGEST_SEGMENT;

impl Pawn {
    /// Holds the server's outcome against the reference, and brings its track there.
    pub(super) fn follow_server(
        &mut self,
        at: &mut ClaimContext<'_>,
        answer: Answer<'_>,
        seconds: f64,
        out: &mut Assessment,
    ) {
        let (Some(outcome), character) = (&at.received.outcome, at.character) else { return };
        let (residual, mode) = (self.tracks.server_residual(outcome), self.on_server().mode);
        if answer.own.is_some() {
            self.model_fit.note_outcome();
            let (error, is_same_mode) = (residual.length(), mode == outcome.mode);
            let threshold = f64::from(character.settings().network.max_position_error_squared);
            let agrees = error * error <= threshold && is_same_mode;
            out.agreement = (character.simulates(outcome.mode)).then_some(Agreement {
                agrees,
                error: error as f32,
                mode: outcome.mode,
            });
            // The height of a floor is the level's business.
            let residual =
                if outcome.mode == Mode::Walking { residual.with_z(0.0) } else { residual };
            if ModelFit::differs(residual)
                || !character.simulates(outcome.mode)
                || (!is_same_mode && outcome.mode == Mode::Flying)
            {
                let has_envelope = |mode| envelope_of(character, mode).is_some();
                let top_speed = at.limits.run_speed.max(self.on_server().velocity.length());
                let is_faster =
                    outcome.mode == Mode::Walking && outcome.velocity.length() > 1.02 * top_speed;
                let is_explained = (self.tracks.passage().server_collided && !is_faster)
                    || self.recent.has_any(&[Event::Pawn, Event::Base], JUST_BEFORE)
                    || [outcome.mode, self.reach.last_mode()].into_iter().any(has_envelope)
                    || self.knowledge != Knowledge::Motion;
                if !is_explained && self.adoption.shows_physics() {
                    self.model_fit.note_miss(residual, outcome.velocity);
                }
            } else if outcome.mode == Mode::Walking {
                self.model_fit.note_match(seconds.min(LONGEST_SEGMENT) as f32, outcome.velocity);
            }
            self.tracks.follow_outcome(character, at.world, outcome, answer.is_confirmed);
        }
        if answer.is_adopted || !self.model_fit.has_gap() {
            out.distances.server = beyond_rounding(residual);
        }
    }
}
