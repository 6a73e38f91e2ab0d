//! `step_up`: walking onto a ledge that is too high, or up a slope that is too steep.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Input, Mode, Surroundings, degrees_between};

use super::flight::{rise_of, without_lift};
use super::{MovementRule, Observation, Residual};
use crate::Rule;
use crate::cusum::Cusum;
use crate::decision::Size;
use crate::reach::Footing;
use crate::tolerance::CONTACT_SLACK;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepUp {
    up_slope: Cusum,
}

/// The Z of the normal of an unwalkable slope that the whole segment keeps to.
fn slope_under(seen: &Observation<'_>) -> Option<f64> {
    match (seen.segment.from.footing, seen.segment.to.footing) {
        (Footing::Air, Footing::Steep(z)) | (Footing::Steep(z), Footing::Air)
            if seen.sent.mode == Some(Mode::Walking) =>
        {
            Some(z)
        }
        (Footing::Steep(z), Footing::Steep(_) | Footing::Floor(_))
        | (Footing::Floor(_), Footing::Steep(z)) => Some(z),
        _ => None,
    }
}

/// Whether its rise is this rule's to add up. One that says that it falls may have jumped.
pub(super) fn walks_on_slope(seen: &Observation<'_>) -> bool {
    seen.sent.mode != Some(Mode::Falling) && slope_under(seen).is_some()
}

fn slope_degrees(normal_z: f64) -> f64 {
    let sideways = (1.0 - normal_z * normal_z).max(0.0).sqrt();
    degrees_between(DVec3::new(sideways, 0.0, normal_z), DVec3::Z)
}

impl StepUp {
    fn ledge(seen: &Observation<'_>) -> Option<Residual> {
        let segment = seen.segment;
        let flew = seen.last_mode == Mode::Falling && seen.sent.mode == Some(Mode::Falling);
        let walked = !flew && (segment.to.is_on_floor() || seen.sent.mode == Some(Mode::Walking));
        // To keep its height where it should have fallen is a matter for `flight`.
        let too_high =
            segment.rise() > segment.allowed_rise.max(0.0) + f64::from(seen.rules().step_up.height);
        let measured = segment.ledge.filter(|_| walked && too_high)?;
        let limit = seen.limits.step_height;
        let summary =
            format!("Stepped onto a ledge {measured:.0} cm high; the limit is {limit:.0} cm.");
        // From a standing start, with every move seen, nothing but the step can have lifted it.
        let is_plain = seen.last_mode == Mode::Walking
            && seen.paces[1].is_own
            && !seen.sent.input.has(Input::JUMP);
        // A game may spawn a pawn otherwise than the reference does.
        let is_first = seen.paces[1].seconds == 0.0;
        // Where the last claim stepped onto an edge or stayed on one that the replay left,
        // the game may have found a higher floor.
        let last = seen.paces[1];
        let is_perched =
            seen.last_mode == Mode::Falling && matches!(segment.from.footing, Footing::Steep(_));
        let is_second = !last.is_airborne
            && segment.rise() <= limit + CONTACT_SLACK
            && (is_perched || last.velocity.z.max(last.residual.z) * last.seconds > limit / 2.0);
        let size = if is_first || is_second {
            Size::Slight
        } else if is_plain {
            Size::Double
        } else {
            Size::Over
        };
        Some(Residual::new(Rule::StepUp, size, segment.origin, (measured, limit, "cm"), summary))
    }

    fn slope(&mut self, seen: &Observation<'_>) -> Option<Residual> {
        let Some(normal_z) = slope_under(seen) else {
            self.up_slope = Cusum::default();
            return None;
        };
        if !walks_on_slope(seen) {
            return None;
        }
        let sample = without_lift(seen, &self.up_slope, rise_of(seen.segment));
        self.up_slope.add(seen.rules().flight.height.into(), sample).map(|size| {
            let measured = slope_degrees(normal_z);
            let limit = slope_degrees(seen.character.settings().movement.walkable_floor_z.into());
            let height = self.up_slope.taken;
            let summary = format!(
                "Climbed {height:.0} cm up a slope of {measured:.0}°; the limit is {limit:.0}°."
            );
            Residual::new(
                Rule::StepUp,
                size,
                self.up_slope.origin,
                (measured, limit, "degrees"),
                summary,
            )
            .of_measure("slope")
        })
    }
}

impl MovementRule for StepUp {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        Self::ledge(seen).or_else(|| self.slope(seen))
    }

    fn explains_segment(&self) -> bool {
        true
    }

    fn skip(&mut self, seen: &Observation<'_>) {
        if seen.is_at_anchor || seen.comparison.is_confirmed || !seen.is_modelled {
            *self = Self::default();
        }
    }

    fn is_at_rest(&self) -> bool {
        self.up_slope.is_zero()
    }
}
