//! Setting aside the breaches that missing context, or one of the allowances, could explain.

use surefoot_sim::DVec3;

use super::case::Case;
use super::pardons::{ALLOWANCES, Pardon};
use super::recent::renew;
use super::{Assessment, Knowledge, Pawn, Scene};
use crate::allowance::{FAR_LEAP, ROUNDING};
use crate::reach::{Footing, Stride};
use crate::replay::Comparison;
use crate::{Reason, Rule};

impl Assessment {
    pub(super) fn breaks(&self, rule: Rule) -> bool {
        self.breaches.iter().any(|breach| breach.rule == rule)
    }

    pub(super) fn breaks_only(&self, rules: &[Rule]) -> bool {
        self.breaches.iter().all(|breach| rules.contains(&breach.rule))
    }

    /// The same, apart from outrunning the envelope of a mode, which any leap in that mode does.
    pub(super) fn strays_only(&self, rules: &[Rule]) -> bool {
        self.breaches.iter().all(|breach| breach.outruns_envelope || rules.contains(&breach.rule))
    }
}

impl Pawn {
    pub(super) fn excuse(
        &mut self,
        scene: &mut Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &mut Assessment,
    ) {
        if (self.recent.has_company() || self.recent.is_driven()) && !comparison.agrees() {
            // The client may have met a pawn or a body where neither line did, or be driven otherwise.
            self.replay.note_contact();
        }
        renew(&mut self.recent.rough, stride.is_rough);
        let may_have_touched = self.velocities[0].z < 0.0
            || stride.to.footing != Footing::Air
            || comparison.passage.collided;
        renew(
            &mut self.recent.graze,
            stride.is_rough && may_have_touched && !stride.from.is_on_floor(),
        );
        let server_above = self.replay.server().location.z - stride.from.location.z;
        let server_above = if self.may_be_corrected() { server_above } else { 0.0 };
        let kink = stride.kink(self.velocities[0]);
        let is_unsettled = self.recent.is_just_unsettled() && stride.from.depth > ROUNDING;
        let case = Case { stride, comparison, assessment, kink, server_above, is_unsettled };
        let is_excusable = !assessment.breaches.is_empty()
            && assessment.breaches.iter().all(|it| it.effect_could_explain);
        let pardon = if let Some(reason) = self.blindness(scene, case) {
            // A stride that is unexplained by far is a jump in place, and no measure of velocity.
            let leapt = assessment.breaks(Rule::Teleport);
            Some(Pardon::Afresh(reason, if leapt { DVec3::ZERO } else { stride.mean_velocity() }))
        } else if is_excusable {
            ALLOWANCES.iter().find_map(|allowance| allowance(self, scene, case))
        } else {
            None
        };
        match pardon {
            None => return,
            Some(Pardon::Afresh(reason, velocity)) => {
                self.reach.allow_roughly(&scene.powers, velocity);
                // A correction may still take the client back to where it was before.
                self.trail.vouch_for(stride.to.location);
                (self.rules, assessment.unverified) = (Default::default(), Some(reason));
            }
            Some(Pardon::Doubt(velocity)) => {
                self.reach.allow_roughly(&scene.powers, velocity);
                (self.rules, assessment.unverified) =
                    (Default::default(), Some(Reason::NoEnvelope));
            }
            Some(Pardon::Height) => self.rules.forgive_height(),
            Some(Pardon::Correction) => {
                assessment.snapped = true;
                self.rules.forgive_movement();
            }
            Some(Pardon::Push(velocity)) => {
                if let Some(velocity) = velocity {
                    self.reach.allow_roughly(&scene.powers, velocity);
                }
                self.rules.take_back_run(Default::default());
                self.rules.forgive_movement();
            }
        }
        assessment.breaches.clear();
        assessment.is_excused = true;
    }

    /// Why nothing can be said of the claim, if that is so.
    fn blindness(&mut self, scene: &Scene<'_>, case: Case<'_>) -> Option<Reason> {
        let Scene { character, claim, .. } = *scene;
        let Case { stride, comparison, assessment, .. } = case;
        let joining =
            std::mem::replace(&mut self.knowledge, Knowledge::Motion) == Knowledge::Location;
        let (recent, bounds) = (&self.recent, scene.world.level().bounds());
        // No geometry beyond the level could explain a leap out of it.
        let is_inside = bounds.covers(stride.from.location)
            && (bounds.covers(claim.location) || assessment.breaks(Rule::Teleport));
        let is_near = || {
            recent.other_physics > 0.0 || comparison.error.min(comparison.server_error) < FAR_LEAP
        };
        if scene.excuse.is_some() {
            scene.excuse
        } else if claim
            .mode
            .is_some_and(|mode| !self.could_be_in(character, scene.world, mode, claim.location))
        {
            Some(Reason::UnknownMode)
        } else if !is_inside {
            Some(Reason::OutsideLevel)
        } else if (joining && !comparison.is_exact()) || self.mends_late_start(scene, case) {
            Some(Reason::Joining)
        } else if assessment.breaches.is_empty() {
            None
        } else if recent.profile_change > 0.0 {
            Some(Reason::ProfileChanged)
        } else {
            (recent.lacks_envelope() && is_near()).then_some(Reason::NoEnvelope)
        }
    }
}
