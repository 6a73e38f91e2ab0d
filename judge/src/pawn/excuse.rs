//! Setting aside the breaches that missing context, or a correction, could explain.

use surefoot_sim::{Character, DVec3};

use super::{Assessment, Knowledge, Pawn, Scene};
use crate::allowance::FAR_LEAP;
use crate::reach::Stride;
use crate::replay::Comparison;
use crate::rules::MovementRules;
use crate::{Reason, Rule};

impl Pawn {
    pub(super) fn excuse(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &mut Assessment,
    ) {
        let Scene { character, claim, .. } = *scene;
        let breaches = &assessment.breaches;
        let breached = !breaches.is_empty();
        let teleported = breaches.iter().any(|breach| breach.rule == Rule::Teleport);
        let only_fast = breaches.iter().all(|breach| breach.rule == Rule::Speed);
        let only_high =
            breaches.iter().all(|breach| matches!(breach.rule, Rule::Flight | Rule::StepUp));
        let lossy = self.recent.loss > 0.0;
        let joining =
            std::mem::replace(&mut self.knowledge, Knowledge::Motion) == Knowledge::Location;
        let bounds = scene.world.level().bounds();

        let blind = if scene.excuse.is_some() {
            scene.excuse
        } else if claim
            .mode
            .is_some_and(|mode| !self.could_be_in(character, scene.world, mode, claim.location))
        {
            Some(Reason::UnknownMode)
        // No geometry beyond the level could explain a leap out of it.
        } else if !(bounds.covers(stride.from.location)
            && (teleported || bounds.covers(claim.location)))
        {
            Some(Reason::OutsideLevel)
        } else if (joining && !comparison.is_exact())
            || (breached && lossy && self.recent.join > 0.0)
        {
            Some(Reason::Joining)
        } else if breached && self.recent.profile_change > 0.0 {
            Some(Reason::ProfileChanged)
        } else if breached
            && self.recent.lacks_envelope()
            && (self.recent.may_go_anywhere()
                || comparison.error.min(comparison.server_error) < FAR_LEAP)
        {
            Some(Reason::NoEnvelope)
        } else {
            None
        };
        if blind.is_some() {
            // A stride that is unexplained by far is a jump in place, and no measure of velocity.
            let estimate = if teleported { DVec3::ZERO } else { stride.travel() / stride.seconds };
            self.reach.allow_roughly(character, estimate);
        } else if breached && self.visits_destination(character, claim.location) {
            self.reach.allow_roughly(character, self.replay.server().velocity);
            assessment.unverified = Some(Reason::Gap);
            assessment.breaches.clear();
            return self.rules = MovementRules::default();
        } else if breached
            && only_high
            && self.reach.spend_unseen_jump(character, lossy || stride.could_hide_moves())
        {
            assessment.breaches.clear();
            return self.rules.forgive_height();
        } else if breached
            && lossy
            && !self.trusted
            && self.replay.admits_correction(comparison, only_fast)
        {
            assessment.snapped = true;
        } else {
            return;
        }
        assessment.unverified = blind;
        assessment.breaches.clear();
        self.rules = MovementRules::default();
    }

    /// Whether `location` follows from one of the server's teleports, which is then used up.
    fn visits_destination(&mut self, character: &Character, location: DVec3) -> bool {
        let is_near = |&(place, age): &(DVec3, f32)| {
            place.distance(location) <= self.reach.range(character, age.into())
        };
        let Some(visited) = self.destinations.iter().position(is_near) else { return false };
        self.destinations.drain(..=visited);
        true
    }
}
