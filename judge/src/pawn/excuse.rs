//! Setting aside the breaches that missing context, or one of the allowances, could explain.

use surefoot_sim::DVec3;

use super::{Assessment, Knowledge, Pawn, Scene};
use crate::allowance::{CONTACT_SLACK, FAR_LEAP};
use crate::reach::{Powers, Stride};
use crate::replay::{Comparison, LEAST_BLIND_SNAP};
use crate::rules::MovementRules;
use crate::{Reason, Rule};

/// A claim that leaves the client's line by this much may be a correction's, in cm.
const LEAP: f64 = 10.0;

/// For how long the velocity that such a correction brought may take to show, in seconds.
const LEAP_SHOWS_WITHIN: f32 = 0.4;

impl Assessment {
    fn breaks_only(&self, rules: &[Rule]) -> bool {
        self.breaches.iter().all(|breach| rules.contains(&breach.rule))
    }
}

impl Pawn {
    pub(super) fn excuse(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &mut Assessment,
    ) {
        let powers = &scene.powers;
        if comparison.slip.length() >= LEAP && self.may_be_corrected() && !scene.is_offending {
            self.recent.leap = LEAP_SHOWS_WITHIN;
        }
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
        } else if self.is_correction(scene, stride, comparison, assessment) {
            assessment.snapped = true;
            self.rules.forgive_movement();
        } else if self.is_shove(scene, stride, comparison, assessment) {
            self.reach
                .allow_roughly(powers, stride.mean_velocity().clamp_length_max(powers.burst_speed));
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
            (breached && recent.loss > 0.0 && recent.join > 0.0, Reason::Joining),
            (breached && recent.profile_change > 0.0, Reason::ProfileChanged),
            (breached && recent.lacks_envelope() && is_near, Reason::NoEnvelope),
        ];
        scene.excuse.or(reasons.into_iter().find(|&(holds, _)| holds).map(|(_, reason)| reason))
    }

    /// Whether the real server has had a reason to correct an honest client lately.
    fn may_be_corrected(&self) -> bool {
        let recent = &self.recent;
        let had_reason = recent.loss + recent.effect + recent.grant + recent.root_motion > 0.0
            || recent.has_company();
        had_reason && !self.trusted && (!self.has_outcomes || recent.correction > 0.0)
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
        // Or a fast runner could pass off single moves as corrections.
        let is_steady = assessment.breaks_only(&[Rule::Speed])
            && comparison.error < LEAST_BLIND_SNAP
            && !has_leapt;
        self.replay.is_near_server(comparison)
            || (!is_steady && self.replay.spend_blind_snap(comparison))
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
        let pays = self.recent.has_company()
            && self.company.pays_for(&scene.powers, (slip, cost.into()), feet, scene.patience);
        if pays {
            self.replay.note_contact();
        }
        pays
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
