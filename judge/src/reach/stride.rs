//! What goes into the reach test, and what comes out.

use surefoot_sim::{DVec3, Mode, RuleSettings, State};

use super::{ASSUMED_MOVE_RATE, Stance};
use crate::allowance::{LONGEST_STRIDE, rounding_speed};
use crate::overdraft::Origin;
use crate::replay::Comparison;

/// The way from one claim to the next, beside the most that was possible. Lengths are in cm.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stride {
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) from: Stance,
    pub(crate) to: Stance,
    pub(crate) allowed_run: f64,
    /// Negative if the character had to fall.
    pub(crate) allowed_rise: f64,
    pub(crate) allowed_drop: f64,
    /// The height of a ledge beside the route that is too high to step onto.
    pub(crate) ledge: Option<f64>,
    /// Whether the character could have touched a floor on the way.
    pub(crate) may_have_landed: bool,
    /// Whether it passes an edge or a slope, as far as that was looked at.
    pub(crate) is_rough: bool,
    /// The fastest that it could have been rising at the start, in cm/s.
    pub(crate) rise_speed: f64,
}

impl Stride {
    pub(crate) fn travel(&self) -> DVec3 {
        self.to.location - self.from.location
    }

    /// In cm/s.
    pub(crate) fn mean_velocity(&self) -> DVec3 {
        self.travel() / self.seconds
    }

    /// How it differs from going on at `velocity`, in cm/s.
    pub(crate) fn kink(&self, velocity: DVec3) -> DVec3 {
        self.travel() - velocity * self.seconds
    }

    /// Horizontal distance covered.
    pub(crate) fn run(&self) -> f64 {
        self.travel().truncate().length()
    }

    /// The distance that the game's rounding of positions can add to it.
    pub(crate) fn rounding(&self, rules: &RuleSettings) -> f64 {
        rounding_speed(rules.positions, self.to.location) * self.seconds
    }

    /// Height gained.
    pub(crate) fn rise(&self) -> f64 {
        self.travel().z
    }

    /// Whether it is long enough to be several moves, as in a log that keeps only some.
    pub(crate) fn could_hide_moves(&self) -> bool {
        self.seconds > 3.0 / ASSUMED_MOVE_RATE
    }

    /// Whether so much is missing that any route might have been taken.
    pub(crate) fn is_gap(&self) -> bool {
        self.seconds > LONGEST_STRIDE
    }
}

/// A new claim, and what the replay made of the moves that led to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arrival<'a> {
    pub(crate) origin: Origin,
    /// On the client's clock since the last claim.
    pub(crate) seconds: f64,
    pub(crate) stance: Stance,
    /// The mode that the client is taken to be in.
    pub(crate) mode: Mode,
    pub(crate) replayed: &'a State,
    pub(crate) comparison: &'a Comparison,
    /// Whether it may be in a slide.
    pub(crate) may_slide: bool,
    /// Whether it has lately asked for an ability, or could have done so unseen.
    pub(crate) may_use_ability: bool,
}
