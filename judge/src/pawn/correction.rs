//! Telling a claim that a correction has moved from one that breaks a rule.

use surefoot_sim::{DVec3, Mode};

use super::case::Case;
use super::pardons::Pardon;
use super::recent::renew;
use super::{Assessment, Pawn, Scene};
use crate::Rule;
use crate::allowance::CATCHING_UP;
use crate::reach::{Powers, Stride};
use crate::replay::{Comparison, LEAST_BLIND_SNAP};
use crate::rules::speed;

/// A claim that leaves the client's line by this much may be a correction's, in cm.
pub(super) const LEAP: f64 = 10.0;

/// For how long the velocity that such a correction brought may take to show, in seconds.
const LEAP_SHOWS_WITHIN: f32 = 0.4;

/// A stride of this many times the most is no rounding.
const HASTY: f64 = 1.25;

/// The furthest that a correction throws a runner, in seconds of running.
const LONGEST_THROW: f64 = 1.25;

/// Two directions that agree more than this are one: 25°.
const STRAIGHT_ON: f64 = 0.9;

/// A server that reports its outcomes has answered a move this long after the round trip, in
/// seconds: two of its corrections, in case one is lost.
const ANSWERED_WITHIN: f32 = 0.2;

/// A correction that throws a client further must fit its input too, in cm.
const FAR_SNAP: f64 = 400.0;

/// How far slopes and momentum may take a character from where its input leads, in cm.
const DEFLECTED: f64 = 150.0;

/// Whether a claim breaks with those before it, as a corrected one does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Leap {
    #[default]
    None,
    /// Only in height, as a jump or a step does too.
    Upright,
    Sideways,
}

impl Pawn {
    /// Only a client that the server may be correcting can leap.
    pub(super) fn leap_in(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
    ) -> Leap {
        // One that corrections keep pulling back shows its pace only in every other stride.
        let runs_off = !comparison.is_snap()
            && stride.run() > HASTY * stride.allowed_run
            && self.replay.has_receded(comparison);

        let [last, before] = self.velocities;
        let earlier =
            if runs_off && stride.kink(before).length() < LEAP / 2.0 { before } else { last };
        let starts_ability = matches!(scene.claim.mode, Some(Mode::Custom(_)))
            && scene.claim.mode != Some(scene.last_mode);
        let own_doing = if starts_ability && stride.run() <= stride.allowed_run + LEAP {
            (scene.powers.burst_speed + scene.powers.run_speed) * stride.seconds
        } else {
            0.0
        };
        // It must differ both from the replay and from how the client was going.
        let kinks = [comparison.slip, stride.kink(earlier)];
        let is_leap =
            |length: fn(DVec3) -> f64| kinks.into_iter().all(|it| length(it) >= LEAP + own_doing);
        if scene.offence.is_some() || !self.may_be_corrected() || !is_leap(DVec3::length) {
            return Leap::None;
        }
        self.recent.leap = LEAP_SHOWS_WITHIN;
        if is_leap(|it| it.truncate().length()) { Leap::Sideways } else { Leap::Upright }
    }

    /// Whether the real server has had a reason to correct an honest client lately.
    pub(super) fn may_be_corrected(&self) -> bool {
        let recent = &self.recent;
        // An ability's memory is no part of a correction, and so can differ for a long time.
        let had_reason = self.has_lost_moves
            || recent.ability + recent.loss + recent.effect + recent.grant + recent.root_motion
                > 0.0
            || recent.has_company();
        had_reason
            && (!self.trusted || recent.last_correction > 0.0)
            && (!self.has_outcomes || recent.correction > 0.0)
    }

    /// How much of a claim neither the replay nor a correction to the server's line explains, in cm.
    pub(super) fn unexplained(&self, case: Case<'_>) -> f64 {
        let slip = case.comparison.slip.length();
        if case.assessment.leap == Leap::None {
            slip
        } else {
            slip.min(case.comparison.server_error)
        }
    }

    /// For how many seconds of its past a correction can have put a client on another route.
    fn rewritable(&self, scene: &Scene<'_>, stride: &Stride) -> f32 {
        let recent = &self.recent;
        if !recent.follows_silence() {
            let known = scene.round_trip.filter(|_| self.has_outcomes);
            return known.map_or(scene.patience, |round_trip| round_trip + ANSWERED_WITHIN);
        }
        // No correction has reached a client that has only just been heard again.
        let is_undisputed =
            self.replay.separation() < LEAP && !recent.has_company() && recent.effect == 0.0;
        if stride.is_gap() && is_undisputed { 0.0 } else { scene.patience + CATCHING_UP }
    }

