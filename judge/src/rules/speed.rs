//! `speed`: covering more ground than the character can.

use serde::{Deserialize, Serialize};
use surefoot_sim::Surroundings;

use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::allowance::CONTACT_SLACK;
use crate::overdraft::{Draw, Origin, Overdraft};
use crate::reach::Stride;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Speed {
    ahead: Overdraft,
}

pub(super) fn too_fast(drawn: &Overdraft) -> Breach {
    breach(drawn.origin, drawn.seconds, [drawn.taken, drawn.allowed])
}

pub(crate) fn in_one_stride(stride: &Stride) -> Breach {
    breach(stride.origin, stride.seconds, [stride.run(), stride.allowed_run])
}

fn breach(origin: Origin, seconds: f64, [taken, allowed]: [f64; 2]) -> Breach {
    let (measured, limit) = (taken / seconds, allowed / seconds);
    let summary =
        format!("Moved at {measured:.0} cm/s for {seconds:.2} s; the limit is {limit:.0} cm/s.");
    Breach::new(Rule::Speed, origin, (measured, limit, "cm/s"), summary)
}

impl Speed {
    /// By more than a contact or a rounding could give.
    pub(super) fn is_ahead(&self) -> bool {
        self.ahead.is_owing() && self.ahead.taken - self.ahead.allowed > 4.0 * CONTACT_SLACK
    }
}

impl MovementRule for Speed {
    fn check(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Breach> {
        let (stride, rules) = (seen.stride, seen.rules());
        let rounding = stride.rounding(rules);
        let draw = Draw {
            origin: stride.origin,
            seconds: stride.seconds,
            taken: stride.run(),
            allowed: stride.allowed_run,
            refill: stride.allowed_run * f64::from(rules.speed.margin) + rounding,
        };
        self.ahead.exceeds(rules.speed.ahead.into(), draw).then(|| too_fast(&self.ahead))
    }

    fn is_strained(&self) -> bool {
        self.ahead.is_owing()
    }

    fn is_at_rest(&self) -> bool {
        self.ahead.is_paid()
    }
}
