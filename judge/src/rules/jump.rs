//! `flight`: leaving the ground faster than the character can. It shows in the first move of a
//! jump, before any correction can undo it.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Mode, Surroundings};

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::decision::Size;
use crate::tolerance::{CONTACT_SLACK, ROUNDING};

/// The share of its jump's speed that is the threshold. 5% more height takes 2.5% more speed.
const THRESHOLD: f64 = 0.02;

/// After this many right jumps in a row, the count begins anew.
const FORGOTTEN_AFTER: u32 = 20;

/// Counted from the first jump that was too fast.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jumps {
    all: u32,
    too_fast: u32,
    right_in_a_row: u32,
}

impl MovementRule for Jumps {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        let (segment, passage) = (seen.segment, seen.comparison.passage);
        let seconds = f64::from(passage.since_jump?);
        let is_plain = [seen.last_mode, seen.mode, seen.replayed.mode]
            == [Mode::Walking, Mode::Falling, Mode::Falling]
            && seen.paces[1].is_own
            && !(segment.has_missing_moves || passage.collided || passage.depenetrated)
            && !(seen.disturbances.is_driven || seen.disturbances.is_pushed);
        if !is_plain || !(seen.is_modelled || seen.comparison.is_against_server) {
            return None;
        }
        let limit = seen.limits.jump_speed;
        let own = f64::from(seen.character.movement(seen.replayed).jump_z_velocity);
        let is_on_slope = seen.paces[0].is_blurred && seen.paces[1].velocity.z.abs() > 1.0;
        // To stand up puts each on its own floor again, which the game may have a little otherwise.
        let [from, to] = [segment.from, segment.to].map(|it| it.capsule(seen.character));
        let is_unsure = is_on_slope || to.half_height > from.half_height;
        let error = if is_unsure { CONTACT_SLACK } else { ROUNDING } / seconds;
        // A slope may have turned the replay's jump aside, or lifted both before it.
        let lost = if seen.limits.jump_hold > 0.0 {
            0.0
        } else {
            seen.limits.most_gravity * seconds / 2.0
        };
        let by_replay = own + seen.comparison.residual.z / seconds;
        let measured = if seen.is_modelled {
            by_replay.min(segment.rise() / seconds + lost)
        } else {
            by_replay
        };
        let ratio = (measured - limit) / (THRESHOLD * limit).max(error);
        self.all = self.all.saturating_add(1);
        if ratio < 1.0 {
            self.right_in_a_row += 1;
            if self.too_fast == 0 || self.right_in_a_row >= FORGOTTEN_AFTER {
                *self = Self::default();
            }
            return None;
        }
        (self.too_fast, self.right_in_a_row) = (self.too_fast.saturating_add(1), 0);
        let Self { all, too_fast, .. } = *self;
        let summary = format!(
            "{too_fast} of {all} jumps were too high, and left the ground at {measured:.0} cm/s; the limit is {limit:.0} cm/s."
        );
        let figures = (measured, limit, "cm/s");
        Some(
            Residual::new(Rule::Flight, Size::of(ratio), segment.origin, figures, summary)
                .of_measure("jump"),
        )
    }

    fn scope(&self) -> Scope {
        Scope::Steps
    }

    fn is_at_rest(&self) -> bool {
        true
    }
}
