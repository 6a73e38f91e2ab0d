//! The keys of `[movement]` that are fitted by replay.

use surefoot_sim::{MovementSettings, Settings};

/// One key, and the values that are tried for it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Key {
    pub(super) name: &'static str,
    field: fn(&mut MovementSettings) -> &mut f32,
    /// A usual value that is not 0. It has the sign of every value.
    usual: f64,
    /// The least and the greatest magnitude that are tried.
    pub(super) least: f64,
    pub(super) most: f64,
    /// A smaller change than this share of its scale is within the fit's own error.
    pub(super) least_change: f64,
    /// Earlier keys that can do the same as it, and are the likelier ones to have been changed.
    pub(super) stands_in_for: &'static [&'static str],
    /// Whether its value has been read off the moves, and so is not to be adjusted.
    pub(super) is_known: bool,
    pub(super) shown_by: &'static str,
}

macro_rules! key {
    ($name:ident, $usual:expr, $least_change:expr, $shown_by:literal) => {
        Key {
            name: stringify!($name),
            field: |movement| &mut movement.$name,
            usual: $usual,
            least: 0.0,
            most: 20.0 * f64::abs($usual),
            least_change: $least_change,
            stands_in_for: &[],
            is_known: false,
            shown_by: $shown_by,
        }
    };
}

/// For a key that shows throughout a window, and for one that shows only in how a path bends.
const SHARP: f64 = 0.001;
const SOFT: f64 = 0.0075;

pub(super) const SPEED: Key = key!(max_walk_speed, 600.0, SHARP, "running at top speed");
pub(super) const CROUCHED_SPEED: Key =
    key!(max_walk_speed_crouched, 300.0, SHARP, "walking crouched");
pub(super) const ACCELERATION: Key =
    key!(max_acceleration, 2048.0, SHARP, "starting at full input");
pub(super) const FRICTION: Key = key!(ground_friction, 8.0, SOFT, "turning or stopping");
pub(super) const BRAKING: Key = key!(braking_deceleration_walking, 2048.0, SOFT, "stopping");
pub(super) const BRAKING_FACTOR: Key = Key {
    stands_in_for: &[FRICTION.name, BRAKING.name],
    ..key!(braking_friction_factor, 2.0, SOFT, "both turning and stopping")
};
pub(super) const BRAKING_FRICTION: Key = key!(braking_friction, 4.0, SOFT, "stopping");

pub(super) const GRAVITY: Key = key!(gravity_z, -980.0, SHARP, "jumping or falling");
pub(super) const JUMP: Key = key!(jump_z_velocity, 420.0, SHARP, "jumping");
pub(super) const TERMINAL_VELOCITY: Key = key!(terminal_velocity, 4000.0, SHARP, "a long fall");
pub(super) const JUMP_HOLD: Key = key!(jump_max_hold_time, 0.2, SOFT, "holding the jump button");

pub(super) const AIR_CONTROL: Key = key!(air_control, 0.2, SOFT, "steering in the air");
pub(super) const AIR_BRAKING: Key =
    key!(braking_deceleration_falling, 500.0, SOFT, "letting go in the air");
pub(super) const AIR_FRICTION: Key = Key {
    stands_in_for: &[AIR_CONTROL.name],
    ..key!(falling_lateral_friction, 1.0, SOFT, "steering in the air")
};

impl Key {
    /// Its value as the profile has it.
    pub(super) fn signed(&self, settings: &Settings) -> f32 {
        *(self.field)(&mut settings.movement.clone())
    }

    /// Its magnitude.
    pub(super) fn get(&self, settings: &Settings) -> f64 {
        self.signed(settings).abs().into()
    }

    /// The same settings with this magnitude for it.
    pub(super) fn with(&self, settings: &Settings, magnitude: f64) -> Settings {
        let mut settings = settings.clone();
        *(self.field)(&mut settings.movement) = magnitude.max(0.0).copysign(self.usual) as f32;
        settings
    }

    /// What a change in it is measured against: its magnitude, unless that is near 0.
    pub(super) fn scale(&self, settings: &Settings) -> f64 {
        self.get(settings).max(self.usual.abs() / 4.0)
    }

    /// The rest of `keys`.
    pub(super) fn others(&self, keys: &[Self]) -> Vec<Self> {
        keys.iter().filter(|other| other.name != self.name).copied().collect()
    }

    /// Magnitudes across its whole range.
    pub(super) fn grid(&self) -> impl Iterator<Item = f64> {
        let factors = [0.0, 0.125, 0.25, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 5.0, 10.0];
        factors.into_iter().map(|factor| (factor * self.usual.abs()).min(self.most).max(self.least))
    }
}
