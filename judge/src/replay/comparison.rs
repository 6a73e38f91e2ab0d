//! A claim, and how it relates to the replay.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec3, Mode, State};

use crate::allowance::ROUNDING;

/// Share of a jump that must lead towards the server's line for it to count as a snap.
pub(super) const TOWARDS_SERVER: f64 = 0.7;

/// The least that a correction to an unknown place costs, in cm. A smaller jump along the ground is
/// not taken for one, or a fast runner could pass off single moves as corrections.
pub(crate) const LEAST_BLIND_SNAP: f64 = 20.0;

/// What the client's line did between two claims.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Passage {
    pub(crate) travel: DVec3,
    pub(crate) collided: bool,
    pub(crate) depenetrated: bool,
    pub(crate) touched_ground: bool,
}

/// Where a client says that it is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) location: DVec3,
    pub(crate) mode: Option<Mode>,
}

/// How a claim relates to the two lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// It carries on from the last claim as the replay does.
    Follows,
    /// It has gone over to the server's line.
    Rejoins,
    /// It matches neither line, but has jumped towards the server's.
    Approaches,
    /// It matches neither line.
    Differs,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Comparison {
    pub(crate) fit: Fit,
    /// Distance to the line that it was held against, in cm.
    pub(crate) error: f64,
    /// Distance to the server's line, in cm.
    pub(crate) server_error: f64,
    /// How the way from the last claim differs from the way that the client's line went, in cm.
    pub(crate) slip: DVec3,
    pub(crate) passage: Passage,
}

impl Comparison {
    pub(crate) fn agrees(&self) -> bool {
        matches!(self.fit, Fit::Follows | Fit::Rejoins)
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.agrees() && self.error <= ROUNDING
    }

    /// Whether the claim has leapt most of the way to the server's line.
    pub(crate) fn is_sure_snap(&self) -> bool {
        let leap = self.slip.length();
        self.fit == Fit::Rejoins
            || (leap >= LEAST_BLIND_SNAP && self.server_error <= (1.0 - TOWARDS_SERVER) * leap)
    }

    pub(crate) fn is_snap(&self) -> bool {
        matches!(self.fit, Fit::Rejoins | Fit::Approaches)
    }
}

impl Claim {
    /// The engine's own error check.
    pub(super) fn matches(&self, state: &State, character: &Character) -> bool {
        let threshold = character.settings().network.max_position_error_squared;
        self.location.distance_squared(state.location) <= f64::from(threshold)
            && self.mode.is_none_or(|mode| mode == state.mode)
    }
}
