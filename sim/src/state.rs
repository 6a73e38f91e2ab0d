//! Everything that a character carries from one move to the next.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::abilities::{AbilityMemory, MAX_ABILITIES};
use crate::mode::Mode;
use crate::movement::{Floor, Jump};

/// A character between moves: plain data that can be copied, stored and resumed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct State {
    /// The capsule's centre, in cm.
    pub location: DVec3,
    /// In cm/s. On the ground it is horizontal, even on ramps.
    pub velocity: DVec3,
    /// Which physics moves it.
    pub mode: Mode,
    /// The way it faces, in degrees from +X towards +Y.
    pub yaw: f32,
    /// Whether its capsule is the crouched one. This can differ from the player's wish.
    pub crouched: bool,
    pub(crate) floor: Option<Floor>,
    pub(crate) jump: Jump,
    pub(crate) launch: Option<DVec3>,
    pub(crate) memory: [AbilityMemory; MAX_ABILITIES],
}

impl State {
    pub(crate) fn airborne_at(location: DVec3) -> Self {
        Self {
            location,
            velocity: DVec3::ZERO,
            mode: Mode::Falling,
            yaw: 0.0,
            crouched: false,
            floor: None,
            jump: Jump::default(),
            launch: None,
            memory: Default::default(),
        }
    }

    /// What it stands on, while it is walking.
    pub fn floor(&self) -> Option<&Floor> {
        self.floor.as_ref()
    }

    /// Jumps spent since it last stood on a floor. Walking off a ledge spends one.
    pub fn jumps_spent(&self) -> u8 {
        self.jump.count.max(u8::from(self.mode == Mode::Falling))
    }

    /// Makes the next move replace its velocity with this one, in cm/s, and start falling.
    pub fn launch(&mut self, velocity: DVec3) {
        self.launch = Some(velocity);
    }
}
