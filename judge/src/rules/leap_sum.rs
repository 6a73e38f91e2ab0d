//! Short leaps that each pass for a correction, and together outrun the character.
//!
//! The trail shows that on a straight course, but on a winding one no claim is far from an earlier one.

use serde::{Deserialize, Serialize};
use surefoot_sim::Surroundings;

use super::{MovementRule, Observation, Residual, Scope, teleport};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;

/// The share of the best legal run that leaps may add to it.
const MARGIN: f64 = 0.01;

/// The threshold, as a multiple of the distance of `teleport`. One leap counts for at most that distance.
const LEAPS: f64 = 3.0;

/// Lengths are in cm.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LeapSum {
    /// What leaps have gained beyond the margin, and the trail's odometer at the last of them.
    gained: f64,
    odometer: f64,
    /// The first leap since nothing was gained, and their number.
    origin: Origin,
    count: u32,
}

impl MovementRule for LeapSum {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        let (segment, odometer) = (seen.segment, seen.trail.odometer());
        let is_break = seen.is_perhaps_corrected || seen.leap.is_some_and(|it| !it.approaches);
        if !is_break || !seen.is_modelled || seen.comparison.is_confirmed {
            return None;
        }
        let longest = f64::from(seen.rules().teleport.distance);
        // A leap back along its own way gains nothing.
        let way = seen.paces[1].velocity.with_z(0.0).normalize_or_zero();
        let onward = segment.travel().dot(way) - segment.allowed_run;
        let lead = seen.trail.recent_lead_at(segment.to.location).max(onward);
        let beyond = (segment.run() - segment.allowed_run).min(lead).min(longest);
        if beyond <= 0.0 {
            return None;
        }
        let left = self.gained - MARGIN * (odometer - self.odometer);
        if left <= 0.0 {
            (self.origin, self.count) = (segment.origin, 0);
        }
        let (gained, limit) = (left.max(0.0) + beyond, LEAPS * longest);
        // Each report starts the sum again, so that a leap is evidence only once.
        let is_over = gained > limit;
        (self.gained, self.odometer) = (if is_over { 0.0 } else { gained }, odometer);
        self.count += 1;
        is_over.then(|| {
            let summary = format!(
                "Gained {gained:.0} cm in {} leaps that led to no correction's place; the limit is {limit:.0} cm.",
                self.count
            );
            let rule = teleport::out_of_reach(seen).map_or(Rule::Speed, |it| it.rule);
            Residual::new(rule, Size::Over, self.origin, (gained, limit, "cm"), summary)
                .of_measure("leaps")
        })
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
