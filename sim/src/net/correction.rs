//! What a server tells its clients about a pawn.

use glam::DVec3;

use super::client_move::relative;
use crate::character::Character;
use crate::collision::Surroundings;
use crate::level::BodyId;
use crate::mode::Mode;
use crate::root_motion::RootMotion;
use crate::rotator::Rotator;
use crate::state::State;

/// The server's answer to the move with this timestamp, and to all before it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// On the client's clock, in seconds.
    pub timestamp: f32,
    /// `None` acknowledges the move.
    pub correction: Option<Correction>,
}

/// The part of a state that the engine replicates. Abilities' memories and the jump are no part of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Correction {
    /// In the frame of `base` if there is one.
    pub(super) location: DVec3,
    velocity: DVec3,
    base: Option<BodyId>,
    mode: Mode,
    lands_on_navigation: bool,
    gravity: Option<DVec3>,
    pub(super) root_motion: RootMotion,
    /// These two go only to other players.
    pub(super) rotation: Rotator,
    pub(super) crouched: bool,
}

impl Correction {
    /// What a server would send of a pawn in `state`.
    pub fn of(world: &Surroundings, state: &State) -> Self {
        let (base, location) = relative(world, state);
        let State { velocity, mode, lands_on_navigation, gravity, rotation, crouched, .. } = *state;
        let root_motion = state.root_motion.clone();
        Self {
            location,
            velocity,
            base,
            mode,
            lands_on_navigation,
            gravity,
            root_motion,
            rotation,
            crouched,
        }
    }

    /// In cm: in the frame of [`Self::base`] if there is one, and otherwise in world space.
    pub fn location(&self) -> DVec3 {
        self.location
    }

    /// In cm/s, in world space.
    pub fn velocity(&self) -> DVec3 {
        self.velocity
    }

    /// The mode that it sets.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The body that it puts the pawn on.
    pub fn base(&self) -> Option<BodyId> {
        self.base
    }

    /// Makes a client's `state` agree with it. False, and no change, if its base is not in `world`.
    pub fn apply(
        &self,
        character: &Character,
        world: &mut Surroundings,
        state: &mut State,
    ) -> bool {
        let location = match self.base.map(|base| world.body(base)) {
            Some(Some(base)) => base.pose.to_world(self.location),
            Some(None) => return false,
            None => self.location,
        };
        (state.gravity, state.velocity) = (self.gravity, self.velocity);
        character.place(world, state, location, self.mode);
        character.in_motion(world, state, |mut motion| motion.set_base(self.base));
        state.lands_on_navigation = self.lands_on_navigation;
        (state.velocity, state.root_motion) = (self.velocity, self.root_motion.clone());
        true
    }
}
