//! Telling the claims that need no rule, which most honest ones are.

use surefoot_sim::Mode;

use super::{Knowledge, Pawn, Scene};
use crate::reach::Stride;
use crate::replay::Comparison;

impl Pawn {
    /// Whether the client has for a while walked and fallen exactly as the replay did, with nothing
    /// owed or in dispute. No rule can then find anything, or has anything to remember.
    pub(super) fn is_routine(
        &self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
    ) -> bool {
        let is_on_foot = |mode| matches!(mode, Mode::Walking | Mode::Falling);
        let bounds = scene.world.level().bounds();
        let is_plain = comparison.is_exact()
            && !comparison.is_snap()
            && self.reach.is_proven()
            && self.knowledge == Knowledge::Motion
            && is_on_foot(scene.last_mode)
            && is_on_foot(self.replay.client().mode)
            && scene.received.base.is_none()
            && bounds.covers(stride.from.location)
            && bounds.covers(stride.to.location);
        let is_calm = scene.excuse.is_none()
            && scene.offence.is_none()
            && !self.replay.is_split()
            && !self.is_carried()
            && !self.is_unlike_replay(scene);
        is_plain
            && is_calm
            && self.rules.are_at_rest()
            && self.creep.is_at_rest()
            && self.trail.lead().is_none()
            && self.stamina.is_at_rest(scene.character, &scene.powers, stride)
            && !self.impulse.is_owed()
            && self.forged_mode.is_at_rest()
            && self.inherited_mode.is_none()
    }

    /// Lets a routine stride pass.
    pub(super) fn pass(&mut self, scene: &Scene<'_>, stride: &Stride) {
        let walks = [scene.last_mode, self.replay.client().mode] == [Mode::Walking; 2];
        self.creep.settle(stride.seconds, walks);
        self.impulse.note_stride(stride.seconds, self.moves_since_claim > 1);
        self.replay.note_claim(stride.to.location);
        self.apart_for = 0.0;
    }
}
