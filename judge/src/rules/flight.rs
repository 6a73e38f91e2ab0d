//! `flight`: staying higher than gravity allows, with nothing to hold the character up.

use serde::{Deserialize, Serialize};
use surefoot_sim::Surroundings;

use super::step_up::slope_under;
use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::allowance::{Draw, Overdraft, RISE_ABOVE, RISE_REFILL};
use crate::reach::Stride;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Flight {
    above: Overdraft,
}

/// A stride's use of the allowance for height.
pub(super) fn height_drawn(stride: &Stride) -> Draw {
    Draw {
        origin: stride.origin,
        seconds: stride.seconds,
        taken: stride.rise(),
        allowed: stride.allowed_rise,
        refill: RISE_REFILL * stride.seconds,
    }
}

impl MovementRule for Flight {
    fn check(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Breach> {
        let exceeded = slope_under(seen.stride).is_none()
            && self.above.exceeds(RISE_ABOVE, height_drawn(seen.stride));
        exceeded.then(|| {
            let Overdraft { origin, seconds, taken, allowed, .. } = self.above;
            let measured = taken - allowed;
            Breach {
                rule: Rule::Flight,
                origin,
                measured,
                limit: RISE_ABOVE,
                unit: "cm",
                summary: format!(
                    "Ended up {measured:.0} cm higher than gravity allows after {seconds:.2} s in \
                     the air; the limit is {RISE_ABOVE:.0} cm."
                ),
                effect_could_explain: true,
            }
        })
    }

    fn is_strained(&self) -> bool {
        self.above.is_owing()
    }
}
