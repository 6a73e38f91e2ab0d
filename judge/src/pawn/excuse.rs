//! Setting aside the breaches that missing context, or one of the allowances, could explain.

use surefoot_sim::{DVec3, Mode, Surroundings};

use super::recent::renew;
use super::{Assessment, Knowledge, Pawn, Scene};
use crate::allowance::{BUMPS, CONTACT_SLACK, FAR_LEAP, rounding_speed};
use crate::reach::{Powers, Stance, Stride};
use crate::replay::Comparison;
use crate::rules::MovementRules;
use crate::{Reason, Rule};

/// A claim that leaves the client's line by this much may be a correction's, in cm.
const LEAP: f64 = 10.0;

/// For how long the velocity that such a correction brought may take to show, in seconds.
const LEAP_SHOWS_WITHIN: f32 = 0.4;

/// Where rounding can add this much speed, in cm/s, it can also put a capsule into a single wall.
const COARSE: f64 = 3.0;

/// Whether a claim breaks with those before it, as a corrected one does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Leap {
    #[default]
    None,
    /// Only in height, as a jump or a step does too.
    Upright,
    Sideways,
}

impl Assessment {
    fn breaks_only(&self, rules: &[Rule]) -> bool {
        self.breaches.iter().all(|breach| rules.contains(&breach.rule))
    }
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

    pub(super) fn excuse(
        &mut self,
        scene: &mut Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &mut Assessment,
    ) {
        let powers = &{ scene.powers };
        if (self.recent.has_company() || self.recent.is_driven()) && !comparison.agrees() {
            // The client may have met a pawn or a body where neither line did, or be driven otherwise.
            self.replay.note_contact();
        }
        renew(&mut self.recent.rough, stride.is_rough);
        if let Some(reason) = self.blindness(scene, stride, comparison, assessment) {
            // A stride that is unexplained by far is a jump in place, and no measure of velocity.
            let leapt = assessment.breaches.iter().any(|breach| breach.rule == Rule::Teleport);
            self.reach
                .allow_roughly(powers, if leapt { DVec3::ZERO } else { stride.mean_velocity() });
            return self.start_afresh(assessment, reason);
        }
        if assessment.breaches.is_empty()
            || !assessment.breaches.iter().all(|it| it.effect_could_explain)
        {
            return;
        }
        let only_high = assessment.breaks_only(&[Rule::Flight, Rule::StepUp]);
        if self.visits_destination(powers, stride.to.location) {
            self.reach.allow_roughly(powers, self.replay.server().velocity);
            return self.start_afresh(assessment, Reason::Gap);
        } else if only_high
            && self
                .reach
                .spend_unseen_jump(powers, self.recent.loss > 0.0 || stride.could_hide_moves())
        {
            self.rules.forgive_height();
        } else if is_stuck(scene, stride, assessment) {
            self.reach.allow_roughly(powers, self.replay.client().velocity);
            return self.start_afresh(assessment, Reason::InsideGeometry);
        } else if self.is_correction(scene, stride, comparison, assessment) {
            assessment.snapped = true;
            self.rules.forgive_movement();
        } else if self.is_bump(scene, stride, assessment) {
            self.reach.allow_roughly(powers, DVec3::ZERO);
            self.rules.forgive_height();
        } else if self.is_shove(scene, stride, comparison, assessment) {
            self.reach
                .allow_roughly(powers, stride.mean_velocity().clamp_length_max(powers.burst_speed));
            self.rules.take_back_run(Default::default());
            self.rules.forgive_movement();
        } else {
            return;
        }
        assessment.breaches.clear();
        assessment.is_excused = true;
    }

    fn start_afresh(&mut self, assessment: &mut Assessment, reason: Reason) {
        (assessment.unverified, assessment.is_excused) = (Some(reason), true);
        assessment.breaches.clear();
        (self.rules, self.trail) = (MovementRules::default(), Default::default());
    }

