//! Whether a pawn is wedged in the level, where differences too small to replay decide what it does.

use serde::{Deserialize, Serialize};

use super::ClaimContext;
use super::recent::{Event, Recent};
use crate::reach::{CORNER_JUMPS, MoveSegment};
use crate::tolerance::{HELD_UP, ROUNDING, is_coarse};
use crate::tracks::Comparison;

/// A pawn that an edge holds for this long against the replay is in a crevice that only the game's
/// contacts have, in seconds. The top of a jump is as slow for 0.3 s.
const HELD_FOR: f64 = 0.5;

/// The most that a crevice is taken to lift a pawn, in jumps: one from it, and a push out of it.
const HIGHEST: f64 = 2.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Wedge {
    /// For how many seconds an edge or a slope has held it where the replay would not stay.
    held_for: f64,
    /// The lowest that it has been wedged since it last stood, in cm.
    lowest: Option<f64>,
}

impl Wedge {
    /// Notes in `recent` whether the pawn is wedged in the next segment.
    pub(super) fn observe(
        &mut self,
        at: &mut ClaimContext<'_>,
        segment: &MoveSegment,
        comparison: &Comparison,
        recent: &mut Recent,
    ) {
        let (furthest, height) = (HELD_UP * segment.seconds, segment.to.location.z);
        let is_slow = comparison.residual.length() > ROUNDING && segment.run() < furthest;
        let is_held = is_slow && segment.is_rough && segment.rise().abs() < furthest;
        self.held_for = if is_held { self.held_for + segment.seconds } else { 0.0 };

        let is_coarse = is_coarse(at.character.settings().rules.positions, segment.to.location);
        let jumps = HIGHEST + if is_coarse { CORNER_JUMPS.into() } else { 0.0 };
        let ends = [segment.from, segment.to];
        if self.lowest.is_some_and(|it| height > it + jumps * at.limits.full_jump()) {
            // Or a client could jump up any corner again and again.
            recent.forget(Event::Wedged);
        } else if self.held_for >= HELD_FOR
            || (is_slow && ends.iter().any(|it| it.is_wedged(at.character, at.world, is_coarse)))
        {
            self.lowest = Some(self.lowest.unwrap_or(segment.from.location.z).min(height));
            recent.note(Event::Wedged);
        }
        self.lowest = self.lowest.filter(|_| !segment.to.is_on_floor());
    }
}
