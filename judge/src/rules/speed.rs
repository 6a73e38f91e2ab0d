//! `speed`: covering more ground than the character can.

use serde::{Deserialize, Serialize};
use surefoot_sim::Surroundings;

use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::allowance::{Draw, Overdraft, RUN_AHEAD, SPEED_MARGIN};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Speed {
    ahead: Overdraft,
}

impl MovementRule for Speed {
    fn check(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Breach> {
        let stride = seen.stride;
        let draw = Draw {
            origin: stride.origin,
            seconds: stride.seconds,
            taken: stride.run(),
            allowed: stride.allowed_run,
            refill: stride.allowed_run * SPEED_MARGIN,
        };
        self.ahead.exceeds(RUN_AHEAD, draw).then(|| {
            let Overdraft { origin, seconds, taken, allowed, .. } = self.ahead;
            let (measured, limit) = (taken / seconds, allowed / seconds);
            Breach {
                rule: Rule::Speed,
                origin,
                measured,
                limit,
                unit: "cm/s",
                summary: format!(
                    "Moved at {measured:.0} cm/s for {seconds:.2} s; the limit is {limit:.0} cm/s."
                ),
                effect_could_explain: true,
            }
        })
    }

    fn is_strained(&self) -> bool {
        self.ahead.is_owing()
    }
}
