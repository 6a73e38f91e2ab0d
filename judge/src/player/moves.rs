//! One move's way to its verdict.

use surefoot_sim::{DVec3, RuleState, is_in_world};

use super::Session;
use crate::allowance::{IN_FLIGHT, patience};
use crate::incidents::Booking;
use crate::notes::Beat;
use crate::overdraft::Origin;
use crate::pawn::{Assessment, Pawn, Scene};
use crate::record::Record;
use crate::replay::Claim;
use crate::rules::{Breach, input, timestamp};
use crate::timeline::{Interval, Timing};
use crate::{ClientMove, Effects, Findings, Judgement, MoveKind, Reason, Rule, Verdict};

/// The most play time that one move adds, in seconds. A longer gap was not spent playing.
const LONGEST_PLAYED: f32 = 10.0;

/// A claim this near to a pawn is that pawn's, and not one of the pawn before or after it, in cm.
const SAME_PAWN: f64 = 100.0;

/// A link counts as one that loses packets for this long after it has lost one, in seconds.
const LOSSY_FOR: f32 = 10.0;

impl Session {
    pub(crate) fn judge(
        &mut self,
        record: &mut Record,
        received: &ClientMove<'_>,
        effects: Effects,
        out: &mut Findings,
    ) -> Judgement {
        let location = self.tracking.pawn.as_ref().map(Pawn::location);
        let distance =
            location.zip(received.location).map(|(last, claimed)| last.distance(claimed));
        let last = self.tracking.timeline.last();
        let timing = self.tracking.timeline.admit(
            received,
            &self.profile.settings().network,
            distance.is_some_and(|it| it < SAME_PAWN),
        );
        if !matches!(timing, Timing::Impossible) {
            self.tracking.timestamp = received.timestamp;
        }
        self.tracking.has_outcomes |= received.outcome.is_some();
        let origin =
            Origin { timestamp: self.tracking.timestamp, location, strayed: self.tracking.strayed };
        let mut breaches = Vec::new();
        self.check_input(&origin, received, &mut breaches);
        let received = &input::believable(received);

        let mut judgement = Judgement::new(Verdict::Clean);
        let is_timed = match timing {
            Timing::Impossible => {
                breaches.push(timestamp::impossible(origin, received.timestamp));
                false
            }
            Timing::Resent => false,
            Timing::Stray => {
                self.tracking.standing = Some(Reason::Gap);
                if last <= IN_FLIGHT {
                    // It may be the new pawn's after all, and the moves before it late resends.
                    self.tracking.clock.restart(None);
                }
                breaches.extend(self.check_stray(origin, last, distance));
                false
            }
            Timing::First => {
                self.tracking.clock.restart(received.server_time);
                self.tracking.pawn.iter_mut().for_each(Pawn::lose_track);
                self.tracking.standing = Some(Reason::Joining);
                true
            }
            Timing::Accepted(interval) => {
                judgement.played = interval.elapsed.min(LONGEST_PLAYED);
                judgement.follows_loss = interval.surely_lossy;
                record.incidents.age(judgement.played, &mut out.incidents);
                record.episodes.age(judgement.played, &mut out.episodes);
                self.advance(&origin, received, &interval, record, out, &mut breaches);
                true
            }
        };

        let offence = record.incidents.offence();
        let mut assessment = Assessment::default();
        if is_timed && let Some(claim) = self.assess(&origin, received, offence, &mut assessment) {
            self.tracking.standing = assessment.unverified;
            self.tracking.strayed += assessment.strayed;
            // As after a loss, claims that carry on from the first mismatch are as good as any.
            let is_news = !assessment.agrees || record.episodes.cause().is_none();
            record.keep_episode(origin.timestamp, &assessment, out);
            (judgement.error, judgement.location) = (assessment.error as f32, Some(claim));
            (judgement.agreement, judgement.headway) = (assessment.agreement, assessment.headway);
            if let Some(mismatch) = assessment.mismatch.filter(|_| is_news) {
                judgement.verdict =
                    Verdict::Desync(record.episodes.cause().unwrap_or(mismatch.cause));
            }
            breaches.append(&mut assessment.breaches);
        }
        if is_timed && self.world.is_none() {
            record.keep_outcome(received, self.tracking.lossy_for > 0.0, out);
        }
        if let Some(reason) = self.tracking.standing {
            judgement.verdict = Verdict::Unverified(reason);
        }
        if !breaches.is_empty() {
            judgement.verdict = self.book(record, breaches, effects).unwrap_or(judgement.verdict);
        }
        judgement
    }

