//! The kinds of network link that bots play over.

use serde::{Deserialize, Serialize};
use surefoot_bots::Plan;

/// A range of links. Each bot gets one of its own from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Link {
    /// Up to 100 ms round trip, with jitter and no loss.
    Good,
    /// Up to 400 ms and 10% loss.
    Mixed,
    /// 200 to 400 ms, and 5 to 10% loss.
    Bad,
    /// Up to 200 ms and no loss, but it stalls for up to 5 s or queues up to 3 s about once a minute.
    Congested,
}

impl Link {
    pub(crate) fn apply_to(self, plan: &mut Plan) {
        (plan.worst_round_trip, plan.worst_loss, plan.least_share) = match self {
            Self::Good => (0.1, 0.0, 0.0),
            Self::Mixed => (0.4, 0.1, 0.0),
            Self::Bad => (0.4, 0.1, 0.5),
            Self::Congested => (0.2, 0.0, 0.0),
        };
        plan.cheats_lose_packets = true;
    }
}
