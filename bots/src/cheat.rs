//! The cheats: what each changes in a client, and what the player does with it.

use std::fmt;

use surefoot_sim::{Ability, Character, DVec3, Input, Mode, Motion, SettingsError, heading};

/// A way to cheat, named after the rule that it breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cheat {
    /// Runs at one and a half times the top speed.
    Speed,
    /// Jumps from one place to another in a single move.
    Teleport,
    /// Turns gravity down to a twentieth.
    Flight,
    /// Walks onto ledges well over twice the step height.
    StepUp,
    /// Wall-runs through open air on a made-up normal.
    WallRun,
    /// Runs its clock at one and a half times real time.
    Clock,
}

const SPEED_FACTOR: f32 = 1.5;
const CLOCK_FACTOR: f64 = 1.5;
const GRAVITY_FACTOR: f32 = 0.05;
const STEP_FACTOR: f32 = 2.5;

/// When the cheating player jumps, in seconds from the start of the act.
const JUMP_AT: f32 = 0.3;
/// When they take to the imaginary wall, near the top of that jump.
const WALL_RUN_AT: f32 = 0.65;

impl Cheat {
    /// Every cheat.
    pub const ALL: &[Self] =
        &[Self::Speed, Self::Teleport, Self::Flight, Self::StepUp, Self::WallRun, Self::Clock];

    /// The name of the rule that it breaks.
    pub fn label(self) -> &'static str {
        match self {
            Self::Speed => "speed",
            Self::Teleport => "teleport",
            Self::Flight => "flight",
            Self::StepUp => "step_up",
            Self::WallRun => "wall_run",
            Self::Clock => "clock",
        }
    }

    /// How long the act lasts, in seconds of the client's clock.
    pub(crate) fn seconds(self) -> f32 {
        match self {
            Self::Teleport | Self::StepUp => 1.0,
            Self::Speed | Self::Flight | Self::WallRun => 1.5,
            Self::Clock => 12.0,
        }
    }

    /// Client seconds per real second during the act.
    pub(crate) fn clock_rate(self) -> f64 {
        if self == Self::Clock { CLOCK_FACTOR } else { 1.0 }
    }

    /// The character that the tampered client simulates in place of `honest`.
    pub(crate) fn tamper_with(self, honest: &Character) -> Result<Character, SettingsError> {
        let mut settings = honest.settings().clone();
        match self {
            Self::Speed => settings.movement.max_walk_speed *= SPEED_FACTOR,
            Self::Flight => settings.movement.gravity_scale *= GRAVITY_FACTOR,
            Self::StepUp => settings.movement.max_step_height *= STEP_FACTOR,
            Self::WallRun => {
                if let Some(run) = settings.abilities.wall_run.take() {
                    let (flag, mode, speed) = (run.flag, run.custom_mode, run.speed.into());
                    return Character::new(settings)?.with_ability(ForgedWallRun {
                        flag,
                        mode,
                        speed,
                    });
                }
            }
            Self::Teleport | Self::Clock => {}
        }
        Character::new(settings)
    }

    /// The input for the frame that covers `time`, in seconds from the start of the act.
    pub(crate) fn input(self, honest: &Character, yaw: f32, time: std::ops::Range<f32>) -> Input {
        let settings = honest.settings();
        let mut flags = 0;
        if matches!(self, Self::Flight | Self::WallRun) && time.contains(&JUMP_AT) {
            flags |= Input::JUMP;
        }
        if self == Self::WallRun && time.start >= WALL_RUN_AT {
            flags |= settings.abilities.wall_run.as_ref().map_or(0, |run| run.flag);
        }
        let push = match self {
            Self::Teleport | Self::Flight => DVec3::ZERO,
            _ => heading(yaw) * f64::from(settings.movement.max_acceleration),
        };
        let mut input = Input::new(push, flags).facing(yaw);
        (input.pitch, input.roll) = (Some(0.0), Some(0.0));
        input
    }
}

impl fmt::Display for Cheat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.label())
    }
}

/// A wall run that never looks for a wall.
#[derive(Debug)]
struct ForgedWallRun {
    flag: u8,
    mode: u8,
    /// In cm/s.
    speed: f64,
}

impl Ability for ForgedWallRun {
    fn name(&self) -> &str {
        "wall_run"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(self.mode)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _seconds: f32) {
        if motion.state().mode == Mode::Falling && motion.input().has(self.flag) {
            motion.set_mode(Mode::Custom(self.mode));
        }
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        if !motion.input().has(self.flag) {
            motion.set_mode(Mode::Falling);
            return seconds;
        }
        let forward = heading(motion.state().rotation.yaw);
        motion.memory().vector = forward.cross(DVec3::Z);
        motion.set_velocity(forward * self.speed);
        motion.move_by(forward * self.speed * f64::from(seconds));
        0.0
    }
}
