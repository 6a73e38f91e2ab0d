//! `step_up`: walking onto a ledge that is too high, or up a slope that is too steep.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode, Surroundings, degrees_between};

use super::flight::height_drawn;
use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::overdraft::Overdraft;
use crate::reach::Footing;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StepUp {
    up_slope: Overdraft,
}

/// The Z of the normal of an unwalkable slope that the whole stride keeps to.
pub(super) fn slope_under(seen: &Observation<'_>) -> Option<f64> {
    match (seen.stride.from.footing, seen.stride.to.footing) {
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

fn slope_degrees(normal_z: f64) -> f64 {
    let sideways = (1.0 - normal_z * normal_z).max(0.0).sqrt();
    degrees_between(DVec3::new(sideways, 0.0, normal_z), DVec3::Z)
}

impl StepUp {
    fn ledge(seen: &Observation<'_>) -> Option<Breach> {
        let stride = seen.stride;
        let flew = seen.last_mode == Mode::Falling && seen.sent.mode == Some(Mode::Falling);
        let walked = !flew && (stride.to.is_on_floor() || seen.sent.mode == Some(Mode::Walking));
        // To keep its height where it should have fallen is a matter for `flight`.
        let too_high =
            stride.rise() > stride.allowed_rise.max(0.0) + f64::from(seen.rules().step_up.height);
        let measured = stride.ledge.filter(|_| walked && too_high)?;
        let limit = seen.powers.step_height;
        let summary =
            format!("Stepped onto a ledge {measured:.0} cm high; the limit is {limit:.0} cm.");
        Some(Breach::new(Rule::StepUp, stride.origin, (measured, limit, "cm"), summary))
    }

    fn slope(&mut self, seen: &Observation<'_>) -> Option<Breach> {
        let Some(normal_z) = slope_under(seen) else {
            self.up_slope = Overdraft::default();
            return None;
        };
        self.up_slope.exceeds(seen.rules().flight.height.into(), height_drawn(seen.stride)).then(
            || {
                let measured = slope_degrees(normal_z);
                let limit =
                    slope_degrees(seen.character.settings().movement.walkable_floor_z.into());
                let height = self.up_slope.taken;
                let summary = format!(
                    "Climbed {height:.0} cm up a slope of {measured:.0}°; the limit is {limit:.0}°."
                );
                Breach::new(
                    Rule::StepUp,
                    self.up_slope.origin,
                    (measured, limit, "degrees"),
                    summary,
                )
            },
        )
    }
}

impl MovementRule for StepUp {
    fn check(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Breach> {
        Self::ledge(seen).or_else(|| self.slope(seen))
    }

    fn explains_stride(&self) -> bool {
        true
    }

    fn is_strained(&self) -> bool {
        self.up_slope.is_owing()
    }

    fn is_at_rest(&self) -> bool {
        self.up_slope.is_paid()
    }
}
