//! `creep`: errors that are each too small for the engine to correct, and that all point forward.

use serde::{Deserialize, Serialize};
use surefoot_sim::Mode;

use super::speed::too_fast;
use super::{Breach, Observation};
use crate::Rule;
use crate::allowance::{IN_FLIGHT, ROUNDING};
use crate::overdraft::{Draw, Origin, Overdraft};
use crate::reach::Trail;

/// After a mismatch the replay's velocity is an estimate. Friction has made it good after this
/// long, in seconds.
const SETTLES_IN: f64 = 0.1;

/// A claim that falls further behind the replay was held up or corrected, in cm.
const HELD_UP: f64 = 0.1;

/// A slower character may only be trembling on an edge, in cm/s.
const SLOWEST: f64 = 100.0;

/// The share of its refill that a step brings whose error is not counted.
const UNCOUNTED: f64 = 0.3;

/// On a steeper gradient, a step can be cut short by differences too small to replay.
const STEEPEST: f64 = 0.4;

/// From this share of the distance on, the gain is plain `speed`.
const PLAIN_SPEED: f64 = 0.05;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Creep {
    slips: Overdraft,
    /// In seconds.
    unsettled_for: f64,
}

fn breach(origin: Origin, measured: f64, seconds: f64, limit: f64) -> Breach {
    let summary = format!(
        "Crept {measured:.0} cm ahead in {seconds:.1} s, in steps too small to correct; the limit is {limit:.0} cm."
    );
    Breach::new(Rule::Creep, origin, (measured, limit, "cm"), summary).worth(measured, None)
}

/// The most of a step's error that is sure to be the client's doing, in cm. Below its top speed the
/// replay may just be slow: lost moves, a slope or a plane can leave it a velocity that no claim shows.
fn most_gained(seen: &Observation<'_>) -> f64 {
    let (stride, movement) = (seen.stride, seen.character.movement(seen.replayed));
    if !seen.lossy && !movement.constrain_to_plane && stride.rise().abs() <= ROUNDING {
        return f64::INFINITY;
    }
    let top_speed = if seen.replayed.crouched {
        movement.max_walk_speed_crouched
    } else {
        movement.max_walk_speed
    };
    (stride.run() - f64::from(top_speed) * stride.seconds + ROUNDING / 2.0).max(0.0)
}

impl Creep {
    pub(crate) fn is_at_rest(&self) -> bool {
        self.slips.is_paid()
    }

    /// The centimetres gained since nothing was owed, and the seconds that took.
    pub(crate) fn total(&self) -> (f64, f64) {
        let Overdraft { seconds, taken, allowed, .. } = self.slips;
        if self.slips.is_owing() { (taken - allowed, seconds) } else { (0.0, 0.0) }
    }

    /// Lets the time of a stride pass, which was a plain walk or not.
    pub(crate) fn settle(&mut self, seconds: f64, is_plain: bool) {
        self.unsettled_for = if is_plain { self.unsettled_for - seconds } else { SETTLES_IN };
    }

    /// Sums the small errors of free steps on the ground, where the replay knows the velocity.
    pub(crate) fn check(&mut self, seen: &Observation<'_>, is_disturbed: bool) -> Option<Breach> {
        let (stride, comparison, rules) = (seen.stride, seen.comparison, seen.rules());
        let threshold = f64::from(seen.character.settings().network.max_position_error_squared);
        let is_small = comparison.slip.length_squared() <= threshold;
        let walks = [seen.last_mode, seen.mode, seen.replayed.mode] == [Mode::Walking; 3];
        let is_settled = self.unsettled_for <= 0.0;
        let is_near =
            is_small || comparison.is_snap() || comparison.server_error < comparison.error;
        self.settle(stride.seconds, walks && is_near && !is_disturbed);
        let gain = comparison.slip.truncate().dot(stride.travel().truncate().normalize_or_zero());
        let counts = is_settled
            && self.unsettled_for <= 0.0
            && is_small
            && gain > -HELD_UP
            && stride.rise().abs() < STEEPEST * stride.run()
            && comparison.slip.z.abs() < gain + 2.0 * HELD_UP
            && !comparison.is_snap()
            && !comparison.passage.collided
            && comparison.passage.travel.length() > SLOWEST * stride.seconds;

        let rounding = stride.rounding(rules);
        let run = stride.run().min(stride.allowed_run);
        // Elsewhere only what no run could have covered is counted.
        let excess = Some(stride.run() - stride.allowed_run).filter(|&excess| {
            excess > ROUNDING / 2.0 && walks && is_small && !is_disturbed && !comparison.is_snap()
        });
        let gain = if counts { Some(gain.min(most_gained(seen))) } else { excess };
        let refill =
            run * f64::from(rules.creep.margin) * if gain.is_some() { 1.0 } else { UNCOUNTED }
                + rounding;
        let gain = gain.unwrap_or(0.0);
        let draw = Draw {
            origin: stride.origin,
            seconds: stride.seconds,
            taken: stride.run(),
            allowed: stride.run() - gain,
            refill,
        };
        let limit = f64::from(rules.creep.ahead);
        self.slips.exceeds(limit, draw).then(|| {
            let Overdraft { origin, seconds, taken, allowed, .. } = self.slips;
            if taken - allowed >= PLAIN_SPEED * allowed {
                return too_fast(&self.slips);
            }
            breach(origin, taken - allowed, seconds, limit)
        })
    }

    /// Whatever the single moves were, the claims must not stay ahead of the best legal run.
    pub(crate) fn check_trail(seen: &Observation<'_>, trail: &mut Trail) -> Option<Breach> {
        let limit = f64::from(seen.rules().creep.ahead);
        let lead =
            trail.lead().filter(|lead| lead.distance > limit && lead.seconds > IN_FLIGHT.into())?;
        trail.forgive_beyond(limit - 1.0);
        Some(breach(lead.origin, lead.distance, lead.seconds, limit))
    }
}
