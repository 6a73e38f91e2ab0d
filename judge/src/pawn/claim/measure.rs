//! Showing a claim to the rules, with what may explain it.

use super::{Assessment, ClaimContext, Examined, JUST_BEFORE};
use crate::decision::Context;
use crate::pawn::corrections::{Reports, Taken};
use crate::pawn::modes::Standing;
use crate::pawn::recent::Event;
use crate::pawn::{Pace, Pawn};
use crate::rules::{Disturbances, Observation};
use crate::tolerance::{IN_FLIGHT, ROUNDING};
use crate::tracks::Fit;
use crate::{Effects, Rule};

/// A push or a correction takes this long to leave a pawn on a new arc, in seconds.
const ARC_BEGINS_IN: f32 = 0.1;

/// No pawn that is held up keeps to an arc for this long, within its slack, in seconds.
const ARC_SHOWS_IN: f32 = 0.019;

/// What can make a long way of a small difference between client and server.
const TURNS_ASIDE: [Event; 7] = {
    use Event::*;
    [Contact, Ability, Pawn, Base, Effect, RootMotion, FreeMotion]
};

impl Pawn {
    /// Takes a segment through the rules.
    pub(super) fn measure(
        &mut self,
        at: &mut ClaimContext<'_>,
        examined: &Examined<'_>,
        out: &mut Assessment,
    ) -> Taken {
        let &Examined { answer, standing, ref comparison, ref segment, modes, pace, real_seconds } =
            examined;
        let ClaimContext { character, limits, delays, .. } = *at;
        let recent = self.recent;
        let has_reason = self.corrections.have_reason(&recent, &delays);
        let may_be_corrected = self.may_be_corrected(&delays);
        // A server corrects only in answer to a move, so none can be on its way in a first silence.
        let is_disputed = comparison.last_anchor_error > ROUNDING
            || comparison.anchor_error < comparison.error
            || (has_reason && !segment.is_gap());
        let taken = if comparison.fit == Fit::Corrected || (may_be_corrected && is_disputed) {
            let from_anchor =
                segment.to.location - self.tracks.nearest_anchor(segment.to.location).location;
            // Behind a queue a correction may be older than the trail, and only outcomes would
            // show how far the two have run apart since.
            let is_unseen = delays.has_queue() && self.corrections.reports == Reports::Nothing;
            let apart =
                if is_unseen { 2.0 * limits.run_speed * f64::from(delays.wait) } else { 0.0 };
            let lead = || (self.trail.lead_at(segment.to.location) - apart).max(0.0);
            let taken = self.corrections.taken(
                segment,
                comparison,
                [self.course.kink(segment), from_anchor],
                lead,
            );
            // With no reason to be anywhere else, the server has the pawn where its track is.
            let is_sent = self.corrections.reports > Reports::Nothing && taken.displaces(segment);
            let is_back = taken == Taken::Exactly
                || (taken.is_towards_anchor()
                    && comparison.anchor_error < comparison.last_anchor_error / 2.0);
            if has_reason || is_sent || is_back { taken } else { Taken::None }
        } else {
            Taken::None
        };
        let is_exact = taken == Taken::Exactly && comparison.is_exact();
        self.recent
            .note_if(has_reason && taken != Taken::None && !is_exact, Event::CorrectionTaken);

        let is_unreported = answer.own.is_some() && at.effects == Effects::Unreported;
        let is_modelled = if answer.is_adopted {
            self.adoption.is_trusted() || !self.model_fit.has_gap()
        } else {
            let is_unproven = self.model_fit.is_tested() && !self.model_fit.holds();
            !(is_unproven || is_unreported || answer.is_ignored)
        };
        let is_lossy = recent.has(Event::Loss, IN_FLIGHT);
        // A lost move may have held anything that the game can do.
        let least = if is_lossy && !is_modelled { Context::Correction } else { Context::Clear };
        out.context = Some(self.context(&delays, 0.0).max(least));
        // What a client did not do by itself just now, it can only have from a correction.
        let lately = if may_be_corrected { IN_FLIGHT } else { JUST_BEFORE };
        let in_crowd_for = delays.deadline.min(IN_FLIGHT).max(lately);
        let drives = [Event::RootMotion, Event::Unbounded];
        let disturbances = Disturbances {
            is_lossy,
            has_lost_moves: recent.has(Event::SureLoss, JUST_BEFORE),
            is_driven: recent.has_any(&drives, delays.deadline.max(IN_FLIGHT))
                || recent.has(Event::FreeMotion, delays.deadline.max(lately)),
            is_pushed: self.reach.expects_push() || self.nearby.speeds()[0] > 0.0,
            is_in_the_open: !recent.has_any(&TURNS_ASIDE, IN_FLIGHT + delays.correction)
                && !self.corrections.has_unseen()
                && !delays.has_queue(),
            has_unseen_steps: self.corrections.has_unseen(),
            is_in_crowd: recent.has_any(&[Event::Pawn, Event::Base], in_crowd_for),
            is_near_body: recent.has(Event::Base, in_crowd_for),
            has_touched: recent.has(Event::Contact, JUST_BEFORE),
            is_carried: recent.has(Event::Carried, JUST_BEFORE),
            has_effect: recent.has(Event::Effect, delays.deadline),
            has_root_motion: recent.has(Event::RootMotion, delays.deadline.max(IN_FLIGHT)),
            has_ability: recent.has(Event::Ability, lately),
            is_in_ability: recent.has(Event::Ability, JUST_BEFORE),
            rights_in_flight: self.rights.are_in_flight(delays.deadline),
        };
        let on_arc = self.course.follow_arc(&pace, &limits) as f32;
        if on_arc == 0.0 && std::mem::take(&mut self.course.is_arc_counted) {
            // It lands with the speed that it flew at, and that must not count again.
            self.rules.speed = Default::default();
        }
        // A server that adopts claims makes up for one that it ignores with the next.
        let is_refused = (answer.is_ignored && !self.may_be_adopted())
            || (answer.own.is_some() && !answer.is_confirmed);
        let seen = Observation {
            character,
            limits: &limits,
            lost_limits: self.rights.lost(),
            delays: &delays,
            sent: at.received,
            segment,
            comparison,
            replayed: self.tracks.client(),
            anchor: self.tracks.nearest_anchor(segment.to.location),
            paces: [
                Pace { is_own: !taken.displaces(segment), ..pace },
                self.course.paces[0],
                self.course.paces[1],
            ],
            is_on_arc: on_arc >= ARC_SHOWS_IN,
            trail: &self.trail,
            real_seconds,
            last_mode: modes[0],
            claimed_mode: modes[1],
            mode: modes[2],
            has_false_mode: standing == Standing::False,
            own_outcome: answer.own,
            is_adopted: answer.is_adopted,
            is_refused,
            is_modelled,
            may_be_corrected: may_be_corrected && is_disputed,
            is_perhaps_corrected: taken == Taken::Perhaps,
            is_at_anchor: taken == Taken::Exactly,
            leap: taken.leap(),
            disturbances,
        };
        self.rules.measure(&seen, at.world, &mut out.residuals);
        for residual in &mut out.residuals {
            // What began it may be over, and the velocity that it left is not.
            let lasted = (at.origin.timestamp - residual.origin.timestamp).abs();
            residual.context = self.context(&delays, lasted.min(IN_FLIGHT)).max(least);
            // The rules' other measures are of what no one event explains.
            let is_one_arc = [Rule::Speed.label(), Rule::Flight.label()]
                .contains(&residual.measure)
                && residual.context >= Context::Crowd
                && on_arc >= ARC_BEGINS_IN.max(lasted - ARC_BEGINS_IN);
            residual.one_arc = is_one_arc.then_some(on_arc + ARC_BEGINS_IN);
            self.course.is_arc_counted |= is_one_arc && residual.rule == Rule::Speed;
            residual.undone_in =
                (is_refused && !self.may_be_adopted()).then_some(delays.correction);
            self.rules.mode.backdate(residual);
        }
        out.is_adding_up = self.rules.are_adding_up();
        self.set_aside_unverifiable(at, examined, out);
        taken
    }
}
