//! Bringing the server's track to an outcome.

use surefoot_sim::{DVec3, Mode, ServerOutcome};

use super::{Answer, Assessment, ClaimContext, JUST_BEFORE};
use crate::Agreement;
use crate::advantage::beyond_rounding;
use crate::pawn::model_fit::ModelFit;
use crate::pawn::recent::Event;
use crate::pawn::{Knowledge, Pawn};
use crate::reach::{Footing, Posture, Stance, envelope_of, is_near_obstacle};
use crate::tolerance::LONGEST_SEGMENT;
use crate::tracks::Claim;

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
        // An adopted place is the client's word. Only the velocity beside it is the server's own.
        if answer.is_adopted
            && ModelFit::differs(residual)
            && ModelFit::is_same_velocity(outcome.velocity, self.on_server().velocity)
        {
            self.adoption.unsettle();
        }
        if answer.own.is_some() || self.adoption.shows_physics() {
            self.fit_model(at, (outcome, answer.is_adopted), residual, seconds);
        }
        if answer.own.is_some() {
            self.model_fit.note_outcome();
            let (error, is_same_mode) = (residual.length(), mode == outcome.mode);
            let threshold = f64::from(character.settings().network.max_position_error_squared);
            let agrees = error * error <= threshold && is_same_mode;
            let is_off_level = !agrees && self.is_off_level(at, outcome);
            out.agreement = (character.simulates(outcome.mode)).then_some(Agreement {
                agrees,
                error: error as f32,
                mode: outcome.mode,
                is_off_level,
            });
            self.tracks.follow_outcome(character, at.world, outcome, answer.is_confirmed);
        }
        if answer.is_adopted || !self.model_fit.has_gap() {
            out.distances.server = beyond_rounding(residual);
        }
    }

    /// Notes whether the server's own step of `seconds` was the reference's, from which it
    /// ended `residual` cm away.
    fn fit_model(
        &mut self,
        at: &mut ClaimContext<'_>,
        (outcome, is_adopted): (&ServerOutcome, bool),
        residual: DVec3,
        seconds: f64,
    ) {
        let character = at.character;
        let is_same_mode = self.on_server().mode == outcome.mode;
        // The height of a floor is the level's business.
        let residual = match outcome.mode {
            Mode::Walking => residual.with_z(0.0),
            Mode::Falling if is_same_mode => {
                let faster = outcome.velocity.z - self.on_server().velocity.z;
                residual + DVec3::Z * ModelFit::height_of(faster, seconds)
            }
            _ => residual,
        };
        // The replay takes such a velocity over, so that it never adds up to a distance.
        let is_other_velocity =
            is_adopted && !ModelFit::is_same_velocity(outcome.velocity, self.on_server().velocity);
        if ModelFit::differs(residual)
            || is_other_velocity
            || !character.simulates(outcome.mode)
            || (!is_same_mode && outcome.mode == Mode::Flying)
        {
            let has_envelope = |mode| envelope_of(character, mode).is_some();
            let top_speed = at.limits.run_speed.max(self.on_server().velocity.length());
            let is_faster =
                outcome.mode == Mode::Walking && outcome.velocity.length() > 1.02 * top_speed;
            // A wall or a pawn can put a walker elsewhere, but gives it no speed. The game may meet
            // a wall, an edge or a slope that the reference just misses.
            let capsule = character.capsule_of(self.on_server()).at(outcome.location);
            let distance = residual.length();
            // One that changes a fall's height may be a wall run or a ledge jump of the game's own.
            let is_sideways = is_same_mode && !ModelFit::differs(DVec3::Z * residual.z);
            let may_touch = (outcome.mode == Mode::Walking
                || (outcome.mode == Mode::Falling && is_sideways))
                && distance <= 2.0 * top_speed * seconds.min(LONGEST_SEGMENT);
            let has_touched = self.tracks.passage().server_collided
                || self.recent.has_any(&[Event::Pawn, Event::Base], JUST_BEFORE)
                || (may_touch && is_near_obstacle(at.world, capsule, distance, false));
            let is_explained = (has_touched && !is_faster)
                || [outcome.mode, self.reach.last_mode()].into_iter().any(has_envelope)
                || self.knowledge != Knowledge::Motion;
            if !is_explained && self.adoption.shows_physics() {
                let had_gap = self.model_fit.has_gap();
                self.model_fit.note_miss(residual, outcome.velocity);
                if !had_gap && self.model_fit.has_gap() {
                    // What has been added up was measured against another game.
                    (self.rules.speed, self.rules.creep) = Default::default();
                }
            }
        } else if outcome.mode == Mode::Walking {
            self.model_fit.note_match(seconds.min(LONGEST_SEGMENT) as f32, outcome.velocity);
        }
    }

    /// Whether the server's pawn stands in open air, or inside the level's fixed collision.
    fn is_off_level(&self, at: &mut ClaimContext<'_>, outcome: &ServerOutcome) -> bool {
        let others = [Event::Pawn, Event::Base, Event::Unbounded];
        if outcome.mode != Mode::Walking || self.recent.has_any(&others, JUST_BEFORE) {
            return false;
        }
        let place = Claim { location: outcome.location, mode: Some(outcome.mode) };
        let likely = Posture::of(self.on_server());
        let stance = Stance::survey_any(at.character, at.world, &place, likely);
        stance.footing == Footing::Air
            || (stance.is_buried() && stance.is_in_level(at.character, at.world))
    }
}
