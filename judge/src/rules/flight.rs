//! `flight`: staying higher than gravity allows, with nothing to hold the character up.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Surroundings};

use super::step_up::slope_under;
use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::allowance::{CONTACT_SLACK, FALL_SLACK, RISE_REFILL};
use crate::overdraft::{Draw, Overdraft};
use crate::reach::{Footing, Stride};

/// How far down the ground is looked for, in cm. It bounds the work, and the figure.
const DEEPEST_LOOK: f64 = 10_000.0;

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
        refill: RISE_REFILL * stride.seconds + FALL_SLACK * (-stride.rise()).max(0.0),
    }
}

impl MovementRule for Flight {
    fn check(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Breach> {
        let limit = f64::from(seen.rules().flight.height);
        let mut draw = height_drawn(seen.stride);
        let is_airborne =
            [seen.stride.from, seen.stride.to].iter().all(|it| it.footing == Footing::Air);
        if is_airborne && !seen.lossy && !seen.comparison.agrees() {
            // Being put back by the server pays nothing back.
            draw.taken = draw.taken.max(draw.allowed - CONTACT_SLACK);
        }
        let exceeded = slope_under(seen).is_none() && self.above.exceeds(limit, draw);
        exceeded.then(|| {
            let Overdraft { origin, seconds, taken, allowed, .. } = self.above;
            // An honest fall would have ended on the ground.
            let excess = (taken - allowed).min(DEEPEST_LOOK);
            let ground = world.sweep(seen.stride.to.capsule(seen.character), DVec3::NEG_Z * excess);
            let measured =
                (excess * ground.map_or(1.0, |hit| hit.fraction.into())).max(limit + 1.0);
            let summary = format!(
                "Ended up {measured:.0} cm higher than gravity allows after {seconds:.2} s in the \
                 air; the limit is {limit:.0} cm."
            );
            Breach::new(Rule::Flight, origin, (measured, limit, "cm"), summary)
                .worth(measured, None)
        })
    }

    fn is_strained(&self) -> bool {
        self.above.is_owing()
    }

    fn is_at_rest(&self) -> bool {
        self.above.is_paid()
    }
}
