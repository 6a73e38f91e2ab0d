//! Changing from one mode to another.

use glam::DVec3;

use super::floor::MAX_GAP;
use super::{Motion, Pending};
use crate::mode::Mode;

impl Motion<'_> {
    /// Changes the mode, and runs what leaving the old one and entering the new one entail.
    pub fn set_mode(&mut self, mode: Mode) {
        let previous = std::mem::replace(&mut self.state.mode, mode);
        if previous == mode {
            return;
        }
        self.state.floor = None;
        if mode.is_ground() {
            self.state.lands_on_navigation = mode == Mode::NavWalking;
            self.state.velocity.z = 0.0;
        }
        match mode {
            Mode::Falling if self.settings.stay_based_in_air => {}
            Mode::Falling => self.fall_from_base(),
            _ => {
                (self.state.base, self.state.root_motion.former_base_velocity) = Default::default()
            }
        }
        match mode {
            Mode::Walking => {
                self.state.floor = self.find_floor(None);
                self.adjust_height();
                self.adopt_base();
            }
            Mode::None => {
                (self.state.velocity, self.state.pending) = (DVec3::ZERO, Pending::default())
            }
            _ => {}
        }
        if !(mode == Mode::Falling && self.state.jump.pressed) {
            self.reset_jump();
        }
        self.for_each_ability(|ability, motion| ability.mode_changed(motion, previous));
    }

    pub(super) fn land(&mut self) {
        let swims = self.state.in_water && self.settings.can_swim;
        self.set_mode(if swims { Mode::Swimming } else { self.state.ground_mode() });
        if self.is_walking() {
            self.stand_on_floor();
        }
    }

    /// Lands if a walkable floor is right under the capsule, and otherwise falls.
    pub fn land_if_on_floor(&mut self) {
        if self.find_floor(None).is_some_and(|floor| floor.walkable && floor.gap <= MAX_GAP) {
            self.land();
        } else {
            self.set_mode(Mode::Falling);
        }
    }

    pub(crate) fn place(&mut self, location: DVec3, mode: Mode) {
        let velocity = self.state.velocity;
        (self.state.location, self.state.base) = (location, None);
        self.state.in_water = self.medium().is_water;
        self.set_mode(mode);
        // Entering a mode may have settled the capsule, and staying in one finds no new floor.
        self.state.location = location;
        self.state.floor = if self.is_walking() { self.find_floor(None) } else { None };
        self.adopt_base();
        if !mode.is_ground() && mode != Mode::None {
            self.state.velocity = velocity;
        }
    }

    pub(crate) fn spawn(&mut self, mode: Mode) {
        let settings = self.settings;
        if let Some(normal) = settings.plane_normal().filter(|_| settings.snap_to_plane_at_start) {
            let height = (self.state.location - settings.plane_constraint_origin).dot(normal);
            self.state.location -= normal * height;
        }
        self.set_mode(mode);
        self.follow_water();
    }
}
