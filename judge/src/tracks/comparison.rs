//! A claim, and how it relates to the tracks.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec3, Mode, State};

use crate::tolerance::ROUNDING;

/// What the replay did between two claims.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Passage {
    /// In cm, on the client's track, as is all but `server_collided`.
    pub(crate) travel: DVec3,
    /// Whether it ran into anything, or was kept from a ledge.
    pub(crate) collided: bool,
    pub(crate) depenetrated: bool,
    pub(crate) touched_ground: bool,
    /// The seconds since it jumped off the ground, if it did.
    pub(crate) since_jump: Option<f32>,
    pub(crate) server_collided: bool,
    /// Whether the game server did something else than the reference, and the client with it.
    pub(crate) is_overruled: bool,
}

/// Where a client says that it is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) location: DVec3,
    pub(crate) mode: Option<Mode>,
}

/// What a claim follows from, within the engine's threshold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// The last claim.
    Follows,
    /// The server's track, or an earlier correction.
    Corrected,
    /// None of them.
    Differs,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Comparison {
    pub(crate) fit: Fit,
    /// Distance to what it was held against, in cm.
    pub(crate) error: f64,
    /// Distance to the server's track, in cm.
    pub(crate) server_error: f64,
    /// Distance to the nearest of that track and the corrections in flight, in cm.
    pub(crate) anchor_error: f64,
    /// The same of the claim before, and its distance to the furthest of them.
    pub(crate) last_anchor_error: f64,
    pub(crate) last_anchor_range: f64,
    /// How the way from the last claim differs from the way that the replay went, in cm.
    pub(crate) residual: DVec3,
    /// Whether `residual` is against the game server's own step, which needs no model of the game.
    pub(crate) is_against_server: bool,
    /// Whether the game server got the same result by itself.
    pub(crate) is_confirmed: bool,
    pub(crate) passage: Passage,
}

impl Passage {
    /// Whether either track has run into anything, or been pushed out of it.
    pub(crate) fn has_contact(&self) -> bool {
        self.collided || self.depenetrated || self.server_collided
    }
}

impl Comparison {
    pub(crate) fn agrees(&self) -> bool {
        self.fit != Fit::Differs
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.agrees() && self.error <= ROUNDING
    }
}

impl Claim {
    /// The engine's own error check.
    pub(crate) fn matches(&self, character: &Character, location: DVec3, mode: Mode) -> bool {
        let threshold = character.settings().network.max_position_error_squared;
        self.location.distance_squared(location) <= f64::from(threshold)
            && self.mode.is_none_or(|claimed| claimed == mode)
    }

    pub(super) fn is_at(&self, character: &Character, state: &State) -> bool {
        self.matches(character, state.location, state.mode)
    }
}
