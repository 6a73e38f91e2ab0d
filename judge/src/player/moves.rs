//! One move's way to its verdict.

use surefoot_sim::{DVec3, RuleState, is_in_world};

use super::Session;
use crate::cusum::Origin;
use crate::incidents::Booking;
use crate::link::Delays;
use crate::notes::Beat;
use crate::pawn::{Assessment, ClaimContext, Learnt, Pawn};
use crate::record::Record;
use crate::rules::clock::Tick;
use crate::rules::{Residual, input, timestamp};
use crate::timeline::{Interval, Timing};
use crate::tolerance::IN_FLIGHT;
use crate::tracks::Claim;
use crate::{ClientMove, Effects, Findings, Judgement, MoveKind, Reason, Verdict};

/// The most play time that one move adds, in seconds. A longer gap was not spent playing.
const LONGEST_PLAYED: f32 = 10.0;

/// A claim this near to a pawn is that pawn's, and not one of the pawn before or after it, in cm.
const SAME_PAWN: f64 = 100.0;

impl Session {
    pub(crate) fn judge(
        &mut self,
        record: &mut Record,
        (received, effects): (&ClientMove<'_>, Effects),
        judgement: &mut Judgement,
        out: &mut Findings,
    ) {
        let location = self.tracking.pawn.as_ref().map(Pawn::location);
        let way = location.zip(received.location).map(|(last, claimed)| claimed - last);
        let last = self.tracking.timeline.last();
        let timing = self.tracking.timeline.admit(
            received,
            &self.profile.settings().network,
            way.is_some_and(|it| it.length_squared() < SAME_PAWN * SAME_PAWN),
            self.tracking.clock.queue(),
        );
        if !matches!(timing, Timing::Impossible) {
            self.tracking.timestamp = received.timestamp;
        }
        self.tracking.has_outcomes |= received.outcome.is_some();
        let origin = Origin {
            timestamp: self.tracking.timestamp,
            location,
            distances: self.tracking.distances,
        };
        let mut assessment = Assessment::default();
        let residuals = &mut assessment.residuals;
        self.check_input(&origin, received, residuals);
        let believable;
        let received = if residuals.is_empty() && input::has_real_time(received) {
            received
        } else {
            believable = input::believable(received);
            &believable
        };

        judgement.verdict = Verdict::Clean;
        let is_timed = match timing {
            Timing::Impossible => {
                residuals.push(timestamp::impossible(origin, received.timestamp));
                false
            }
            Timing::Resent => false,
            Timing::Stray => {
                self.tracking.standing = Some(Reason::Gap);
                if last <= IN_FLIGHT {
                    // It may be the new pawn's after all, and the moves before it late resends.
                    self.tracking.clock.restart();
                }
                residuals.extend(self.check_stray(origin, last, way));
                false
            }
            Timing::First | Timing::Restarted(_) => {
                self.start_clock(received, timing);
                true
            }
            Timing::Accepted(interval) => {
                judgement.played = interval.elapsed.min(LONGEST_PLAYED);
                judgement.follows_loss = interval.surely_lossy;
                // By the time that was simulated, which a client cannot skip.
                record.age(interval.on_client, out);
                self.advance(&origin, received, &interval, record, out, residuals);
                true
            }
        };

        let mut of_move = std::mem::take(&mut assessment.residuals);
        if is_timed
            && let Some(claim) =
                self.assess(&origin, received, (effects, record.learnt), &mut assessment)
        {
            self.tracking.standing = assessment.unverified;
            self.tracking.distances += assessment.distances;
            // As after a loss, claims that carry on from the first mismatch are as good as any.
            let is_news = !assessment.agrees || record.episodes.cause().is_none();
            record.keep_episode(origin.timestamp, &assessment);
            (judgement.error, judgement.location) = (assessment.error as f32, Some(claim));
            (judgement.agreement, judgement.headway) = (assessment.agreement, assessment.headway);
            if let Some(mismatch) = assessment.mismatch.filter(|_| is_news) {
                judgement.verdict =
                    Verdict::Desync(record.episodes.cause().unwrap_or(mismatch.cause));
            }
        }
        if is_timed && self.world.is_none() {
            record.keep_outcome(received, self.delays().loses_packets);
        }
        if let Some(reason) = self.tracking.standing {
            judgement.verdict = Verdict::Unverified(reason);
        }
        judgement.context = assessment.context;
        if !(of_move.is_empty() && assessment.residuals.is_empty()) {
            if effects == Effects::Unreported {
                let shown =
                    if assessment.has_own_outcome { None } else { Some(&mut assessment.residuals) };
                for residuals in shown.into_iter().chain([&mut of_move]) {
                    if residuals.extract_if(.., |it| it.effect_could_explain).count() > 0 {
                        judgement.verdict = Verdict::Unverified(Reason::EffectsUnreported);
                    }
                }
            }
            of_move.append(&mut assessment.residuals);
            self.decide(record, of_move, judgement);
        }
        if !record.incidents.are_closed() {
            record.episodes.discard();
        }
        judgement.score = record.scores.highest();
    }

    /// Weighs a move's residuals, and books those that count.
    #[cold]
    fn decide(&self, record: &mut Record, residuals: Vec<Residual>, judgement: &mut Judgement) {
        judgement.votes = std::array::from_fn(|nth| Some(residuals.get(nth)?.vote()));
        let (mut violated, mut is_set_aside) = (None, false);
        for breach in residuals.into_iter().filter_map(|it| record.scores.add(it)) {
            let state = self.profile.settings().rules.state_of(breach.residual.rule.label());
            let booking = Booking {
                player: &record.name,
                now: self.tracking.timestamp,
                shadow: state == RuleState::Shadow,
                distances: self.tracking.has_outcomes.then_some(self.tracking.distances),
            };
            let rule = (state != RuleState::Off).then(|| record.incidents.record(booking, breach));
            match state {
                RuleState::On => violated = violated.or(rule),
                RuleState::Shadow | RuleState::Off => is_set_aside = true,
            }
        }
        let set_aside = is_set_aside.then_some(Verdict::Unverified(Reason::RuleNotOn));
        judgement.verdict =
            violated.map(Verdict::Violation).or(set_aside).unwrap_or(judgement.verdict);
    }

    fn delays(&self) -> Delays {
        let (tracking, usual) = (&self.tracking, self.profile.settings().rules.round_trip);
        tracking.link.delays(usual, tracking.clock.queue(), tracking.timeline.dilation())
    }

    /// A clock that starts anew is a new pawn's, unless the match would have reported one.
    #[cold]
    fn start_clock(&mut self, received: &ClientMove<'_>, timing: Timing) {
        let tracking = &mut self.tracking;
        tracking.clock.start(
            received.timestamp,
            received.server_time,
            &self.profile.settings().rules,
        );
        tracking.standing = Some(Reason::Joining);
        match (timing, &mut tracking.pawn) {
            (Timing::Restarted(seconds), Some(pawn)) if tracking.has_spawned => {
                pawn.note_ignored(seconds + IN_FLIGHT)
            }
            (_, pawn) => pawn.iter_mut().for_each(Pawn::lose_track),
        }
    }

    fn check_input(
        &mut self,
        origin: &Origin,
        received: &ClientMove<'_>,
        residuals: &mut Vec<Residual>,
    ) {
        let character = self.profile.character();
        let acceleration = match &mut self.tracking.pawn {
            Some(pawn) => pawn.most_acceleration(character),
            None => character
                .all_movements()
                .iter()
                .map(|it| it.max_acceleration.into())
                .fold(0.0, f64::max),
        };
        if let Some(residual) = input::check(origin, received, character, acceleration) {
            residuals.push(residual);
        }
    }

    /// A new pawn that was not announced starts its clock again too, but somewhere else.
    #[cold]
    fn check_stray(&mut self, origin: Origin, last: f32, way: Option<DVec3>) -> Option<Residual> {
        let first = self.tracking.timeline.stray_since().filter(|&first| first < last)?;
        let seconds = origin.timestamp - first;
        let pawn = self.tracking.pawn.as_mut()?;
        let (limits, time) = (pawn.limits(self.profile.character(), 0.0), f64::from(seconds));
        let fall = (limits.most_gravity * time / 2.0 - pawn.on_client().velocity.z.min(0.0)) * time;
        let beyond_fall = way.map(|it| it.with_z(it.z - it.z.clamp(-fall, 0.0)).length());
        beyond_fall.filter(|&distance| distance < SAME_PAWN + limits.run_speed * time)?;
        timestamp::set_back(
            Origin { timestamp: last, ..origin },
            [last, first],
            seconds,
            self.character().settings(),
        )
    }

    /// Lets an accepted move's time pass, on the clock and for the pawn.
    fn advance(
        &mut self,
        origin: &Origin,
        received: &ClientMove<'_>,
        interval: &Interval,
        record: &mut Record,
        out: &mut Findings,
        residuals: &mut Vec<Residual>,
    ) {
        let silence = self.tracking.clock.silence(received.server_time);
        self.check_clock(origin, received, interval, residuals);
        self.tracking.link.observe(interval, self.tracking.clock.lateness());
        let (delays, tracking, character) =
            (self.delays(), &mut self.tracking, self.profile.character());
        tracking.unseen_event =
            (tracking.unseen_event.map(|(reason, left)| (reason, left - interval.delta)))
                .filter(|&(_, left)| left > 0.0);
        if let (Some(pawn), Some(world)) = (&mut tracking.pawn, &mut self.world) {
            pawn.step(character, world, received, interval, (silence, &delays));
        }
        let beat = Beat {
            player: &record.name,
            timestamp: origin.timestamp,
            interval,
            silence,
            input: &received.input,
            mode: tracking.pawn.as_ref().map(Pawn::mode),
        };
        record.notes.observe(&beat, &mut out.notes);
    }

    fn check_clock(
        &mut self,
        origin: &Origin,
        received: &ClientMove<'_>,
        interval: &Interval,
        residuals: &mut Vec<Residual>,
    ) {
        let (tracking, settings) = (&mut self.tracking, self.profile.settings());
        let (dilation, arrival) = (tracking.timeline.dilation(), received.server_time);
        let real = tracking.clock.most_elapsed(arrival, dilation);
        let forged = tracking.timestamps.check(origin, interval, (real, dilation), settings);
        let fast = if forged.is_some() && interval.elapsed > interval.delta {
            // The leap has been answered for, and gained no more than the server simulated.
            tracking.clock.start(0.0, arrival, &settings.rules);
            None
        } else {
            let round_trip = tracking.link.round_trip;
            let tick = Tick { kind: received.kind, arrival, interval, dilation, round_trip };
            tracking.clock.measure(origin, &tick, &settings.rules)
        };
        if let Some(residual) = forged.or(fast) {
            residuals.push(residual);
        }
    }

    /// Tests the move's claim, which it gives in world space. `None` if there is none to test.
    fn assess(
        &mut self,
        origin: &Origin,
        received: &ClientMove<'_>,
        (effects, learnt): (Effects, Learnt),
        assessment: &mut Assessment,
    ) -> Option<DVec3> {
        let (delays, tracking, character) =
            (self.delays(), &mut self.tracking, self.profile.character());
        let Some(world) = &mut self.world else {
            tracking.standing = Some(Reason::NoLevel);
            return None;
        };
        if received.kind != MoveKind::New {
            return None;
        }
        if received.location.is_none() {
            tracking.standing = Some(Reason::NoClaim);
            return None;
        }
        let suspended = tracking.suspended.then_some(Reason::Suspended);
        let missing = (suspended.or(tracking.unseen_event.map(|(reason, _)| reason)))
            .or(tracking.unseen_gravity.then_some(Reason::NoEnvelope));
        // A base that has been left may go anywhere.
        tracking.shown_pose.take_if(|it| !it.is_of(received.base));
        let location = received.world_location(world).filter(|&it| is_in_world(it));
        let Some(location) =
            location.or_else(|| tracking.locate_by_outcome(character, world, received))
        else {
            tracking.standing = Some(Reason::UnknownBase);
            let residual = tracking.measure_on_unknown_base(character, (origin, received), &delays);
            assessment.residuals.extend(residual.filter(|_| missing.is_none()));
            return None;
        };
        let pawn = tracking
            .pawn
            .get_or_insert_with(|| Pawn::first_seen(character, world, location, learnt));
        let mut context = ClaimContext {
            character,
            world,
            received,
            claim: Claim { location, mode: received.mode },
            origin: *origin,
            limits: pawn.limits(character, delays.deadline),
            delays,
            effects,
            missing,
        };
        pawn.assess(&mut context, assessment);
        Some(location)
    }
}
