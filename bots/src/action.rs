//! What a game's own code on the server can do to a player.

use surefoot_sim::Effect;

/// One frame of the game server, in seconds.
pub(crate) const TICK: f64 = 1.0 / 60.0;

#[derive(Debug, Clone)]
pub(crate) enum ServerAction {
    /// The client learns of it from corrections alone.
    Effect(Effect),
    /// The client is told to apply it too, and does so when it hears.
    Told(Effect),
    Dilation(f32),
    /// In cm/s. `None` is the profile's.
    WalkSpeed(Option<f32>),
    /// Whether the server adopts the client's claims.
    Trust(bool),
}
