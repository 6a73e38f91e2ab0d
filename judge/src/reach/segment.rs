//! What goes into the reach test, and what comes out.

use surefoot_sim::{Character, DVec3, Mode, RuleSettings, State};

use super::{SEVERAL_MOVES, Stance};
use crate::cusum::Origin;
use crate::tolerance::{LONGEST_SEGMENT, rounding_speed};
use crate::tracks::{Comparison, Passage};

/// The way from one claim to the next, beside the most that was possible. Lengths are in cm.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MoveSegment {
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) from: Stance,
    pub(crate) to: Stance,
    pub(crate) allowed_run: f64,
    /// Negative if the character had to fall.
    pub(crate) allowed_rise: f64,
    /// The same without a floor, a step or a new jump.
    pub(crate) free_rise: f64,
    pub(crate) allowed_drop: f64,
    /// The height of a ledge beside the route that is too high to step onto.
    pub(crate) ledge: Option<f64>,
    /// Whether the character could have touched a floor on the way.
    pub(crate) may_have_landed: bool,
    /// Whether it passes an edge or a slope, as far as that was looked at.
    pub(crate) is_rough: bool,
    /// Whether the game may have found something there that holds it up or that it can jump from:
    /// an edge, a slope, a corner, or a wall to run on.
    pub(crate) may_have_foothold: bool,
    /// The fastest that it could have been rising at the start, in cm/s.
    pub(crate) rise_speed: f64,
    /// The highest that it could have got from the start with no new foothold.
    pub(crate) ceiling: f64,
    /// Whether moves in it seem to have been lost.
    pub(crate) has_missing_moves: bool,
}

impl MoveSegment {
    pub(crate) fn travel(&self) -> DVec3 {
        self.to.location - self.from.location
    }

    /// In cm/s.
    pub(crate) fn mean_velocity(&self) -> DVec3 {
        self.travel() * self.seconds.recip()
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

    /// The client's velocity at its end in `mode`, which a move does not carry, in cm/s.
    pub(crate) fn end_velocity(
        &self,
        character: &Character,
        replayed: &State,
        passage: &Passage,
        mode: Mode,
    ) -> DVec3 {
        let mean = self.mean_velocity();
        if replayed.custom_gravity().is_some() {
            return mean;
        }
        // Where the replay ran freely, it knows how the velocity changed on the way.
        let is_free = !passage.collided && !self.is_gap();
        let run =
            if is_free { replayed.velocity + mean - passage.travel / self.seconds } else { mean };
        let gravity = f64::from(character.movement(replayed).gravity());
        run.with_z(match mode {
            Mode::Falling => mean.z - gravity * self.seconds / 2.0,
            Mode::Walking | Mode::NavWalking => 0.0,
            _ => mean.z,
        })
    }

    /// Whether it passes an edge or a slope, or the replay ran into something on its `passage`.
    pub(crate) fn has_touched(&self, passage: &Passage) -> bool {
        self.is_rough || passage.collided || passage.depenetrated
    }

    /// Whether it is long enough to be several moves, as in a log that keeps only some.
    pub(crate) fn could_hide_moves(&self) -> bool {
        self.seconds > SEVERAL_MOVES
    }

    /// Whether so much is missing that any route might have been taken.
    pub(crate) fn is_gap(&self) -> bool {
        self.seconds > LONGEST_SEGMENT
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
    /// The mean velocities of the last two segments in cm/s, the later first, if they were its own.
    pub(crate) earlier: [Option<DVec3>; 2],
    /// Whether a correction may be on its way to it.
    pub(crate) may_be_corrected: bool,
    /// On the ground, under the flags, the stance and the switches of its moves, in cm/s.
    pub(crate) top_speed: f64,
    /// How far a pawn that it rides has moved, in cm. That adds nothing to its own velocity.
    pub(crate) carried: DVec3,
    /// Whether moves seem to have been lost since the last claim, and lately.
    pub(crate) has_missing_moves: bool,
    pub(crate) follows_loss: bool,
    /// Whether any move on the way, seen or not, may have asked for a jump.
    pub(crate) may_have_jumped: bool,
    /// How long a launch may take to show in its moves, in seconds.
    pub(crate) deadline: f64,
    /// Whether its client may see another pawn next to it.
    pub(crate) is_near_pawn: bool,
    /// Whether it may be in a slide.
    pub(crate) may_slide: bool,
    /// Whether it has lately asked for an ability, or could have done so unseen.
    pub(crate) may_use_ability: bool,
}
