//! The settings of `AGameNetworkManager`, and the movement component's that concern the network.

use serde::{Deserialize, Serialize};

use super::settings_table;

/// How a simulated proxy's mesh catches up with its capsule after an update.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Smoothing {
    /// At once.
    Disabled,
    /// At a steady rate, over the time between the server's last two updates.
    Linear,
    /// By a steady share of what is left.
    Exponential,
}

settings_table! {
    /// How client and server time moves, check their results, and show other players.
    "network" => NetworkSettings {
        /// Squared distance between client and server that earns a correction, in cm².
        max_position_error_squared: f32 = 3.0, in 0.01..=1e6;
        /// Longest time that one move simulates, in seconds. The rest is dropped.
        max_move_delta_time: f32 = 0.125, in 0.001..=10.0;
        /// What a client subtracts from its clock to keep it precise, in seconds.
        min_time_between_time_stamp_resets: f32 = 240.0, in 10.0..=1e6;
        /// A client holds a move back if it sent one less than this long ago, in seconds.
        client_net_send_move_delta_time: f32 = 0.0166, in 0.0..=1.0;
        /// The same while it stands still, in seconds.
        client_net_send_move_delta_time_stationary: f32 = 0.0166, in 0.0..=1.0;

        /// Silence after which the server moves a pawn on by itself, in seconds. 0 means never.
        max_client_update_interval: f32 = 0.25, in 0.0..=1e3;
        /// For how long it goes on doing so, in seconds.
        max_client_forced_update_duration: f32 = 1.0, in 0.0..=5.0;
        /// A server frame longer than this holds forced updates off, in seconds.
        server_forced_update_hitch_threshold: f32 = 0.15, in 0.0..=1e3;
        /// For how long it does so, in seconds.
        server_forced_update_hitch_cooldown: f32 = 0.1, in 0.0..=1e3;

        /// Whether the server holds each client's clock against its own.
        movement_time_discrepancy_detection: bool = false;
        /// Whether a client whose clock is ahead must pay the time back.
        movement_time_discrepancy_resolution: bool = false;
        /// Whether every move is corrected meanwhile.
        movement_time_discrepancy_force_corrections_during_resolution: bool = false;
        /// The lead that counts as a discrepancy, in seconds.
        movement_time_discrepancy_max_time_margin: f32 = 0.25, in 0.0..=1e3;
        /// The most lag that a client is credited with, in seconds. Negative.
        movement_time_discrepancy_min_time_margin: f32 = -0.25, in -1e3..=0.0;
        /// Share of each move's time that pays the lead back.
        movement_time_discrepancy_resolution_rate: f32 = 1.0, in 0.0..=1.0;
        /// Share of real time by which a clock may drift unnoticed.
        movement_time_discrepancy_drift_allowance: f32 = 0.0, in 0.0..=1.0;

        /// Time after a correction in which moves are not checked, in seconds.
        client_error_update_rate_limit: f32 = 0.0, in 0.0..=1e3;
        /// The bytes of a correction. Moves are not checked for as long as sending it takes.
        client_adjust_update_cost: f32 = 180.0, in 0.0..=1e6;
        /// The connection's rate, in bytes a second.
        net_speed: f32 = 100_000.0, in 1.0..=1e9;
        /// Shortest time between two acknowledgements, in seconds.
        network_min_time_between_client_ack_good_moves: f32 = 0.1, in 0.0..=1e3;
        /// Shortest time between two corrections, in seconds.
        network_min_time_between_client_adjustments: f32 = 0.1, in 0.0..=1e3;
        /// The same for a large or forced one, or one of the mode, in seconds.
        network_min_time_between_client_adjustments_large_correction: f32 = 0.05, in 0.0..=1e3;
        /// The error from which a correction is large, in cm.
        network_large_client_correction_distance: f32 = 15.0, in 0.0..=1e6;

        /// Whether the server never finds an error.
        ignore_client_movement_error_checks_and_correction: bool = false;
        /// Whether it adopts the client's location and mode after a move with no error.
        server_accept_client_authoritative_position: bool = false;
        /// How far it moves towards the client on taking off and on landing, in cm.
        client_authority_threshold_on_base_change: f32 = 0.0, in 0.0..=1e4;
        /// The most of an error at take-off that it tolerates in the air, in cm.
        max_falling_correction_leash: f32 = 0.0, in 0.0..=1e4;

        /// How other players' meshes follow their capsules: `disabled`, `linear` or `exponential`.
        network_smoothing_mode: Smoothing = Smoothing::Exponential;
        /// Time constant of exponential smoothing for location, in seconds.
        network_simulated_smooth_location_time: f32 = 0.1, in 0.0..=1.0;
        /// The same for rotation, in seconds.
        network_simulated_smooth_rotation_time: f32 = 0.05, in 0.0..=1.0;
        /// The furthest that a mesh trails its capsule, in cm.
        network_max_smooth_update_distance: f32 = 256.0, in 0.0..=1e6;
        /// An update that moves a capsule further is not smoothed, in cm.
        network_no_smooth_update_distance: f32 = 384.0, in 0.0..=1e6;
    }
}
