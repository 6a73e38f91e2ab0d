//! Taking one claim through the tracks, the reach test and the rules.

use surefoot_sim::{Character, DVec3, Input, Mode, ServerOutcome, Surroundings};

use super::corrections::{Reports, Taken};
use super::model_fit::ModelFit;
use super::modes::{Standing, is_described};
use super::recent::Event;
use super::stance::Before;
use super::{Knowledge, Pace, Pawn, SinceClaim};
use crate::advantage::{Distances, beyond_rounding};
use crate::cusum::Origin;
use crate::decision::Context;
use crate::episodes::Mismatch;
use crate::link::Delays;
use crate::reach::{Arrival, MoveSegment, MovementLimits, Posture, Reach, Stance, envelope_of};
use crate::rules::{Disturbances, Observation, Residual};
use crate::solo::Headway;
use crate::tolerance::{IN_FLIGHT, LONGEST_SEGMENT, ROUNDING};
use crate::tracks::{Claim, Comparison, Fit};
use crate::{Agreement, Cause, ClientMove, Effects, Reason, Rule};

/// How far from every anchor physics with no bounds could ever put a client, in cm: the fastest
/// grapple for over a second.
const FURTHEST_UNBOUNDED: f64 = 2000.0;

/// The fastest that a base with no pose is taken to move, in cm/s, and the shortest ride that it is
/// taken to give, in seconds.
const UNKNOWN_BASE_SPEED: f64 = 3000.0;
const SHORTEST_RIDE: f64 = 0.25;

/// A client that is first seen later on its clock was heard before, by its server, in seconds.
const LATEST_START: f64 = 6.0;

/// A pawn that is this far under the level has fallen out of it, in cm.
const FALLEN_OUT: f64 = 1000.0;

/// For how long an ability or a lost move can explain a change of course, in seconds.
const JUST_BEFORE: f32 = 0.3;

/// What can make a long way of a small difference between client and server.
const TURNS_ASIDE: [Event; 7] = {
    use Event::*;
    [Contact, Ability, Pawn, Base, Effect, RootMotion, FreeMotion]
};

/// What was made of one claim.
#[derive(Debug, Default)]
pub(crate) struct Assessment {
    /// Distance to the replay, in cm.
    pub(crate) error: f64,
    /// Distance to the server's track, in cm, while the client is not on it.
    pub(crate) separation: Option<f64>,
    /// Whether the client has taken a correction, or the server has made one.
    pub(crate) is_corrected: bool,
    /// Whether the claim follows from the last one, whatever the server is about to do.
    pub(crate) agrees: bool,
    pub(crate) mismatch: Option<Mismatch>,
    pub(crate) residuals: Vec<Residual>,
    /// Whether a rule is adding something up that is still under its threshold.
    pub(crate) is_adding_up: bool,
    pub(crate) context: Option<Context>,
    /// Whether the server got to its outcome by itself, and so has shown every effect.
    pub(crate) has_own_outcome: bool,
    pub(crate) unverified: Option<Reason>,
    /// What this segment adds.
    pub(crate) distances: Distances,
    pub(crate) agreement: Option<Agreement>,
    pub(crate) headway: Option<Headway>,
}

/// One claim, and all that is needed to judge it.
pub(crate) struct ClaimContext<'a> {
    pub(crate) character: &'a Character,
    pub(crate) world: &'a mut Surroundings,
    pub(crate) received: &'a ClientMove<'a>,
    pub(crate) claim: Claim,
    pub(crate) origin: Origin,
    pub(crate) limits: MovementLimits,
    pub(crate) delays: Delays,
    pub(crate) effects: Effects,
    /// Set if the caller knows already that the claim cannot be verified.
    pub(crate) missing: Option<Reason>,
}

/// What the game server made of a claim.
#[derive(Debug, Clone, Copy)]
struct Answer<'a> {
    /// Its outcome, if it got to that by itself.
    own: Option<&'a ServerOutcome>,
    is_adopted: bool,
    is_confirmed: bool,
    /// Whether it ran nothing for this claim, which can then gain nothing.
    is_ignored: bool,
}

/// A claim that has been through the tracks and the reach test.
struct Examined<'a> {
    answer: Answer<'a>,
    standing: Standing,
    comparison: Comparison,
    segment: MoveSegment,
    /// The mode before it, the one that it claims or acts out, and the one that it really has.
    modes: [Mode; 3],
    pace: Pace,
}