    /// Whether the client's unanswered moves, replayed from a place where it has been, could end here.
    fn could_be_replayed(&self, scene: &Scene<'_>, case: Case<'_>) -> bool {
        let (to, seconds) = (case.stride.to.location, self.rewritable(scene, case.stride).into());
        let lead = self.trail.lead_within(to, seconds).min(case.comparison.server_error);
        let is_off_course = self.recent.is_uneventful()
            && case.comparison.slip.length().min(case.comparison.server_error) > FAR_SNAP
            && self.trail.lead_as_steered(to, seconds) > DEFLECTED;
        lead <= scene.character.settings().rules.speed.ahead.into() && !is_off_course
    }

    /// Whether a correction, and the moves that the client then replayed, could have put it here.
    pub(super) fn correction(&mut self, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
        let Case { stride, comparison, assessment, .. } = case;
        if self.recent.leap == 0.0
            || !self.may_be_corrected()
            || !self.could_be_replayed(scene, case)
        {
            return None;
        }
        // A correction is a leap, though the velocity that it brings may show only later.
        let is_airborne = !stride.from.is_on_floor() && !stride.to.is_on_floor();
        let fits = match assessment.leap {
            Leap::Sideways => true,
            Leap::Upright => assessment.strays_only(&[Rule::Flight, Rule::Teleport]),
            Leap::None => is_airborne && assessment.breaks_only(&[Rule::Flight, Rule::Speed]),
        };
        let haste = (stride.allowed_run / stride.seconds / scene.powers.run_speed).max(1.0);
        // A runner that was too fast a moment ago has only replayed its moves at the same pace.
        let is_thrown_on = assessment.leap == Leap::Sideways
            && self.rules.is_running_ahead()
            && !self.recent.has_company()
            && self.replay.has_receded(comparison)
            && stride
                .mean_velocity()
                .normalize_or_zero()
                .dot(self.velocities[0].normalize_or_zero())
                > STRAIGHT_ON;
        let is_correction = fits
            && !is_thrown_on
            && (self.replay.is_near_server(comparison)
                || self.replay.spend_blind_snap(comparison, haste));
        if is_correction && assessment.leap == Leap::None {
            // On its other route a slope may have turned a fall sideways.
            let most = scene.powers.burst_speed * if self.recent.rough > 0.0 { 2.0 } else { 1.0 };
            self.reach.allow(stride.mean_velocity().with_z(0.0).clamp_length_max(most));
        }
        is_correction.then_some(Pardon::Correction)
    }

    /// Whether a claim breaks rules only by one leap, which no lasting pace could make.
    fn is_throw(&self, stride: &Stride, comparison: &Comparison, assessment: &Assessment) -> bool {
        let kink = stride.kink(self.velocities[0]);
        comparison.slip.length().min(kink.length()) > LEAST_BLIND_SNAP + stride.allowed_run
            && assessment.breaks_only(&[Rule::Teleport, Rule::Speed, Rule::Flight, Rule::StepUp])
            && !self.trusted
            && (!self.has_outcomes || self.recent.correction > 0.0)
    }

    /// A cheat gives the server its own reason for a correction, which is then no second offence.
    pub(super) fn pulled_back(&mut self, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
        let Case { stride, comparison, assessment, .. } = case;
        let gains = self.outdoes_trail(&scene.powers, stride.to.location);
        let fits = scene.offence.is_some_and(|rule| rule != Rule::Teleport)
            && !gains
            && !case.plainly_climbs(scene);
        (fits && self.is_throw(stride, comparison, assessment)).then_some(Pardon::Correction)
    }

    /// A correction throws a fast runner about, and that is still `speed`.
    pub(super) fn name_thrown_runner(
        &mut self,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &mut Assessment,
    ) {
        let is_hasty = stride.run() > HASTY * stride.allowed_run + 1.0;
        if !self.is_throw(stride, comparison, assessment) {
            renew(
                &mut self.recent.haste,
                is_hasty && !assessment.snapped && !assessment.breaks(Rule::Teleport),
            );
        } else if is_hasty
            && self.recent.haste + self.recent.root_motion > 0.0
            && !assessment.breaches.is_empty()
            && stride.run() < LONGEST_THROW * stride.allowed_run / stride.seconds
        {
            assessment.breaches = vec![speed::in_one_stride(stride)];
        }
    }

    /// Whether `location` is ahead of every legal run, or above every legal jump.
    pub(super) fn outdoes_trail(&self, powers: &Powers, location: DVec3) -> bool {
        self.trail.lead_at(location) > 0.0 || location.z > self.ceiling(powers)
    }

    /// The highest that the client, or the server's pawn, could have got lately, in cm.
    pub(super) fn ceiling(&self, powers: &Powers) -> f64 {
        let server = self.replay.server();
        let rise = if server.mode.is_ground() {
            powers.full_jump()
        } else {
            powers.coast(server.velocity.z)
        };
        self.trail.ceiling().max(if self.replay.is_split() {
            server.location.z + rise
        } else {
            f64::NEG_INFINITY
        })
    }
}
