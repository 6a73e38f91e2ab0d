//! NavWalking: the walking velocity, at the height of the navigation mesh, through everything else.

use super::Motion;
use crate::math::EngineVector;
use crate::mode::Mode;

/// How far above and below the feet the mesh is looked for, in half-heights.
const SEARCH: f32 = 2.0;

impl Motion<'_> {
    /// Moves for all of `seconds`, or hands them to Walking where there is no mesh.
    pub(super) fn nav_walk(&mut self, seconds: f32) -> f32 {
        self.begin_whole_step();
        let before = self.levelled(self.state.velocity);
        self.state.velocity = before;
        if !self.is_driven() {
            self.accelerate(seconds);
        }
        self.apply_root_motion(seconds);
        if self.state.mode != Mode::NavWalking {
            return seconds;
        }

        self.state.velocity = self.constrained(self.state.velocity.flat());
        let feet = self.feet() + self.state.velocity.times(seconds);
        let half_height = self.capsule().half_height;
        // The mesh is built for gravity along Z.
        let height = (self.world.level().navigation.height_at(feet, (SEARCH * half_height).into()))
            .filter(|_| !self.world.frame().is_turned());
        let Some(height) = height else {
            self.state.velocity = before;
            self.set_mode(Mode::Walking);
            return seconds;
        };
        self.state.location = feet.with_z(height + f64::from(half_height));
        self.follow_water();
        0.0
    }
}
