//! Moving a simulated proxy on between updates, with no input and simplified collision.

use glam::DVec3;

use super::{MIN_TICK, Motion};
use crate::math::EngineVector;
use crate::mode::Mode;

impl Motion<'_> {
    pub(crate) fn extrapolate(&mut self, seconds: f32) {
        if !(seconds.is_finite() && seconds >= MIN_TICK) || self.state.mode == Mode::None {
            return;
        }
        self.is_proxy = true;
        self.follow_base();
        self.state.root_motion.clean_up(&mut self.state.velocity, self.world.frame());
        // The replicated velocity holds what additive sources gave already.
        self.prepare_root_motion(seconds);

        let travel = self.state.velocity.times(seconds);
        if self.is_walking() && self.is_on_walkable_floor() && travel.z <= 0.0 {
            self.move_along_floor(travel.flat(), seconds);
        } else if let Some(hit) = self.move_by(travel) {
            self.slide(travel, 1.0 - hit.fraction, &hit);
        }

        if self.is_walking() {
            self.state.floor = self.find_floor(None);
            self.adjust_height();
            self.adopt_base();
            if !self.is_on_walkable_floor() {
                self.set_mode(Mode::Falling);
            }
        } else if self.state.mode == Mode::Falling && self.state.velocity.z <= 0.0 {
            self.land_if_on_floor();
        }
        if self.state.mode == Mode::Falling {
            let gravity = DVec3::Z * f64::from(self.settings.gravity() * seconds);
            let velocity = self.state.velocity - gravity;
            self.state.velocity =
                velocity.with_z(velocity.z.max((-self.terminal_velocity()).into()));
        }
    }
}
