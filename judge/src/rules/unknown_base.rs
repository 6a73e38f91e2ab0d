//! `speed` and `mode` on a base whose pose is unknown. The base may go anywhere, but the pawn walks
//! on it, and leaves it when it falls.

use serde::{Deserialize, Serialize};
use surefoot_sim::{BodyId, DVec3, RuleSettings};

use super::Residual;
use super::speed::too_fast;
use crate::Rule;
use crate::cusum::{Cusum, Origin, Sample};
use crate::decision::Size;
use crate::tolerance::LONGEST_SEGMENT;

/// The most that one claim counts for, as a multiple of its reach. A correction may have put it there.
const MOST_COUNTED: f64 = 3.0;

/// What is left out that way is plain once it is this much in all, in cm. One claim adds a third at most.
const PLAIN_LEAPS: f64 = 3000.0;

/// A gain is a teleport's if what was left out is this many times what was counted.
const MOSTLY_LEAPS: f64 = 5.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnknownBase {
    /// The last claim on one, in its frame in cm, and the timestamp of that in seconds.
    last: Option<(BodyId, DVec3, f32)>,
    ahead: Cusum,
    /// What was not counted since that sum began, in cm.
    #[serde(default)]
    leapt: f64,
    /// Seconds for which it has claimed one while it fell.
    #[serde(default)]
    in_air: Cusum,
}

impl UnknownBase {
    /// `top_speed` is in cm/s, and `is_based` says that the claim's mode can have a base.
    pub(crate) fn measure(
        &mut self,
        origin: Origin,
        (base, location): (BodyId, DVec3),
        (top_speed, is_based): (f64, bool),
        rules: &RuleSettings,
    ) -> Option<Residual> {
        let last = self.last.replace((base, location, origin.timestamp));
        let (_, from, then) = last.filter(|last| last.0 == base && last.2 < origin.timestamp)?;
        let seconds = f64::from(origin.timestamp - then);
        let allowed = top_speed * seconds;
        let run = (location - from).truncate().length();
        let taken = run.min(MOST_COUNTED * allowed);
        let earlier = if self.ahead.is_zero() { 0.0 } else { self.leapt };
        self.leapt = earlier + (run - taken).min(PLAIN_LEAPS / 3.0);
        let slack = allowed * f64::from(rules.speed.margin);
        let sample = Sample { origin, seconds, taken, allowed, slack };
        let fast = self.ahead.add(rules.speed.ahead.into(), sample);
        let fast = fast.map(|size| if self.leapt >= PLAIN_LEAPS { Size::Tenfold } else { size });
        let fast = fast.map(|size| self.residual(size).of_measure("speed_on_base"));

        let grace = f64::from(rules.mode.grace);
        let taken = if is_based || seconds > LONGEST_SEGMENT { 0.0 } else { seconds };
        let sample = Sample { origin, seconds, taken, allowed: 0.0, slack: 0.0 };
        if taken == 0.0 {
            self.in_air = Cusum::default();
        }
        fast.or_else(|| {
            let size = self.in_air.add(grace, sample)?;
            let Cusum { origin, taken, .. } = self.in_air;
            let summary = format!("Claimed to stand on a base while falling for {taken:.1} s; the limit is {grace:.1} s.");
            Some(Residual::new(Rule::Mode, size, origin, (taken, grace, "s"), summary).of_measure("mode"))
        })
    }

    /// A teleport, if most of what the sum has gained came in leaps.
    fn residual(&self, size: Size) -> Residual {
        let Cusum { origin, seconds, taken, allowed, .. } = self.ahead;
        if self.leapt <= MOSTLY_LEAPS * (taken - allowed) {
            return too_fast(&self.ahead, size);
        }
        let measured = taken + self.leapt;
        let summary = format!(
            "Leapt at least {measured:.0} cm on its base in {seconds:.2} s; the limit is {allowed:.0} cm."
        );
        Residual::new(Rule::Teleport, size, origin, (measured, allowed, "cm"), summary)
    }
}
