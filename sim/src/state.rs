//! Everything that a character carries from one move to the next.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::abilities::{AbilityMemory, MAX_ABILITIES};
use crate::level::BodyId;
use crate::mode::Mode;
use crate::movement::{Base, Floor, Jump, Pending};
use crate::root_motion::RootMotion;
use crate::rotator::Rotator;

/// A character between moves: plain data that can be cloned, stored and resumed.
///
/// Cloning allocates only while a root motion source is active.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct State {
    /// The capsule's centre, in cm.
    pub location: DVec3,
    /// In cm/s. On the ground it is horizontal, even on ramps, and leaves out a base's motion.
    pub velocity: DVec3,
    /// Which physics moves it.
    pub mode: Mode,
    /// The way it faces. Under custom gravity, in the world turned the shortest way to make that
    /// gravity point down.
    pub rotation: Rotator,
    /// Whether its capsule is the crouched one. This can differ from the player's wish.
    pub crouched: bool,
    pub(crate) floor: Option<Floor>,
    pub(crate) jump: Jump,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) lands_on_navigation: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) in_water: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) base: Option<Base>,
    /// A unit vector, unless it is straight down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) gravity: Option<DVec3>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) pending: Pending,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) root_motion: RootMotion,
    /// A bit for each switch that is on, from the lowest priority up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub switches: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) grants: Option<Arc<BTreeSet<String>>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) memory: [AbilityMemory; MAX_ABILITIES],
}

/// Keeps what is unused out of stored states.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl State {
    pub(crate) fn airborne_at(location: DVec3) -> Self {
        Self {
            location,
            velocity: DVec3::ZERO,
            mode: Mode::Falling,
            rotation: Rotator::default(),
            crouched: false,
            floor: None,
            jump: Jump::default(),
            lands_on_navigation: false,
            in_water: false,
            base: None,
            gravity: None,
            pending: Pending::default(),
            root_motion: RootMotion::default(),
            switches: 0,
            grants: None,
            memory: Default::default(),
        }
    }

    /// What it stands on, while it is walking.
    pub fn floor(&self) -> Option<&Floor> {
        self.floor.as_ref()
    }

    /// The body that carries it.
    pub fn base(&self) -> Option<BodyId> {
        self.base.map(|base| base.id)
    }

    /// Jumps spent since it last stood on a floor. Walking off a ledge spends one.
    pub fn jumps_spent(&self) -> u8 {
        self.jump.count.max(u8::from(self.mode == Mode::Falling))
    }

    /// The direction of its gravity, unless that is straight down.
    pub fn custom_gravity(&self) -> Option<DVec3> {
        self.gravity
    }

    /// Whether a source or an animation moves it.
    pub fn has_root_motion(&self) -> bool {
        !self.root_motion.sources.is_empty() || self.pending.animation.is_some()
    }

    /// About the most speed that its root motion sources give with nothing in the way, in cm/s.
    pub fn root_motion_speed(&self) -> f64 {
        self.root_motion.top_speed(self.location)
    }

    /// Whether the server has given it this grant. No grant at all is always given.
    pub fn is_granted(&self, grant: Option<&str>) -> bool {
        grant.is_none_or(|name| self.grants.as_ref().is_some_and(|grants| grants.contains(name)))
    }

    /// The mode that a landing selects.
    pub fn ground_mode(&self) -> Mode {
        if self.lands_on_navigation { Mode::NavWalking } else { Mode::Walking }
    }

    /// The byte that a client sends for its mode and ground mode.
    pub fn packed_mode(&self) -> u8 {
        self.mode.packed_with(self.ground_mode())
    }

    /// Takes the vectors that physics works with to another frame.
    pub(crate) fn turn(&mut self, turn: impl Fn(DVec3) -> DVec3) {
        let floor = (self.floor.iter_mut())
            .flat_map(|it| [&mut it.impact_point, &mut it.impact_normal, &mut it.normal]);
        let memories = self.memory.iter_mut().map(|memory| &mut memory.vector);
        let own = [&mut self.location, &mut self.velocity].into_iter();
        for vector in own.chain(floor).chain(memories).chain(self.root_motion.velocities()) {
            *vector = turn(*vector);
        }
    }
}
