//! What a client's own claims show of its velocity. They can lower the bounds, and never raise them.
//!
//! Otherwise whatever an edge could have given a pawn would add up for as long as it kept hopping.

use surefoot_sim::{DVec3, Mode, RuleSettings};

use super::limits::{MovementLimits, hypot};
use super::{Arrival, ESTIMATE_SLACK, MoveSegment, Reach};
use crate::tolerance::{HELD_UP, ROUNDING};

impl Reach {
    /// Whether a segment is a fall that touches nothing.
    pub(super) fn is_in_free_air(&self, arrival: &Arrival<'_>, segment: &MoveSegment) -> bool {
        [self.last_mode, arrival.mode] == [Mode::Falling; 2]
            && !(segment.has_touched(&arrival.comparison.passage) || segment.is_gap())
    }

    /// Two such segments in a row show the velocity, even if a small correction has bent one of them.
    pub(super) fn tighten(
        &mut self,
        rules: &RuleSettings,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
        segment: &MoveSegment,
    ) {
        let is_free = self.is_in_free_air(arrival, segment)
            && !(segment.may_have_landed || self.is_jump_assumed);
        let was_free = std::mem::replace(&mut self.was_in_free_air, is_free);
        let Some(before) = arrival.earlier[0].filter(|_| is_free && was_free) else { return };
        let shown = [before, segment.mean_velocity(), arrival.replayed.velocity];
        let most = |of: fn(DVec3) -> f64| shown.map(of).into_iter().fold(f64::MIN, f64::max);

        // Input adds nothing beyond its top speed, which each segment allows anew.
        let error = (ROUNDING + 2.0 * segment.rounding(rules)) / segment.seconds;
        let run = most(|it| it.truncate().length()) + error;
        // A correction may bring any velocity that the server's pawn has.
        if arrival.may_be_corrected {
            return self.run_speed = self.run_speed.min(run.max(limits.run_speed));
        }
        self.run_speed = self.run_speed.min(run);
        self.rise_speed = self.rise_speed.min(most(|it| it.z) + ESTIMATE_SLACK);
        if self.hold_left <= 0.0 {
            let upright = most(|it| it.z.abs()) + limits.most_gravity * segment.seconds;
            self.spare_energy = self.spare_energy.min((upright + ESTIMATE_SLACK).powi(2));
        }
    }

    /// A slanted face may turn vertical speed sideways. One that faces up turns only a fall, and
    /// `turns_rise` says that there may be another.
    pub(super) fn turn_sideways(
        &mut self,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
        segment: &MoveSegment,
        turns_rise: bool,
    ) {
        let (mut run, mut energy) = (self.run_speed, self.spare_energy);
        if let [Some(last), Some(first)] = arrival.earlier {
            let shown = [first, last, segment.mean_velocity()];
            let most = |of: fn(DVec3) -> f64| shown.map(of).into_iter().fold(0.0, f64::max);
            run = run.min(limits.run_speed.max(most(|it| it.truncate().length()) + ESTIMATE_SLACK));
            // A pawn that is held up gathers speed that does not show.
            if !turns_rise && last.length() >= HELD_UP {
                let fall = most(|it| -it.z) + 2.0 * limits.most_gravity * segment.seconds;
                energy = energy.min(fall * fall);
            }
        }
        self.spare_energy -= energy;
        self.run_speed = self.run_speed.max(hypot(run, energy.sqrt()));
    }
}
