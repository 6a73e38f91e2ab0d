//! A claim that carries on a walk or a fall which has for a while been exactly the replay's.
//!
//! Most honest claims are such. No rule can find anything in one, so it needs no reach test.

use surefoot_sim::Mode;

use super::{Answer, Assessment, ClaimContext};
use crate::pawn::corrections::Taken;
use crate::pawn::modes::Standing;
use crate::pawn::recent::Event;
use crate::pawn::{Knowledge, Pace, Pawn, SinceClaim};
use crate::reach::Stance;
use crate::rules::ability::spends_stamina;
use crate::tolerance::IN_FLIGHT;
use crate::tracks::{Comparison, Fit};

impl Pawn {
    /// Whether the claim is one, and no rule has anything to remember.
    pub(super) fn is_routine(
        &self,
        at: &ClaimContext<'_>,
        standing: Standing,
        comparison: &Comparison,
        since: &SinceClaim,
    ) -> bool {
        let (replayed, bounds) = (self.on_client(), at.world.level().bounds());
        let (from, to) = (self.location(), at.claim.location);
        comparison.fit == Fit::Follows
            && comparison.is_exact()
            && self.reach.can_follow(replayed, &comparison.passage)
            && self.knowledge == Knowledge::Motion
            && standing == Standing::Open
            && at.claim.mode.is_none_or(|mode| mode == replayed.mode)
            && at.received.base.is_none()
            && since.on_unknown_base == 0.0
            && (at.received.custom.is_empty() || !comparison.passage.is_overruled)
            && at.missing.is_none()
            && bounds.covers(from)
            && bounds.covers(to)
            && !self.tracks.is_split()
            && !self.recent.has(Event::FreeMotion, IN_FLIGHT)
            && self.trail.lead().is_none()
            && self.rules.are_at_rest()
            && !spends_stamina(at.character, &at.limits, to - from, since.seconds)
    }

    pub(super) fn follow_routine(
        &mut self,
        at: &mut ClaimContext<'_>,
        answer: Answer<'_>,
        comparison: &Comparison,
        since: &SinceClaim,
        out: &mut Assessment,
    ) {
        let (seconds, mode) = (since.seconds, self.mode());
        let stance = Stance::from_replay(at.character, self.on_client(), at.claim.location);
        let top_speed = self.take_top_speed(at, &stance);
        let Self { extra_speed, tracks, recent, reach, .. } = self;
        extra_speed.widen_for_grapple(at, (since, false), recent, reach);
        extra_speed.take_slide();
        let way = (at.origin, stance, seconds);
        let segment = reach.follow(&at.limits, tracks.client(), top_speed, way);
        recent.note_if(comparison.passage.has_contact(), Event::Contact);
        tracks.note_claim(stance.location);
        self.nearby.ride(None);
        (self.is_posture_guessed, self.wedge) = (false, Default::default());
        self.course.end_arc();
        self.rules.creep.settle(seconds, mode == Mode::Walking);
        self.trail.extend(&segment, &at.limits, &at.character.settings().rules);
        out.context = Some(self.context(&at.delays, 0.0));
        let pace = Pace::of(&segment, comparison.residual, [mode; 2], since);
        self.conclude(at, (answer, mode), (&segment, pace), Taken::None, out);
    }
}
