//! The bounds of a character whose claims are known to be the replay's.

use surefoot_sim::{Mode, State};

use super::{MoveSegment, MovementLimits, Reach, Stance};
use crate::cusum::Origin;
use crate::tracks::Passage;

impl Reach {
    /// Whether the replay has only walked on or fallen on, and the bounds wait for nothing else.
    pub(crate) fn can_follow(&self, replayed: &State, passage: &Passage) -> bool {
        let goes_on = match replayed.mode {
            Mode::Walking => passage.since_jump.is_none(),
            Mode::Falling => !passage.touched_ground && replayed.velocity.z <= self.rise_speed,
            _ => false,
        };
        goes_on
            && replayed.mode == self.last_mode
            && self.is_proven()
            && self.launch.is_none()
            && self.step_not_taken.is_none()
            && self.driven_speed + self.unexplained_rise == 0.0
    }

    /// Moves on to a claim at `replayed`, `seconds` after the last. `top_speed` is in cm/s.
    pub(crate) fn follow(
        &mut self,
        limits: &MovementLimits,
        replayed: &State,
        top_speed: f64,
        (origin, stance, seconds): (Origin, Stance, f64),
    ) -> MoveSegment {
        let walks = replayed.mode == Mode::Walking;
        let mut segment = self.fly_to(limits, limits.gravity, (origin, stance, seconds));
        let own = if walks && stance.posture.crouched { limits.crouch_speed } else { top_speed };
        let jump = if walks { limits.jump_height(seconds) } else { segment.free_rise };
        segment.allowed_run = segment.run().max(own * seconds);
        segment.allowed_rise = segment.rise().max(jump);
        (self.exact_for, self.agreed_for) = (self.exact_for + seconds, self.agreed_for + seconds);
        self.fall_speed = self.fall_speed.max(-replayed.velocity.z);
        self.was_in_free_air = false;
        self.arrive(limits, replayed, stance, replayed.mode);
        segment
    }
}
