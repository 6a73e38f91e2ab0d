//! Crouching, and standing up where there is room.

use glam::DVec3;

use super::Motion;
use super::floor::MIN_GAP;
use crate::collision::Capsule;
use crate::input::Input;
use crate::math::up;

/// Extra half-height with which standing is tested, so that it never ends in contact, in cm.
const HEADROOM: f32 = 0.001;

impl Motion<'_> {
    pub(super) fn may_crouch(&self) -> bool {
        self.settings.can_crouch && self.is_on_foot()
    }

    pub(super) fn follow_crouch_wish(&mut self) {
        let mut abilities = self.character.abilities().iter().zip(&self.state.memory);
        let held_down = abilities.any(|(ability, memory)| ability.crouches(memory));
        let wanted = (self.input.has(Input::CROUCH) || held_down) && self.may_crouch();
        if self.state.crouched && !wanted {
            self.stand_up();
        } else if wanted && !self.state.crouched {
            let standing = self.capsule();
            self.state.crouched = true;
            // On the ground the feet stay put. In the air the centre does, so the feet rise.
            if self.state.mode.is_ground() {
                self.move_plainly(up(self.capsule().half_height - standing.half_height));
            }
        }
    }

    /// Stands up if there is room, and otherwise stays crouched.
    pub(super) fn stand_up(&mut self) {
        let crouched = self.capsule();
        let tall =
            Capsule { half_height: self.settings.capsule_half_height + HEADROOM, ..crouched };
        let place = if self.state.mode.is_ground() {
            let feet_fixed = crouched.centre + up(tall.half_height - crouched.half_height);
            let spare_gap = self.state.floor.filter(|floor| floor.blocking && floor.gap > HEADROOM);
            self.if_free(tall, feet_fixed)
                .or_else(|| self.if_free(tall, feet_fixed - up(spare_gap?.gap - HEADROOM)))
        } else {
            self.if_free(tall, crouched.centre).or_else(|| self.clear_of_floor(tall))
        };
        if let Some(place) = place {
            (self.state.location, self.state.crouched) = (place, false);
        }
    }

    /// A place for `tall` with its feet just above whatever is under the crouched capsule.
    fn clear_of_floor(&mut self, tall: Capsule) -> Option<DVec3> {
        let radius = tall.radius;
        let hit = self.world.sweep(Capsule { half_height: radius, ..tall }, up(-radius));
        if hit.is_some_and(|hit| hit.started_inside()) {
            return None;
        }
        let to_lowest_point = radius * (1.0 + super::travel::free_share(hit));
        let rise = tall.half_height - to_lowest_point + HEADROOM + MIN_GAP / 2.0;
        self.if_free(tall, tall.centre + up(rise))
    }

    fn if_free(&mut self, capsule: Capsule, centre: DVec3) -> Option<DVec3> {
        (!self.world.overlaps(capsule.at(centre))).then_some(centre)
    }
}
