//! Telling a claim that a correction has moved from one that breaks a rule.

use surefoot_sim::{DVec3, Mode};

use super::pardons::{Case, Pardon};
use super::{Pawn, Scene};
use crate::Rule;
use crate::allowance::{BUMPS, CONTACT_SLACK};
use crate::reach::{Powers, Stride};
use crate::replay::Comparison;

/// A claim that leaves the client's line by this much may be a correction's, in cm.
const LEAP: f64 = 10.0;

/// For how long the velocity that such a correction brought may take to show, in seconds.
const LEAP_SHOWS_WITHIN: f32 = 0.4;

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
        let earlier = std::mem::replace(&mut self.last_velocity, stride.mean_velocity());
        let starts_ability = matches!(scene.claim.mode, Some(Mode::Custom(_)))
            && scene.claim.mode != Some(scene.last_mode);
        let own_doing = if starts_ability && stride.run() <= stride.allowed_run + LEAP {
            (scene.powers.burst_speed + scene.powers.run_speed) * stride.seconds
        } else {
            0.0
        };
        // It must differ both from the replay and from how the client was going.
        let kinks = [comparison.slip, stride.travel() - earlier * stride.seconds];
        let is_leap =
            |length: fn(DVec3) -> f64| kinks.into_iter().all(|it| length(it) >= LEAP + own_doing);
        if scene.is_offending || !self.may_be_corrected() || !is_leap(DVec3::length) {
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

    /// Whether a correction, and the moves that the client then replayed, could have put it here.
    pub(super) fn correction(&mut self, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
        let Case { stride, comparison, assessment } = case;
        let location = stride.to.location;
        let lead = self.trail.lead_at(location).min(comparison.server_error);
        let has_leapt = self.recent.leap > 0.0;
        let is_low = has_leapt || location.z <= self.ceiling(&scene.powers) + CONTACT_SLACK;
        if !self.may_be_corrected()
            || lead > scene.character.settings().rules.speed.ahead.into()
            || !is_low
        {
            return None;
        }
        // A correction is a leap, though the velocity that it brings may show only later. And a
        // small one may have lifted the client off the ground, or put off its fall.
        let is_airborne = !stride.from.is_on_floor() && !stride.to.is_on_floor();
        let fits = match assessment.leap {
            Leap::Sideways => true,
            Leap::Upright => assessment.breaks_only(&[Rule::Flight, Rule::Teleport]),
            Leap::None if has_leapt => {
                is_airborne && assessment.breaks_only(&[Rule::Flight, Rule::Speed])
            }
            Leap::None => self.recent.loss > 0.0 && assessment.breaks_only(&[Rule::Flight]),
        };
        let haste = (stride.allowed_run / stride.seconds / scene.powers.run_speed).max(1.0);
        let lift = 2.0 * f64::from(scene.character.settings().rules.flight.height);
        let is_correction = fits
            && (self.replay.is_near_server(comparison)
                || self.replay.spend_blind_snap(comparison, haste))
            && (has_leapt || BUMPS.pays(&mut self.bumped, lift));
        if is_correction && has_leapt && assessment.leap == Leap::None {
            // On its other route a slope may have turned a fall sideways.
            let most = scene.powers.burst_speed * if self.recent.rough > 0.0 { 2.0 } else { 1.0 };
            self.reach.allow(stride.mean_velocity().with_z(0.0).clamp_length_max(most));
        }
        is_correction.then_some(Pardon::Correction)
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
