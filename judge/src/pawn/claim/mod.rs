//! Taking one claim through the tracks, the reach test and the rules.

mod base;
mod client;
mod examine;
mod measure;
mod routine;
mod server;
mod unverified;

use surefoot_sim::{Character, DVec3, Input, Mode, ServerOutcome, Surroundings};

use super::corrections::{Reports, Taken};
use super::modes::Standing;
use super::recent::Event;
use super::{Knowledge, Pace, Pawn, SinceClaim};
use crate::advantage::{Distances, beyond_rounding};
use crate::cusum::Origin;
use crate::decision::Context;
use crate::episodes::Mismatch;
use crate::link::Delays;
use crate::reach::{MoveSegment, MovementLimits, Posture, Reach, Stance};
use crate::rules::Residual;
use crate::solo::Headway;
use crate::tolerance::{CONTACT_SLACK, LONGEST_SEGMENT, ROUNDING};
use crate::tracks::{Claim, Comparison};
use crate::{Agreement, ClientMove, Effects, Reason};

/// A client that is first seen later on its clock was heard before, by its server, in seconds.
const LATEST_START: f64 = 12.0;

/// For how long an ability or a lost move can explain a change of course, in seconds.
const JUST_BEFORE: f32 = 0.3;

/// The most that the wire's rounding changes the way between two claims, in cm. A long move that is
/// this near to the replay is frames that were combined, or lost ones that made no difference.
const ON_WIRE: f64 = 0.018;

/// A lost move that made a difference shows in the claims within this long, in seconds.
const SHOWS_WITHIN: f32 = 0.05;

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
    real_seconds: f64,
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
            if since.may_hide_loss {
                self.corrections.note_loss();
            }
            out.unverified = at.missing.or(Some(Reason::Joining));
        } else {
            if self.knowledge == Knowledge::Location {
                self.note_late_start(at, since.seconds);
            }
            self.follow_server(at, answer, since.seconds, out);
            let standing = self.standing_of_mode(at, answer, since.seconds);
            let own = own.map(|it| (it.location, is_confirmed));
            let comparison = self.tracks.compare(character, &at.claim, own);
            (out.error, out.agrees) = (comparison.error, comparison.agrees());
            out.distances.client = beyond_rounding(comparison.residual);
            if self.is_routine(at, standing, &comparison, &since) {
                self.follow_routine(at, answer, &comparison, &since, out);
            } else {
                self.assess_segment(at, (answer, standing), comparison, &since, out);
            }
            // A velocity that a lost move has left may show only in the next claim.
            let may_follow_loss = since.may_hide_loss || self.recent.has(Event::Loss, SHOWS_WITHIN);
            if may_follow_loss && comparison.residual.length_squared() > ON_WIRE * ON_WIRE {
                self.corrections.note_loss();
            }
        }

        if is_adopted && !since.is_ignored {
            let may_correct = self.corrections.are_in_flight(&self.recent, &at.delays, true);
            self.tracks.adopt_client(may_correct, outcome.as_ref());
            if let Some(outcome) = outcome.filter(|_| self.adoption.shows_physics()) {
                // Or the next step would differ from the reference's for that alone.
                self.tracks.take_velocity(outcome.velocity);
            }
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
    #[cold]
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
        self.nearby.ride(None);
        (self.reach, self.knowledge) = (Reach::new(&limits, stance, mode), Knowledge::Location);
        (self.rules, self.trail, self.course, self.wedge) = Default::default();
    }

    /// Client and server both set out when the client's clock was at 0, and the server may have
    /// missed every move until the first that was seen. The second took `seconds`.
    fn note_late_start(&mut self, at: &ClaimContext<'_>, seconds: f64) {
        let first = f64::from(at.received.timestamp) - seconds;
        let unseen = if first > LATEST_START { LONGEST_SEGMENT } else { first };
        if unseen <= 1.5 * seconds.min(0.1) {
            return;
        }
        if self.corrections.reports == Reports::Nothing {
            self.corrections.note_unseen(self.reach.range_apart(&at.limits, unseen));
        } else if !self.adoption.is_trusted() {
            // It reports what it sends from now on, and not what is on its way already.
            self.recent.note(Event::CorrectionSent);
            self.corrections.suspect_loss();
        }
    }

    #[inline(never)]
    fn assess_segment(
        &mut self,
        at: &mut ClaimContext<'_>,
        (answer, standing): (Answer<'_>, Standing),
        comparison: Comparison,
        since: &SinceClaim,
        out: &mut Assessment,
    ) {
        let examined = self.examine(at, (answer, standing), comparison, since);
        let Examined { ref segment, modes: [_, claimed, _], pace, .. } = examined;
        self.trail.extend(segment, &at.limits, &at.character.settings().rules);
        let taken = self.measure(at, &examined, out);
        self.follow_client(at, &examined, taken, out);
        let [last, _] = self.course.paces;
        let is_off = |residual: DVec3| residual.length() > ROUNDING;
        if since.may_hide_loss
            && is_off(comparison.residual)
            && !is_off(last.residual * last.seconds)
        {
            self.corrections.suspect_loss();
        }
        // However long a gap is, a pawn that keeps to its arc has had no floor in it.
        let fall = at.limits.gravity * segment.seconds * (segment.seconds + last.seconds) / 2.0;
        let keeps_arc = pace.is_airborne
            && last.is_airborne
            && (segment.kink(last.velocity).z + fall).abs() <= CONTACT_SLACK;
        let is_known = out.unverified.is_none_or(|reason| match reason {
            Reason::Gap => keeps_arc,
            // It has been judged in the mode that it really has.
            Reason::UnknownMode => standing == Standing::False && !segment.is_gap(),
            _ => false,
        });
        let pace = Pace { is_own: is_known && !taken.displaces(segment), ..pace };
        self.conclude(at, (answer, claimed), (segment, pace), taken, out);
    }

    /// Adds a segment that has been judged, in the mode `claimed`, to the course and the totals.
    #[inline(always)]
    fn conclude(
        &mut self,
        at: &ClaimContext<'_>,
        (answer, claimed): (Answer<'_>, Mode),
        (segment, pace): (&MoveSegment, Pace),
        taken: Taken,
        out: &mut Assessment,
    ) {
        self.trail.note(segment, self.reach.ceiling(&at.limits));
        let is_snap = taken.is_towards_anchor();
        self.course.push(pace, is_snap || taken.leap().is_some());
        out.headway = Some(Headway {
            speed: (segment.run() * segment.seconds.recip()) as f32,
            most_speed: (segment.allowed_run * segment.seconds.recip()) as f32,
            most_rise: segment.allowed_rise as f32,
        });
        if is_snap {
            out.distances.client = 0.0;
        } else if at.received.mode.unwrap_or(claimed) != Mode::Walking {
            out.distances.aloft = segment.travel().length();
            let is_kept = answer.is_adopted || answer.is_confirmed;
            out.distances.aloft_accepted = if is_kept { out.distances.aloft } else { 0.0 };
        }
    }
}
