//! The trait behind every custom move.

use std::fmt::Debug;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::input::{CustomData, Input};
use crate::mode::Mode;
use crate::movement::{Motion, Traction};
use crate::settings::Envelope;
use crate::state::is_default;

/// A custom move. Every hook does nothing unless it is overridden.
///
/// An ability is shared between players and holds only settings. Whatever changes goes into
/// [`Motion::memory`], so that it is copied, stored and replayed with the rest of the state.
pub trait Ability: Debug + Send + Sync {
    /// Its name in snake case, such as `wall_run`.
    fn name(&self) -> &str;

    /// The custom movement mode whose physics this ability supplies.
    fn custom_mode(&self) -> Option<u8> {
        None
    }

    /// The limits of its mode, which a game's version of it keeps to. Without them, a claim that
    /// differs from the replay while it is in use cannot be verified.
    fn envelope(&self) -> Option<Envelope> {
        None
    }

    /// Whether a move asks for it, so that the client may be using it where the replay is not.
    fn is_wished_for(&self, _input: &Input, _custom: &[CustomData<'_>]) -> bool {
        false
    }

    /// Runs in every move of `_seconds`, after jumping and crouching: the place to start.
    fn before_physics(&self, _motion: &mut Motion<'_>, _seconds: f32) {}

    /// Moves the character for `_seconds` in this ability's mode.
    ///
    /// After changing the mode, it returns the time that is left for the new one.
    fn physics(&self, _motion: &mut Motion<'_>, _seconds: f32) -> f32 {
        0.0
    }

    /// Changes the top speed, friction and braking of `_mode`, its own or any other.
    fn adjust_traction(&self, _mode: Mode, _memory: &AbilityMemory, _traction: &mut Traction) {}

    /// Whether it keeps the character crouched, whatever the crouch flag says.
    fn crouches(&self, _memory: &AbilityMemory) -> bool {
        false
    }

    /// Whether it keeps a falling character from landing, so that it skims the ground instead.
    fn keeps_airborne(&self, _memory: &AbilityMemory) -> bool {
        false
    }

    /// Whether entering its mode gives back the jumps that were spent, as any mode does in the engine.
    fn restores_jumps(&self) -> bool {
        true
    }

    /// Whether `orient_rotation_to_movement` applies in this ability's mode.
    fn orients_to_movement(&self) -> bool {
        true
    }

    /// Decides on a jump out of this ability's mode. If true, the usual jump follows.
    fn jump(&self, _motion: &mut Motion<'_>) -> bool {
        false
    }

    /// Runs after every new jump, which left the mode `_from`.
    fn jumped(&self, _motion: &mut Motion<'_>, _from: Mode) {}

    /// Runs after every change of mode, whoever made it. It must not change the mode again.
    fn mode_changed(&self, _motion: &mut Motion<'_>, _previous: Mode) {}
}

/// What one ability keeps between moves. It starts as zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AbilityMemory {
    /// Whether it is in use, for an ability with no mode of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub active: bool,
    /// Whether the player must let go before it can start again.
    #[serde(skip_serializing_if = "is_default")]
    pub held: bool,
    /// How long it has been in use, in seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub elapsed: f32,
    /// How long until it has recovered, in seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub cooldown: f32,
    /// A direction or a place, such as a wall's normal, in the frame that [`Motion`] uses.
    #[serde(skip_serializing_if = "is_default")]
    pub vector: DVec3,
}

impl AbilityMemory {
    /// Runs the cooldown down by `seconds`.
    pub fn cool(&mut self, seconds: f32) {
        self.cooldown = (self.cooldown - seconds).max(0.0);
    }

    /// Whether `wanted` is a new wish. Set [`held`](Self::held) on acting on it.
    pub fn is_pressed(&mut self, wanted: bool) -> bool {
        self.held &= wanted;
        wanted && !self.held
    }
}
