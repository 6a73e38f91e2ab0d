//! Holding a claim against the level, and against what any input could have done.

use surefoot_sim::Mode;

use super::{Answer, ClaimContext, Examined, JUST_BEFORE};
use crate::pawn::modes::{Standing, is_described};
use crate::pawn::recent::Event;
use crate::pawn::stance::Before;
use crate::pawn::{Pace, Pawn, SHORTEST_RIDE, SinceClaim, UNKNOWN_BASE_SPEED};
use crate::reach::{Arrival, Posture, SEVERAL_MOVES, Stance, envelope_of};
use crate::tolerance::IN_FLIGHT;
use crate::tracks::Comparison;

impl Pawn {
    /// Holds a claim against the level, and carries the bounds on to it.
    pub(super) fn examine<'a>(
        &mut self,
        at: &mut ClaimContext<'_>,
        (answer, standing): (Answer<'a>, Standing),
        comparison: Comparison,
        since: &SinceClaim,
    ) -> Examined<'a> {
        let (character, seconds, last_mode) = (at.character, since.seconds, self.reach.last_mode());
        let doubts = [Event::Loss, Event::Pawn, Event::Base];
        let before = Before {
            last: self.reach.last(),
            last_mode,
            replayed: self.tracks.client(),
            comparison: &comparison,
            nearby: &self.nearby,
            is_posture_unsure: self.is_posture_guessed
                || self.tracks.nearest_anchor(at.claim.location).crouched
                    != self.on_client().crouched
                || self.recent.has_any(&doubts, IN_FLIGHT),
            is_floor_unknown: self.recent.has(Event::Unbounded, IN_FLIGHT),
        };
        let stance = before.stance(at);
        let claimed = before.claimed_mode(at, &stance, seconds);
        let mode = before.real_mode(at, &stance, claimed);

        self.is_posture_guessed = !comparison.agrees()
            && (self.is_posture_guessed || stance.posture != Posture::of(self.on_client()));

        let may_be_corrected = self.may_be_corrected(&at.delays);
        let Self { extra_speed, tracks, recent, reach, .. } = self;
        recent.note_if(envelope_of(character, mode).is_some(), Event::Ability);
        extra_speed.widen_for_free_motion(at, (mode, may_be_corrected), tracks, recent, reach);
        let grant =
            character.settings().abilities.grapple.as_ref().and_then(|it| it.grant.as_deref());
        let may_grapple =
            tracks.client().is_granted(grant) || recent.has(Event::Parameters, at.delays.deadline);
        let is_missed = may_grapple && (since.has_missing_moves || !comparison.agrees());
        extra_speed.widen_for_grapple(at, (since, is_missed), recent, reach);
        if since.on_unknown_base >= SHORTEST_RIDE {
            recent.note(Event::Base);
            reach.allow_any_way(UNKNOWN_BASE_SPEED);
        }

        let carried = self.follow_base(at, &stance);
        let top_speed = self.take_top_speed(at, &stance);
        let arrival = Arrival {
            origin: at.origin,
            seconds,
            stance,
            mode,
            comparison: &comparison,
            replayed: self.tracks.client(),
            earlier: self.course.paces.map(|it| it.is_own.then_some(it.velocity)),
            may_be_corrected,
            top_speed,
            carried,
            has_missing_moves: since.has_missing_moves,
            // A log that keeps only some moves has no outcomes.
            may_have_jumped: since.has_jump
                || since.has_missing_moves
                || at.delays.loses_packets
                || may_be_corrected
                || (at.received.outcome.is_none() && seconds > SEVERAL_MOVES),
            follows_loss: self.recent.has(Event::Loss, IN_FLIGHT),
            // The way to the client may stay full for longer than the way from it.
            deadline: (at.delays.deadline + at.delays.wait).into(),
            is_near_pawn: self.recent.has(Event::Pawn, at.delays.deadline),
            may_slide: self.extra_speed.take_slide(),
            may_use_ability: self.recent.has(Event::AbilityRequest, IN_FLIGHT),
        };
        let segment = self.reach.advance(character, &at.limits, at.world, &arrival);
        self.recent.note_if(segment.is_rough || comparison.passage.has_contact(), Event::Contact);
        self.wedge.observe(at, &segment, &comparison, &mut self.recent);
        let pace = Pace::of(&segment, comparison.residual, [last_mode, mode], since);
        Examined {
            answer,
            standing,
            comparison,
            segment,
            modes: [last_mode, claimed, mode],
            pace,
            real_seconds: since.real_seconds,
        }
    }

    /// On the ground, under the flags and switches of the moves since the last claim, in cm/s.
    pub(super) fn take_top_speed(&mut self, at: &ClaimContext<'_>, stance: &Stance) -> f64 {
        // A replay that is inside the level has no room to leave a small capsule, and the client may.
        let usual = Posture { switches: 0, ..stance.posture };
        let is_kept_small = stance.is_inside(at.character)
            && stance.capsule(at.character) != usual.capsule(at.character, stance.location);
        let switches = if is_kept_small { usual } else { stance.posture }.switches;
        let by_input = self.rights.take_input_speed(at.character, switches, at.delays.deadline);
        (by_input + self.nearby.speeds()[0]).min(at.limits.run_speed)
    }

    /// A false mode is taken out of the claim, which is then judged in the one that the pawn has.
    pub(super) fn standing_of_mode(
        &mut self,
        at: &mut ClaimContext<'_>,
        answer: Answer<'_>,
        seconds: f64,
    ) -> Standing {
        self.modes.observe(
            at.claim.mode,
            seconds as f32,
            at.delays.deadline + at.delays.correction,
        );
        let Some(mode) = at.claim.mode.filter(|it| !matches!(it, Mode::Walking | Mode::Falling))
        else {
            return Standing::Open;
        };
        let is_wet = self.recent.has_any(&[Event::FreeMotion, Event::Unbounded], JUST_BEFORE);
        let standing = self.modes.standing(
            at.character,
            at.world,
            (at.claim.location, mode),
            (is_wet, seconds as f32),
        );
        let standing =
            if answer.own.is_some_and(|it| it.mode == mode) { Standing::Open } else { standing };
        if standing == Standing::False {
            at.claim.mode = None;
        } else if !is_described(at.character, mode) {
            self.recent.note(Event::Unbounded);
        }
        standing
    }
}