    /// Why nothing can be said of the claim, if that is so.
    fn blindness(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &Assessment,
    ) -> Option<Reason> {
        let Scene { character, claim, .. } = *scene;
        let breached = !assessment.breaches.is_empty();
        let teleported = assessment.breaches.iter().any(|breach| breach.rule == Rule::Teleport);
        let joining =
            std::mem::replace(&mut self.knowledge, Knowledge::Motion) == Knowledge::Location;
        let (recent, bounds) = (&self.recent, scene.world.level().bounds());
        let is_unknown = |mode| !self.could_be_in(character, scene.world, mode, claim.location);
        // No geometry beyond the level could explain a leap out of it.
        let is_inside =
            bounds.covers(stride.from.location) && (teleported || bounds.covers(claim.location));
        let is_near =
            recent.other_physics > 0.0 || comparison.error.min(comparison.server_error) < FAR_LEAP;
        let reasons = [
            (claim.mode.is_some_and(is_unknown), Reason::UnknownMode),
            (!is_inside, Reason::OutsideLevel),
            (joining && !comparison.is_exact(), Reason::Joining),
            (
                breached
                    && recent.late_start > 0.0
                    && comparison.slip.length() > 2.0 * stride.allowed_run,
                Reason::Joining,
            ),
            (breached && recent.profile_change > 0.0, Reason::ProfileChanged),
            (breached && recent.lacks_envelope() && is_near, Reason::NoEnvelope),
        ];
        scene.excuse.or(reasons.into_iter().find(|&(holds, _)| holds).map(|(_, reason)| reason))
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
    fn is_correction(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &Assessment,
    ) -> bool {
        let location = stride.to.location;
        let lead = self.trail.lead_at(location).min(comparison.server_error);
        let has_leapt = self.recent.leap > 0.0;
        let is_low = has_leapt || location.z <= self.ceiling(&scene.powers) + CONTACT_SLACK;
        if !self.may_be_corrected()
            || lead > scene.character.settings().rules.speed.ahead.into()
            || !is_low
        {
            return false;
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
        is_correction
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

    fn is_bump(&mut self, scene: &Scene<'_>, stride: &Stride, assessment: &Assessment) -> bool {
        let (excess, least) = (
            stride.rise() - stride.allowed_rise,
            f64::from(scene.character.settings().rules.flight.height),
        );
        // The jump that it may lead to is paid for too.
        stride.is_rough
            && assessment.breaks_only(&[Rule::Flight])
            && excess > least / 2.0
            && BUMPS.pays(&mut self.bumped, excess + least)
    }

    fn is_shove(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &Assessment,
    ) -> bool {
        let is_level = assessment.breaks_only(&[Rule::Speed, Rule::Teleport])
            && stride.rise() <= stride.allowed_rise;
        let feet = (!is_level).then(|| stride.to.capsule(scene.character).feet());
        // What the rule had let pass is given back, and so must be paid for.
        let rules = &scene.character.settings().rules;
        let cost = if is_level { rules.speed.ahead } else { rules.flight.height };
        let slip = comparison.slip.length();
        self.recent.has_company()
            && self.company.pays_for(&scene.powers, (slip, cost.into()), feet, scene.patience)
    }

    /// Whether `location` follows from one of the server's teleports, which is then used up.
    fn visits_destination(&mut self, powers: &Powers, location: DVec3) -> bool {
        let is_near = |&(place, age): &(DVec3, f32)| {
            place.distance(location) <= self.reach.range(powers, age.into())
        };
        let Some(visited) = self.destinations.iter().position(is_near) else { return false };
        self.destinations.drain(..=visited);
        true
    }
}

/// A character that hangs in a corner does not fall, and gathers speed that it leaves with.
fn is_stuck(scene: &mut Scene<'_>, stride: &Stride, assessment: &Assessment) -> bool {
    let has_hung = scene.last_mode == Mode::Falling
        && assessment.breaks_only(&[Rule::Flight, Rule::StepUp, Rule::Speed]);
    let hangs = !stride.to.is_on_floor() && assessment.breaks_only(&[Rule::Flight, Rule::StepUp]);
    let is_coarse =
        rounding_speed(scene.character.settings().rules.positions, stride.to.location) > COARSE;
    let sticks = |at: Stance, world: &mut Surroundings| {
        let skin = at.capsule(scene.character).inflated(CONTACT_SLACK as f32);
        (is_coarse && world.overlaps(skin)) || at.is_pinched(scene.character, world)
    };
    [(has_hung, stride.from), (hangs, stride.to)]
        .into_iter()
        .any(|(may, at)| may && sticks(at, scene.world))
}
