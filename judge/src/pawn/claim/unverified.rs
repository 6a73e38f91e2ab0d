//! What is missing to verify a claim.

use surefoot_sim::DVec3;

use super::{Assessment, ClaimContext, Examined, JUST_BEFORE};
use crate::decision::Size;
use crate::pawn::corrections::Reports;
use crate::pawn::modes::{Standing, is_described};
use crate::pawn::recent::Event;
use crate::pawn::{Knowledge, Pawn};
use crate::rules::Residual;
use crate::tolerance::IN_FLIGHT;
use crate::{Reason, Rule};

/// How far from every anchor physics with no bounds could ever put a client, in cm: the fastest
/// grapple for over a second.
const FURTHEST_UNBOUNDED: f64 = 2000.0;

/// A pawn that is this far under the level has fallen out of it, in cm.
const FALLEN_OUT: f64 = 1000.0;

impl Pawn {
    /// Drops the residuals that missing context could explain, and says what is missing.
    pub(super) fn set_aside_unverifiable(
        &mut self,
        at: &ClaimContext<'_>,
        examined: &Examined<'_>,
        out: &mut Assessment,
    ) {
        let Examined { standing, comparison, segment, .. } = examined;
        let is_joining = std::mem::replace(&mut self.knowledge, Knowledge::Motion)
            == Knowledge::Location
            && !comparison.is_exact();
        // A client sees a base late, so stepping on or off it skips what the base did meanwhile.
        let has_changed_base =
            std::mem::replace(&mut self.base, at.received.base) != at.received.base;
        let skipped = self.nearby.speeds()[0] * f64::from(at.delays.deadline);
        if has_changed_base
            && self.recent.has(Event::Carried, JUST_BEFORE)
            && segment.run() <= segment.allowed_run + skipped
        {
            out.residuals.retain(|it| !matches!(it.rule, Rule::Speed | Rule::Teleport));
            self.rules.speed = Default::default();
        }
        let is_unbounded = self.recent.has(Event::Unbounded, IN_FLIGHT + at.delays.queue)
            && comparison.anchor_error.min(comparison.error) < FURTHEST_UNBOUNDED;
        let has_residuals = !out.residuals.is_empty();
        let has_leapt = out.residuals.iter().any(|it| it.rule == Rule::Teleport);
        let bounds = at.world.level().bounds();
        // A match that tells nothing of its server does not tell of the respawn after a fall either.
        let has_respawned = has_leapt
            && self.corrections.reports == Reports::Nothing
            && segment.from.location.z < bounds.min.z - FALLEN_OUT;
        // Whatever its velocity was, it did not go through a wall, or that far.
        let is_beyond_any_velocity =
            |it: &Residual| it.rule == Rule::Noclip || it.size == Size::Impossible;
        let is_joining = is_joining && !out.residuals.iter().any(is_beyond_any_velocity);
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
}