impl Pawn {
    pub(crate) fn assess(&mut self, at: &mut ClaimContext<'_>, out: &mut Assessment) {
        let ClaimContext { character, received, claim, .. } = *at;
        let outcome = &received.outcome;
        let since = std::mem::take(&mut self.since_claim);
        let had_shown = self.adoption.has_shown_itself();
        let is_adopted = self.adoption.adopts(claim.location, outcome.as_ref());
        if is_adopted && !had_shown && self.adoption.has_shown_itself() {
            // The last outcomes may have been adopted too, and their velocity not the client's.
            self.reach.allow_roughly(&at.limits, DVec3::ZERO);
            if self.trail.knows_ceiling() {
                self.reach.keep_under(&at.limits, self.trail.ceiling());
            }
        }
        let own = outcome.as_ref().filter(|_| !is_adopted);
        let is_confirmed =
            own.is_some_and(|it| !it.corrected && claim.matches(character, it.location, it.mode));
        let is_ignored = outcome.is_none() && since.is_ignored;
        let answer = Answer { own, is_adopted, is_confirmed, is_ignored };
        out.has_own_outcome = own.is_some();

        if self.knowledge == Knowledge::Nothing || since.seconds <= 0.0 {
            self.start_from_claim(at, answer);
            out.unverified = at.missing.or(Some(Reason::Joining));
        } else {
            if self.knowledge == Knowledge::Location {
                self.note_late_start(at, since.seconds);
            }
            self.follow_server(at, answer, since.seconds, out);
            self.assess_segment(at, answer, since, out);
        }

        if is_adopted && !since.is_ignored {
            let may_correct = self.corrections.are_in_flight(&self.recent, &at.delays, true);
            self.tracks.adopt_client(may_correct, outcome.as_ref());
        }
        if let Some(outcome) = received.outcome.filter(|it| it.corrected) {
            self.recent.note_if(self.corrections.reports < Reports::Sent, Event::CorrectionSent);
            if out.unverified.is_none() {
                let (location, cause) = (claim.location, self.recent.cause(None));
                let error = location.distance(outcome.location);
                out.mismatch.get_or_insert(Mismatch { cause, location, mode: outcome.mode, error });
                (out.separation, out.is_corrected) = (Some(error), true);
            }
        }
        out.agreement = out.agreement.filter(|_| out.unverified.is_none());
    }

    /// Takes a pawn up from a claim, with nothing known of what came before.
    fn start_from_claim(&mut self, at: &mut ClaimContext<'_>, answer: Answer<'_>) {
        let ClaimContext { character, received, claim, limits, .. } = *at;
        let crouched =
            character.settings().movement.can_crouch && received.input.has(Input::CROUCH);
        let likely = Posture { crouched, ..Posture::of(self.on_client()) };
        let stance = Stance::survey_any(character, at.world, &claim, likely);
        let mode = match claim.mode.unwrap_or(Mode::Walking) {
            Mode::Walking if !stance.is_on_floor() => Mode::Falling,
            mode => mode,
        };
        // Grants, gravity and root motion outlast whatever made the claim a new start.
        let mut state = self.on_client().clone();
        character.place(at.world, &mut state, claim.location, Mode::Falling);
        (state.crouched, state.switches) = (stance.posture.crouched, stance.posture.switches);
        state.velocity = DVec3::ZERO;
        character.place(at.world, &mut state, claim.location, mode);
        self.tracks.restart_client(state);
        if let Some(outcome) = answer.own {
            self.tracks.follow_outcome(character, at.world, outcome, answer.is_confirmed);
        }
        self.tracks.note_claim(claim.location);
        self.modes.inherit(claim.mode);
        (self.reach, self.knowledge) = (Reach::new(&limits, stance, mode), Knowledge::Location);
        (self.rules, self.trail, self.course) = Default::default();
    }

    /// Client and server both set out when the client's clock was at 0, and the server may have
    /// missed every move until the first that was seen. The second took `seconds`.
    fn note_late_start(&mut self, at: &ClaimContext<'_>, seconds: f64) {
        let first = f64::from(at.received.timestamp) - seconds;
        let unseen = if first > LATEST_START { LONGEST_SEGMENT } else { first };
        if self.corrections.reports == Reports::Nothing && unseen > 1.5 * seconds.min(0.1) {
            self.corrections.note_unseen(self.reach.range_apart(&at.limits, unseen));
        }
    }

