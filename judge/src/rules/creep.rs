//! `creep`: errors that are each too small for the engine to correct, and that all point forward.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Mode, Surroundings};

use super::speed::too_fast;
use super::{Disturbances, MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::{Cusum, Origin, Sample};
use crate::decision::Size;
use crate::tolerance::{CONTACT_SLACK, IN_FLIGHT, ROUNDING};

/// After a mismatch the replay's velocity is an estimate. Friction has made it good after this
/// long, in seconds.
const SETTLES_IN: f64 = 0.1;

/// A claim that falls further behind the replay was held up or corrected, in cm.
const HELD_UP: f64 = 0.1;

/// A slower character may only be trembling on an edge, in cm/s.
const SLOWEST: f64 = 100.0;

/// The share of the threshold that is enough where the server's own steps show the errors.
const AGAINST_SERVER: f64 = 0.5;

/// On a steeper gradient, a step can be cut short by differences too small to replay.
const STEEPEST: f64 = 0.4;

/// From this share of the distance on, the gain is plain `speed`.
const PLAIN_SPEED: f64 = 0.05;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Creep {
    errors: Cusum,
    /// In seconds.
    unsettled_for: f64,
    /// The lead over the best legal run that has been reported, in cm.
    reported_lead: f64,
    /// Whether anything may have added to its speed since it last walked.
    #[serde(default)]
    is_thrown: bool,
}

fn crept(size: Size, origin: Origin, measured: f64, seconds: f64, limit: f64) -> Residual {
    let summary = format!(
        "Crept {measured:.0} cm ahead in {seconds:.1} s, in steps too small to correct; the limit is {limit:.0} cm."
    );
    Residual::new(Rule::Creep, size, origin, (measured, limit, "cm"), summary).worth(measured, None)
}

/// The most of a step's error that is sure to be the client's doing, in cm. Below its top speed the
/// replay may just be slow: lost moves, a slope or a plane can leave it a velocity that no claim shows.
fn most_gained(seen: &Observation<'_>) -> f64 {
    let (segment, movement) = (seen.segment, seen.character.movement(seen.replayed));
    if !seen.disturbances.is_lossy
        && !movement.constrain_to_plane
        && segment.rise().abs() <= ROUNDING
    {
        return f64::INFINITY;
    }
    let top_speed = if seen.replayed.crouched {
        movement.max_walk_speed_crouched
    } else {
        movement.max_walk_speed
    };
    (segment.run() - f64::from(top_speed) * segment.seconds + ROUNDING / 2.0).max(0.0)
}

impl Creep {
    /// The centimetres gained since the sum was 0, and the seconds that took.
    pub(crate) fn total(&self) -> (f64, f64) {
        let Cusum { seconds, taken, allowed, .. } = self.errors;
        if self.errors.is_raised() { (taken - allowed, seconds) } else { (0.0, 0.0) }
    }

    /// Lets the time of a segment pass, which was a plain walk or not.
    pub(crate) fn settle(&mut self, seconds: f64, is_plain: bool) {
        self.unsettled_for = if is_plain { self.unsettled_for - seconds } else { SETTLES_IN };
        self.is_thrown &= !is_plain;
    }

    /// Sums the small errors of free steps on the ground, where the replay knows the velocity.
    fn add_error(&mut self, seen: &Observation<'_>) -> Option<Residual> {
        let (segment, comparison, rules) = (seen.segment, seen.comparison, seen.rules());
        let threshold = f64::from(seen.character.settings().network.max_position_error_squared);
        let is_small = comparison.residual.length_squared() <= threshold;
        let Disturbances { is_driven, is_pushed, is_in_ability, rights_in_flight, .. } =
            seen.disturbances;
        let is_helped = is_driven || is_pushed || is_in_ability || rights_in_flight;
        // A crowd hides whether the server's own steps are the profile's, and it keeps no gain here.
        let is_untested = seen.disturbances.is_in_crowd
            && seen.own_outcome.is_some()
            && !comparison.is_against_server;
        let is_own = seen.paces[0].is_own && !is_helped && !is_untested;
        let walks = [seen.last_mode, seen.mode, seen.replayed.mode] == [Mode::Walking; 3];
        let is_settled = self.unsettled_for <= 0.0;
        let is_near =
            is_small || !seen.paces[0].is_own || comparison.server_error < comparison.error;
        self.settle(segment.seconds, walks && is_near && !is_helped);
        self.is_thrown |= is_helped
            || segment.is_rough
            || comparison.passage.collided
            || comparison.residual.z.abs() > 2.0 * HELD_UP
            || seen.disturbances.is_in_crowd;
        let flies = seen.paces[0].is_airborne && !self.is_thrown;
        let gain =
            comparison.residual.truncate().dot(segment.travel().truncate().normalize_or_zero());
        let is_known = seen.is_modelled
            || (comparison.is_against_server
                && !(seen.disturbances.is_lossy || seen.disturbances.is_in_crowd));
        let counts = is_settled
            && self.unsettled_for <= 0.0
            && is_small
            && is_own
            && is_known
            && gain > -HELD_UP
            && segment.rise().abs() < STEEPEST * segment.run()
            && comparison.residual.z.abs() < gain + 2.0 * HELD_UP
            && !comparison.passage.collided
            && comparison.passage.travel.length() > SLOWEST * segment.seconds;

        // Elsewhere only what no run could have covered is counted. In a long segment that can be
        // over the engine's threshold, and still within the margin of `speed`.
        let margin = segment.allowed_run * f64::from(rules.speed.margin);
        let excess = Some(segment.run() - segment.allowed_run)
            .filter(|&excess| excess > -ROUNDING && (walks || flies))
            .filter(|&excess| is_small || (excess <= margin && !seen.is_perhaps_corrected))
            .filter(|_| is_own && seen.is_modelled)
            .map(|excess| if excess > ROUNDING / 2.0 { excess } else { 0.0 });
        let gain = if counts { Some(gain.min(most_gained(seen))) } else { excess }?;
        let sample = Sample {
            origin: segment.origin,
            seconds: segment.seconds,
            taken: segment.run(),
            allowed: segment.run() - gain,
            slack: segment.run().min(segment.allowed_run) * f64::from(rules.creep.margin)
                + segment.rounding(rules),
        };
        let share = if seen.own_outcome.is_some() { AGAINST_SERVER } else { 1.0 };
        let limit = share * f64::from(rules.creep.ahead);
        let size = self.errors.add(limit, sample)?;
        let Cusum { origin, seconds, taken, allowed, .. } = self.errors;
        let is_plain = taken - allowed >= PLAIN_SPEED * allowed;
        Some(if is_plain {
            too_fast(&self.errors, size).of_measure("creep")
        } else {
            crept(size, origin, taken - allowed, seconds, limit)
        })
    }

    /// Whatever the single moves were, the claims must not stay ahead of the best legal run.
    fn hold_to_trail(&mut self, seen: &Observation<'_>) -> Option<Residual> {
        // One correction may leave a client that far ahead, so this takes twice as much.
        let limit = 2.0 * f64::from(seen.rules().creep.ahead);
        let lead =
            seen.trail.lead().filter(|lead| seen.is_modelled && lead.seconds > IN_FLIGHT.into());
        let distance = lead.map_or(0.0, |lead| lead.distance);
        // A lead that is only kept up is no new evidence.
        self.reported_lead = self.reported_lead.min(distance);
        let lead = lead.filter(|_| distance > limit.max(self.reported_lead + CONTACT_SLACK))?;
        self.reported_lead = distance;
        let summary = format!(
            "Got {distance:.0} cm ahead of the best legal run in {:.1} s; the limit is {limit:.0} cm.",
            lead.seconds
        );
        let (size, figures) = (Size::of(distance / limit), (distance, limit, "cm"));
        let is_plain = distance >= PLAIN_SPEED * seen.limits.run_speed * lead.seconds;
        let rule = if is_plain { Rule::Speed } else { Rule::Creep };
        Some(
            Residual::new(rule, size, lead.origin, figures, summary)
                .worth(distance, None)
                .of_measure("lead"),
        )
    }
}

impl MovementRule for Creep {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        self.add_error(seen).or_else(|| self.hold_to_trail(seen))
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn skip(&mut self, seen: &Observation<'_>) {
        self.settle(seen.segment.seconds, false);
    }

    fn is_at_rest(&self) -> bool {
        self.errors.is_zero() && self.reported_lead == 0.0
    }
}
