//! Bringing the client's track to a claim that has been judged.

use surefoot_sim::Mode;

use super::{Assessment, ClaimContext, Examined};
use crate::episodes::Mismatch;
use crate::pawn::Pawn;
use crate::pawn::corrections::{Reports, Taken};
use crate::pawn::recent::Event;
use crate::reach::MoveSegment;
use crate::tolerance::IN_FLIGHT;
use crate::{Cause, Reason, Rule};

impl Pawn {
    /// Brings the client's track to the claim, and describes any disagreement.
    pub(super) fn follow_client(
        &mut self,
        at: &mut ClaimContext<'_>,
        examined: &Examined<'_>,
        taken: Taken,
        out: &mut Assessment,
    ) {
        let &Examined { answer, ref comparison, ref segment, modes: [last_mode, _, mode], .. } =
            examined;
        let (character, location, replayed_mode) = (at.character, segment.to.location, self.mode());
        out.is_corrected = taken.is_towards_anchor();
        let is_honest_break = taken != Taken::None && self.recent.has(Event::CorrectionTaken, 0.0);
        if out.is_corrected || (is_honest_break && taken.leap().is_some()) {
            self.widen_for_correction(at, segment, taken, is_honest_break);
        }
        if out.is_corrected {
            self.tracks.renew_dispute();
        }
        let has_teleported = out.residuals.iter().any(|it| it.rule == Rule::Teleport);
        // A lead that has been measured once must not count again.
        let is_measured =
            has_teleported || out.residuals.iter().any(|it| ["speed", "run"].contains(&it.measure));
        if comparison.is_confirmed || is_measured {
            self.trail.vouch_for(location);
        }

        let is_joining = out.unverified == Some(Reason::Joining);
        // The server may have missed the jump that this fall began with.
        self.recent.note_if(is_joining && mode == Mode::Falling, Event::Contact);
        if !comparison.agrees() || is_joining {
            let anchor = self.tracks.nearest_anchor(location);
            let mut state = if out.is_corrected { anchor } else { self.on_client() }.clone();
            if !(out.is_corrected || has_teleported || taken.leap().is_some()) {
                let estimate = segment.end_velocity(character, &state, &comparison.passage, mode);
                state.velocity = self.reach.bounded(estimate);
            }
            (state.crouched, state.switches) =
                (segment.to.posture.crouched, segment.to.posture.switches);
            character.place(at.world, &mut state, location, mode);
            if self.corrections.reports == Reports::Nothing
                && segment.has_missing_moves
                && taken.leap().is_none()
                && !self.adoption.is_trusted()
            {
                self.tracks.branch();
            }
            if is_joining {
                self.tracks.restart_client(state)
            } else {
                self.tracks.follow_client(state)
            }
        }
        // With no physics for a mode, there is no track but the client's, and nothing to disagree with.
        let is_unsimulated = !character.simulates(mode) || !character.simulates(last_mode);
        if is_unsimulated && answer.own.is_none() {
            self.tracks.adopt_client(false, None);
        }
        self.tracks.note_claim(location);

        let is_split = self.tracks.is_split() && !answer.is_adopted;
        out.separation = is_split.then_some(comparison.server_error);
        let has_unheard_effect = is_split && self.recent.has(Event::Effect, IN_FLIGHT);
        if out.unverified.is_none()
            && !is_unsimulated
            && (!comparison.agrees() || has_unheard_effect)
        {
            let at_claim = if [mode, replayed_mode].iter().any(|it| matches!(it, Mode::Custom(_))) {
                Some(Cause::Ability)
            } else {
                (comparison.passage.collided || mode != replayed_mode).then_some(Cause::Geometry)
            };
            let (cause, error) = (self.recent.cause(at_claim), comparison.error);
            out.mismatch = Some(Mismatch { cause, location, mode: replayed_mode, error });
        }
        if !comparison.agrees() && out.unverified.is_none() {
            // Under turned gravity or in NavWalking, an upright capsule says nothing of the level.
            let is_buried = segment.to.is_buried()
                && !self.recent.has(Event::Unbounded, IN_FLIGHT)
                && segment.to.is_in_level(character, at.world);
            let gap = segment.is_gap().then_some(Reason::Gap);
            out.unverified = is_buried.then_some(Reason::InsideGeometry).or(gap);
        }
    }

    /// A corrected client has its anchor's velocity, and whatever lost moves have added to that.
    fn widen_for_correction(
        &mut self,
        at: &ClaimContext<'_>,
        segment: &MoveSegment,
        taken: Taken,
        is_honest: bool,
    ) {
        let (location, limits) = (at.claim.location, &at.limits);
        let anchor = match taken {
            Taken::Exactly => self.tracks.client(),
            _ => self.tracks.nearest_anchor(location),
        };
        self.reach.allow(anchor.velocity);
        if is_honest {
            self.reach.allow_roughly(limits, anchor.velocity);
            if !segment.may_have_landed {
                self.reach.keep_under(limits, self.trail.ceiling().max(limits.ceiling_of(anchor)));
            }
        }
        let is_near = taken.leap().is_none_or(|it| it.from_anchors <= limits.run_speed);
        let helpers = [
            Event::Ability,
            Event::Pawn,
            Event::Base,
            Event::Effect,
            Event::RootMotion,
            Event::Parameters,
        ];
        let may_be_ahead = self.corrections.has_unseen()
            || self.recent.has_any(&helpers, IN_FLIGHT + at.delays.correction);
        match (is_near, may_be_ahead) {
            (true, true) => self.trail.vouch_for(anchor.location),
            (true, false) => self.trail.follow_anchor(anchor.location),
            (false, _) => {}
        }
        if may_be_ahead && taken.leap().is_some_and(|it| it.approaches || it.from_anchors <= 0.0) {
            self.trail.vouch_for(location);
        }
    }
}
