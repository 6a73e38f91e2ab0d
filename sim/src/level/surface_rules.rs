//! What a game can change about one surface.

use serde::{Deserialize, Serialize};

use super::BodyId;

/// A component's own rules for those who walk on it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SurfaceRules {
    /// Changes the steepest slope that can be stood on.
    pub slope: Option<SlopeOverride>,
    /// Whether a character can step up onto it.
    pub can_step_up: bool,
    /// Whether wall runs, climbs, mantles and grapples find a hold on it.
    pub can_grip: bool,
}

impl Default for SurfaceRules {
    fn default() -> Self {
        Self { slope: None, can_step_up: true, can_grip: true }
    }
}

/// Unreal's walkable slope override. Angles are in degrees from level.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SlopeOverride {
    /// Slopes up to this are walkable, even if the character's own limit is lower.
    Increase(f32),
    /// Slopes over this are not, even if the character's own limit is higher.
    Decrease(f32),
    /// No part of it is walkable.
    Unwalkable,
}

impl SurfaceRules {
    /// The least Z of a walkable normal here, for a character whose own limit is `usual`.
    pub fn walkable_floor_z(&self, usual: f32) -> f32 {
        let cosine = |degrees: f32| libm::cosf(degrees.to_radians());
        match self.slope {
            None => usual,
            Some(SlopeOverride::Increase(degrees)) => usual.min(cosine(degrees)),
            Some(SlopeOverride::Decrease(degrees)) => usual.max(cosine(degrees)),
            Some(SlopeOverride::Unwalkable) => f32::INFINITY,
        }
    }
}

/// The thing that a query touched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its surface's rules.
    pub rules: SurfaceRules,
    /// The body that it is part of, unless it is fixed.
    pub body: Option<BodyId>,
    /// Whether it is another character.
    pub is_pawn: bool,
}
