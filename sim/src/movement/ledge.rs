//! The ledge guard, which turns a walker aside instead of letting it fall.

use glam::DVec3;

use super::Motion;
use crate::math::up;

impl Motion<'_> {
    pub(super) fn guards_ledges(&self) -> bool {
        let settings = self.settings;
        !settings.can_walk_off_ledges
            || (self.state.crouched && !settings.can_walk_off_ledges_when_crouching)
    }

    /// A step as long as `travel`, square to it, that stays on walkable floor.
    pub(super) fn side_step(&mut self, travel: DVec3) -> Option<DVec3> {
        self.outcome.kept_from_ledge = true;
        let left = DVec3::new(travel.y, -travel.x, 0.0);
        [left, -left].into_iter().find(|&step| self.has_floor_towards(step))
    }

    fn has_floor_towards(&mut self, step: DVec3) -> bool {
        let capsule = self.capsule();
        let drop = self.settings.max_step_height + self.settings.ledge_check_threshold;
        let hit = (self.world.sweep(capsule, step))
            .or_else(|| self.world.sweep(capsule.at(capsule.centre + step), up(-drop)));
        hit.is_some_and(|hit| self.is_walkable(&hit))
    }
}