    /// Holds the server's outcome against the reference, and brings its track there.
    fn follow_server(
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

    fn assess_segment(
        &mut self,
        at: &mut ClaimContext<'_>,
        answer: Answer<'_>,
        since: SinceClaim,
        out: &mut Assessment,
    ) {
        let examined = self.examine(at, answer, since);
        let Examined { comparison, ref segment, modes: [last_mode, claimed, mode], .. } = examined;
        (out.error, out.agrees) = (comparison.error, comparison.agrees());
        self.trail.extend(segment, &at.limits, &at.character.settings().rules);
        let taken = if self.is_routine(at, &examined) {
            self.rules.creep.settle(segment.seconds, [last_mode, mode] == [Mode::Walking; 2]);
            self.tracks.note_claim(segment.to.location);
            out.context = Some(self.recent.context(at.delays.deadline));
            Taken::None
        } else {
            let taken = self.measure(at, &examined, out);
            self.follow_client(at, &examined, taken, out);
            taken
        };

        self.trail.note(segment, self.reach.ceiling(&at.limits));
        let is_snap = taken.is_towards_anchor();
        let pace =
            Pace { is_own: !taken.displaces(segment) && out.unverified.is_none(), ..examined.pace };
        self.course.push(pace, is_snap || taken.leap().is_some());
        out.headway = Some(Headway {
            speed: pace.velocity.truncate().length() as f32,
            most_speed: (segment.allowed_run / segment.seconds) as f32,
            most_rise: segment.allowed_rise as f32,
        });
        if !is_snap {
            out.distances.client = beyond_rounding(comparison.residual);
            if at.received.mode.unwrap_or(claimed) != Mode::Walking {
                out.distances.aloft = segment.travel().length();
                let is_kept = answer.is_adopted || answer.is_confirmed;
                out.distances.aloft_accepted = if is_kept { out.distances.aloft } else { 0.0 };
            }
        }
    }

    /// Holds a claim against the tracks and the level, and carries the bounds on to it.
    #[inline(always)]
    fn examine<'a>(
        &mut self,
        at: &mut ClaimContext<'_>,
        answer: Answer<'a>,
        since: SinceClaim,
    ) -> Examined<'a> {
        let (character, seconds, last_mode) = (at.character, since.seconds, self.reach.last_mode());
        let standing = self.standing_of_mode(at, answer, seconds);
        let own = answer.own.map(|it| (it.location, answer.is_confirmed));
        let comparison = self.tracks.compare(character, &at.claim, own);
        let doubts = [Event::Loss, Event::Pawn, Event::Base];
        let before = Before {
            last: self.reach.last(),
            last_mode,
            replayed: self.tracks.client(),
            comparison: &comparison,
            nearby: &self.nearby,
            is_posture_unsure: self.tracks.nearest_anchor(at.claim.location).crouched
                != self.on_client().crouched
                || self.recent.has_any(&doubts, IN_FLIGHT),
            is_floor_unknown: self.recent.has(Event::Unbounded, IN_FLIGHT),
        };
        let stance = before.stance(at);
        let claimed = before.claimed_mode(at, &stance, seconds);
        let mode = before.real_mode(at, &stance, claimed);

        let Self { extra_speed, tracks, recent, reach, .. } = self;
        recent.note_if(envelope_of(character, mode).is_some(), Event::Ability);
        extra_speed.widen_for_free_motion(at, mode, tracks, recent, reach);
        let grant =
            character.settings().abilities.grapple.as_ref().and_then(|it| it.grant.as_deref());
        let may_grapple =
            tracks.client().is_granted(grant) || recent.has(Event::Parameters, at.delays.deadline);
        extra_speed.widen_for_grapple(
            at,
            (seconds, !comparison.agrees() && may_grapple),
            recent,
            reach,
        );
        if since.on_unknown_base > 0.0 {
            recent.note(Event::Base);
            reach.allow_any_way(if since.on_unknown_base < SHORTEST_RIDE {
                0.0
            } else {
                UNKNOWN_BASE_SPEED
            });
        }

