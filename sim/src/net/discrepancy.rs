//! The engine's optional check of a client's clock against the server's.

use crate::movement::MIN_TICK;
use crate::settings::NetworkSettings;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Discrepancy {
    /// How far the client's clock is ahead, in seconds.
    balance: f32,
    pub(super) is_resolving: bool,
    pub(super) detections: u32,
}

impl Discrepancy {
    /// Books a move for which `client` and `server` seconds passed, and gives what is left of `delta`.
    pub(super) fn settle(
        &mut self,
        network: &NetworkSettings,
        (client, server): (f32, f32),
        delta: f32,
    ) -> f32 {
        if !network.movement_time_discrepancy_detection {
            return delta;
        }
        if !self.is_resolving {
            let balance = self.balance + client - server;
            let drift = network.movement_time_discrepancy_drift_allowance * server;
            let balance = (balance.abs() - drift).max(0.0).copysign(balance);
            self.balance = balance.max(network.movement_time_discrepancy_min_time_margin);
            if self.balance <= network.movement_time_discrepancy_max_time_margin {
                return delta;
            }
            self.detections = self.detections.saturating_add(1);
            if !network.movement_time_discrepancy_resolution {
                self.balance = 0.0;
                return delta;
            }
        }
        let bounded = delta.min(server);
        let repaid =
            (bounded * network.movement_time_discrepancy_resolution_rate).min(self.balance);
        self.balance -= repaid;
        self.is_resolving = self.balance > 0.0;
        (bounded - repaid).max(MIN_TICK)
    }
}