    /// Records the breaches that count, and gives the verdict that they make for.
    #[cold]
    fn book(
        &self,
        record: &mut Record,
        breaches: Vec<Breach>,
        effects: Effects,
    ) -> Option<Verdict> {
        let (mut violated, mut set_aside) = (None, None);
        for breach in breaches {
            if effects == Effects::Unreported && breach.effect_could_explain {
                set_aside = Some(Reason::EffectsUnreported);
                continue;
            }
            let state = self.profile.settings().rules.state_of(breach.rule.label());
            let booking = Booking {
                player: &record.name,
                now: self.tracking.timestamp,
                shadow: state == RuleState::Shadow,
                strayed: self.tracking.has_outcomes.then_some(self.tracking.strayed),
            };
            let rule = (state != RuleState::Off).then(|| record.incidents.record(booking, breach));
            match state {
                RuleState::On => violated = violated.or(rule),
                RuleState::Shadow | RuleState::Off => set_aside = Some(Reason::RuleNotOn),
            }
        }
        violated.map(Verdict::Violation).or(set_aside.map(Verdict::Unverified))
    }

    /// How long news takes to show in this client's moves, in seconds.
    fn patience(&self) -> f32 {
        let round_trip =
            self.tracking.round_trip.unwrap_or(self.profile.settings().rules.round_trip);
        patience(round_trip, self.tracking.lossy_for > 0.0)
            * self.tracking.timeline.dilation().max(1.0)
    }

    fn check_input(
        &mut self,
        origin: &Origin,
        received: &ClientMove<'_>,
        breaches: &mut Vec<Breach>,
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
        if let Some(breach) = input::check(origin, received, character, acceleration) {
            breaches.push(breach);
        }
    }

    /// A new pawn that was not announced starts its clock again too, but somewhere else.
    #[cold]
    fn check_stray(&mut self, origin: Origin, last: f32, distance: Option<f64>) -> Option<Breach> {
        let first = self.tracking.timeline.stray_since().filter(|&first| first < last)?;
        let seconds = origin.timestamp - first;
        let speed = self.tracking.pawn.as_mut()?.powers(self.profile.character(), 0.0).run_speed;
        distance.filter(|&distance| distance < SAME_PAWN + speed * f64::from(seconds))?;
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
        breaches: &mut Vec<Breach>,
    ) {
        let lossy_for = &mut self.tracking.lossy_for;
        *lossy_for =
            if interval.surely_lossy { LOSSY_FOR } else { (*lossy_for - interval.delta).max(0.0) };
        let (patience, tracking, character) =
            (self.patience(), &mut self.tracking, self.profile.character());
        tracking.blind_spell =
            (tracking.blind_spell.map(|(reason, left)| (reason, left - interval.delta)))
                .filter(|&(_, left)| left > 0.0);
        let silence = tracking.clock.silence(received.server_time);
        if let (Some(pawn), Some(world)) = (&mut tracking.pawn, &mut self.world) {
            if tracking.lossy_for > 0.0 {
                pawn.note_lossy_link();
            }
            pawn.step(character, world, received, interval, (silence, patience));
        }
        let mode = tracking.pawn.as_ref().map(Pawn::mode);
        let beat = Beat {
            player: &record.name,
            timestamp: origin.timestamp,
            interval,
            silence,
            input: &received.input,
            mode,
        };
        record.notes.observe(&beat, &mut out.notes);

        let (dilation, settings) = (tracking.timeline.dilation(), character.settings());
        let real = tracking.clock.most_elapsed(received.server_time, dilation);
        let mut is_forged = false;
        if let Some(forged) =
            tracking.timestamps.check(origin, interval, (real, dilation), settings)
        {
            breaches.push(forged);
            is_forged = true;
        }
        let arrival = (received.kind, received.server_time);
        if is_forged && interval.elapsed > interval.delta {
            // The leap has been answered for, and gained no more than the server simulated.
            tracking.clock.restart(received.server_time);
        } else if let Some(fast) =
            tracking.clock.check(origin, arrival, interval, dilation, &settings.rules)
            && !is_forged
        {
            breaches.push(fast);
        }
    }

    /// Tests the move's claim, which it gives in world space. `None` if the engine checks none.
    fn assess(
        &mut self,
        origin: &Origin,
        received: &ClientMove<'_>,
        offence: Option<Rule>,
        assessment: &mut Assessment,
    ) -> Option<DVec3> {
        let (patience, tracking) = (self.patience(), &mut self.tracking);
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
        let Some(location) = received.world_location(world).filter(|&it| is_in_world(it)) else {
            // The base may take them anywhere, and let them go at any speed.
            tracking.standing = Some(Reason::UnknownBase);
            tracking.blind_spell = Some((Reason::UnknownBase, IN_FLIGHT));
            return None;
        };
        let character = self.profile.character();
        let suspended = tracking.suspended.then_some(Reason::Suspended);
        let excuse = (suspended.or(tracking.blind_spell.map(|(reason, _)| reason)))
            .or(tracking.unseen_gravity.then_some(Reason::NoEnvelope));
        let pawn =
            tracking.pawn.get_or_insert_with(|| Pawn::first_seen(character, world, location));
        let mut scene = Scene {
            character,
            world,
            received,
            claim: Claim { location, mode: received.mode },
            origin: *origin,
            powers: pawn.powers(character, patience),
            patience,
            round_trip: tracking.round_trip.map(|it| it * tracking.timeline.dilation().max(1.0)),
            last_mode: pawn.last_mode(),
            offence,
            excuse,
        };
        pawn.assess(&mut scene, assessment);
        Some(location)
    }
}
