//! `speed` on a base whose pose is unknown. The base may go anywhere, but the pawn walks on it.

use serde::{Deserialize, Serialize};
use surefoot_sim::{BodyId, DVec3, RuleSettings};

use super::Residual;
use super::speed::too_fast;
use crate::cusum::{Cusum, Origin, Sample};
use crate::reach::MovementLimits;

/// The most that one claim counts for, as a multiple of its reach. A correction may have put it there.
const MOST_COUNTED: f64 = 3.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct UnknownBase {
    /// The last claim on one, in its frame in cm, and the timestamp of that in seconds.
    last: Option<(BodyId, DVec3, f32)>,
    ahead: Cusum,
}

impl UnknownBase {
    pub(crate) fn measure(
        &mut self,
        origin: Origin,
        (base, location): (BodyId, DVec3),
        limits: &MovementLimits,
        rules: &RuleSettings,
    ) -> Option<Residual> {
        let last = self.last.replace((base, location, origin.timestamp));
        let (_, from, then) = last.filter(|last| last.0 == base && last.2 < origin.timestamp)?;
        let seconds = f64::from(origin.timestamp - then);
        let allowed = limits.burst_speed * seconds;
        let taken = (location - from).truncate().length().min(MOST_COUNTED * allowed);
        let slack = allowed * f64::from(rules.speed.margin);
        let size = self
            .ahead
            .add(rules.speed.ahead.into(), Sample { origin, seconds, taken, allowed, slack })?;
        Some(too_fast(&self.ahead, size).of_measure("speed_on_base"))
    }
}