        let input_speed = self.rights.take_input_speed(character, &stance, at.delays.deadline);
        let arrival = Arrival {
            origin: at.origin,
            seconds,
            stance,
            mode,
            comparison: &comparison,
            replayed: self.tracks.client(),
            top_speed: (input_speed + self.nearby.speeds()[0]).min(at.limits.run_speed),
            has_missing_moves: since.has_missing_moves,
            follows_loss: self.recent.has(Event::Loss, IN_FLIGHT),
            deadline: at.delays.deadline.into(),
            may_slide: self.extra_speed.take_slide(),
            may_use_ability: self.recent.has(Event::AbilityRequest, IN_FLIGHT),
        };
        let segment = self.reach.advance(character, &at.limits, at.world, &arrival);
        let passage = comparison.passage;
        let has_touched = segment.is_rough || passage.collided || passage.depenetrated;
        self.recent.note_if(has_touched || passage.server_collided, Event::Contact);
        let pace = Pace {
            velocity: segment.mean_velocity(),
            seconds,
            is_own: true,
            residual: comparison.residual / seconds,
            is_airborne: [last_mode, mode] == [Mode::Falling; 2],
            is_blurred: since.moves > 1 || since.has_missing_moves,
        };
        Examined { answer, standing, comparison, segment, modes: [last_mode, claimed, mode], pace }
    }

    /// A false mode is taken out of the claim, which is then judged in the one that the pawn has.
    fn standing_of_mode(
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
        let standing = if answer.own.is_some_and(|it| it.mode == mode) {
            Standing::Open
        } else {
            self.modes.standing(at.character, at.world, (at.claim.location, mode), is_wet)
        };
        if standing == Standing::False {
            at.claim.mode = None;
        } else if !is_described(at.character, mode) {
            self.recent.note(Event::Unbounded);
        }
        standing
    }

    /// Whether the client has for a while walked and fallen exactly as the replay did. No rule can
    /// then find anything, or has anything to remember.
    fn is_routine(&self, at: &ClaimContext<'_>, examined: &Examined<'_>) -> bool {
        let Examined { standing, comparison, segment, modes, .. } = examined;
        let bounds = at.world.level().bounds();
        comparison.fit == Fit::Follows
            && comparison.is_exact()
            && self.reach.is_proven()
            && self.knowledge == Knowledge::Motion
            && *standing == Standing::Open
            && modes.iter().all(|mode| matches!(mode, Mode::Walking | Mode::Falling))
            && at.received.base.is_none()
            && at.missing.is_none()
            && bounds.covers(segment.from.location)
            && bounds.covers(segment.to.location)
            && !self.tracks.is_split()
            && self.trail.lead().is_none()
            && self.rules.are_at_rest(at.character, &at.limits, segment, comparison)
    }

    /// Takes a segment through the rules.
    #[inline(never)]
    fn measure(
        &mut self,
        at: &mut ClaimContext<'_>,
        examined: &Examined<'_>,
        out: &mut Assessment,
    ) -> Taken {
        let &Examined { answer, standing, ref comparison, ref segment, modes, pace } = examined;
        let ClaimContext { character, limits, delays, .. } = *at;
        let recent = self.recent;
        let has_reason = self.corrections.have_reason(&recent, &delays);
        let may_be_corrected =
            self.corrections.are_in_flight(&recent, &delays, self.adoption.is_trusted());
        // A server corrects only in answer to a move, so none can be on its way in a first silence.
        let is_disputed = comparison.last_anchor_error > ROUNDING
            || comparison.anchor_error < comparison.error
            || (has_reason && !segment.is_gap());
        let taken = if comparison.fit == Fit::Corrected || (may_be_corrected && is_disputed) {
            let from_anchor =
                segment.to.location - self.tracks.nearest_anchor(segment.to.location).location;
            let lead = || self.trail.lead_at(segment.to.location);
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
        out.context = Some(self.recent.context(delays.deadline).max(least));
        let drives = [Event::RootMotion, Event::FreeMotion, Event::Unbounded];
        let disturbances = Disturbances {
            is_lossy,
            is_driven: recent.has_any(&drives, delays.deadline.max(IN_FLIGHT)),
            is_pushed: self.reach.expects_push() || self.nearby.speeds()[0] > 0.0,
            is_in_the_open: !recent.has_any(&TURNS_ASIDE, IN_FLIGHT + delays.correction)
                && !self.corrections.has_unseen()
                && delays.queue < JUST_BEFORE,
            has_unseen_steps: self.corrections.has_unseen(),
            is_in_crowd: recent.has_any(&[Event::Pawn, Event::Base], IN_FLIGHT),
            has_effect: recent.has(Event::Effect, delays.deadline),
            has_root_motion: recent.has(Event::RootMotion, delays.deadline.max(IN_FLIGHT)),
            has_ability: recent.has(Event::Ability, IN_FLIGHT),
            is_in_ability: recent.has(Event::Ability, JUST_BEFORE),
            rights_in_flight: self.rights.are_in_flight(delays.deadline),
        };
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
            trail: &self.trail,
            last_mode: modes[0],
            claimed_mode: modes[1],
            mode: modes[2],
            has_false_mode: standing == Standing::False,
            own_outcome: answer.own,
            is_adopted: answer.is_adopted,
            is_modelled,
            may_be_corrected: may_be_corrected && is_disputed,
            is_at_anchor: taken == Taken::Exactly,
            leap: taken.leap(),
            disturbances,
        };
        self.rules.measure(&seen, at.world, &mut out.residuals);
        out.is_adding_up = self.rules.are_adding_up();
        self.set_aside_unverifiable(at, examined, out);
        taken
    }

    /// Drops the residuals that missing context could explain, and says what is missing.
    fn set_aside_unverifiable(
        &mut self,
        at: &ClaimContext<'_>,
        examined: &Examined<'_>,
        out: &mut Assessment,
    ) {
        let Examined { standing, comparison, segment, .. } = examined;
        let is_joining = std::mem::replace(&mut self.knowledge, Knowledge::Motion)
            == Knowledge::Location
            && !comparison.is_exact();
        let is_unbounded = self.recent.has(Event::Unbounded, IN_FLIGHT + at.delays.queue)
            && comparison.anchor_error.min(comparison.error) < FURTHEST_UNBOUNDED;
        let has_residuals = !out.residuals.is_empty();
        let has_leapt = out.residuals.iter().any(|it| it.rule == Rule::Teleport);
        let bounds = at.world.level().bounds();
        // A match that tells nothing of its server does not tell of the respawn after a fall either.
        let has_respawned = has_leapt
            && self.corrections.reports == Reports::Nothing
            && segment.from.location.z < bounds.min.z - FALLEN_OUT;
        let reason = at.missing.or(if is_joining || has_respawned {
            Some(Reason::Joining)
        } else if has_residuals && self.recent.has(Event::ProfileChange, IN_FLIGHT) {
            Some(Reason::ProfileChanged)
        } else {
            (has_residuals && is_unbounded).then_some(Reason::NoEnvelope)
        });
        let is_inside = bounds.covers(segment.from.location) && bounds.covers(segment.to.location);
        if reason.is_some() {
            // A leap in place is no measure of velocity.
            let velocity = if has_leapt { DVec3::ZERO } else { segment.mean_velocity() };
            self.reach.allow_roughly(&at.limits, velocity);
            self.trail.vouch_for(segment.to.location);
            self.rules.restart();
            out.residuals.clear();
        } else if !is_inside {
            // No geometry beyond the level could make a character faster than its fall.
            out.residuals
                .retain(|it| matches!(it.rule, Rule::Speed | Rule::Teleport | Rule::Creep));
            self.reach.allow_unseen_ground(&at.limits, segment);
            self.rules.flight = Default::default();
        }
        let is_unknown = |mode| *standing != Standing::Open || !is_described(at.character, mode);
        let unknown_mode = at.received.mode.is_some_and(is_unknown).then_some(Reason::UnknownMode);
        let outside = (!is_inside).then_some(Reason::OutsideLevel);
        out.unverified = at.missing.or(unknown_mode).or(outside).or(reason);
    }

    /// Brings the client's track to the claim, and describes any disagreement.
    fn follow_client(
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
        let has_teleported = out.residuals.iter().any(|it| it.rule == Rule::Teleport);
        // A lead that has been measured once must not count again.
        let is_measured =
            has_teleported || out.residuals.iter().any(|it| it.measure == Rule::Speed.label());
        if comparison.is_confirmed || is_measured {
            self.trail.vouch_for(location);
        }

        let is_joining = out.unverified == Some(Reason::Joining);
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
        if taken == Taken::Exactly || is_near {
            self.trail.vouch_for(anchor.location);
        }
        if taken.leap().is_some_and(|it| it.from_anchors <= 0.0) {
            self.trail.vouch_for(location);
        }
    }
}
