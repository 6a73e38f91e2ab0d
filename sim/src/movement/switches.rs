//! Turning a profile's switches on and off, where there is room for their capsule.

use glam::DVec3;

use super::Motion;
use crate::math::up;

impl Motion<'_> {
    pub(super) fn follow_switches(&mut self) {
        let Some(custom) = self.custom else { return };
        let board = self.character.switchboard();
        let mut wanted = board.wanted(&self.input, custom, self.state);
        if wanted == self.state.switches {
            return;
        }
        match self.room_for(wanted) {
            Some(location) => self.state.location = location,
            // As with standing up, the wish is tried again in each later move.
            None => wanted = wanted & !board.resizing | self.state.switches & board.resizing,
        }
        (self.state.switches, self.settings) = (wanted, board.settings(wanted));
    }

    /// On the ground the feet stay put. In the air the centre does, unless only the feet can.
    fn room_for(&mut self, switches: u8) -> Option<DVec3> {
        let old = self.capsule();
        let settings = self.character.switchboard().settings(switches);
        let new = settings.capsule(old.centre, self.state.crouched);
        let feet_fixed = old.centre + up(new.half_height - old.half_height);
        let usual = if self.state.mode.is_ground() { feet_fixed } else { old.centre };
        let is_within_old = new.radius == old.radius && new.half_height <= old.half_height;
        [usual, feet_fixed]
            .into_iter()
            .find(|&at| is_within_old || !self.world.overlaps(new.at(at)))
    }
}
