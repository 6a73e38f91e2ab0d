//! What an incident was worth: how much the client attempted, and how much its server let it keep.

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

use crate::Advantage;
use crate::rules::Residual;
use crate::tolerance::ROUNDING;

/// A share of a cheat that the server kept is taken for none or all when it is this near to that.
/// The rest is the difference between its physics and ours.
const NOISE: f64 = 0.1;

/// A player's running totals, in cm. What an incident was worth is a difference between two of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Distances {
    /// How far its claims have left the replay.
    pub(crate) client: f64,
    /// The same for the server's outcomes.
    pub(crate) server: f64,
    /// How far its claims have gone in other modes than walking.
    pub(crate) aloft: f64,
    /// The part of that in which the server went along.
    pub(crate) aloft_accepted: f64,
}

impl std::ops::AddAssign for Distances {
    fn add_assign(&mut self, more: Self) {
        self.client += more.client;
        self.server += more.server;
        self.aloft += more.aloft;
        self.aloft_accepted += more.aloft_accepted;
    }
}

/// The length of a residual in cm, unless the wire's rounding could be all of it.
pub(crate) fn beyond_rounding(residual: DVec3) -> f64 {
    if residual.length_squared() > ROUNDING * ROUNDING / 4.0 { residual.length() } else { 0.0 }
}

/// What `residual` was worth, if the totals were `then` when its incident began and are `now`.
pub(crate) fn of(residual: &Residual, then: Distances, now: Distances) -> Advantage {
    let (client, server) = if residual.is_in_false_mode {
        (now.aloft - then.aloft, now.aloft_accepted - then.aloft_accepted)
    } else {
        (now.client - then.client, now.server - then.server)
    };
    let share = match server / client {
        share if share > 1.0 - NOISE && client > 0.0 => 1.0,
        share if share > NOISE && client > 0.0 => share,
        _ => 0.0,
    };
    let (attempted, unit) =
        residual.worth.map_or((client.max(0.0), "cm"), |it| (it.attempted, residual.unit));
    let gained = (residual.worth.and_then(|it| it.gained))
        .unwrap_or(attempted * share)
        .clamp(0.0, attempted.max(0.0));
    Advantage { attempted, gained, unit: unit.to_owned() }
}
