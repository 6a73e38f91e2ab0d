//! Running along a wall: starting, stopping and pushing off, which both laws share.
//!
//! The memory holds the wall's normal, which outlasts the run to tell one wall from the next.

mod accelerated;
mod fixed_speed;
mod settings;

pub use self::settings::{WallRunLaw, WallRunSettings};
use super::{Ability, AbilityMemory, BuiltIn, FIRST_FREE_FLAG};
use crate::input::{CustomData, Input};
use crate::math::{EngineVector, degrees_between};
use crate::mode::Mode;
use crate::movement::{Motion, Traction};
use crate::settings::{Envelope, MovementSettings, SettingsError};

impl WallRunSettings {
    fn mode(&self) -> Mode {
        Mode::Custom(self.custom_mode)
    }
}

fn push_off(motion: &mut Motion<'_>, speed: f32) {
    let away = motion.memory().vector.flat().direction();
    motion.set_velocity(motion.state().velocity.on_plane(away) + away.times(speed));
}

impl BuiltIn for WallRunSettings {
    fn fit(&self, movement: &mut MovementSettings) -> Result<(), SettingsError> {
        Self::TABLE.flag(self.flag, FIRST_FREE_FLAG)?;
        Self::TABLE.within("reach", self.reach, movement.capsule_radius..=2e4)
    }

    fn data_name(&self) -> Option<&str> {
        Some(&self.normal_data)
    }
}

impl Ability for WallRunSettings {
    fn name(&self) -> &str {
        "wall_run"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(self.custom_mode)
    }

    fn envelope(&self) -> Option<Envelope> {
        Some(Envelope {
            custom_mode: self.custom_mode,
            grant: self.grant.clone(),
            surface_distance: self.reach,
            min_slope: 90.0 - self.max_wall_tilt,
            max_slope: 90.0 + self.max_wall_tilt,
            normal_data: Some(self.normal_data.clone()),
            max_speed: (self.speed * self.speed + self.press_speed * self.press_speed).sqrt(),
            // A game's version may keep the momentum of a jump under either law.
            keeps_momentum: true,
            gravity_scale: if self.law == WallRunLaw::Accelerated {
                self.gravity_scale
            } else {
                1.0
            },
            max_duration: self.max_duration,
            exit_boost: self.jump_push.max(self.timeout_push),
            ..Envelope::default()
        })
    }

    fn is_wished_for(&self, input: &Input, _: &[CustomData<'_>]) -> bool {
        input.has(self.flag)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        if motion.state().mode != Mode::Falling {
            return;
        }
        let last = *motion.memory();
        motion.memory().cool(seconds);
        if !motion.is_asked_for(self.flag, &self.grant) {
            return;
        }
        let wall = match self.law {
            WallRunLaw::FixedSpeed => fixed_speed::find_wall(self, motion),
            WallRunLaw::Accelerated => accelerated::find_wall(self, motion, seconds),
        };
        if let Some(normal) = wall
            && (last.cooldown == 0.0
                || degrees_between(normal, last.vector) >= self.restart_angle.into())
        {
            motion.set_mode(self.mode());
            motion.memory().vector = normal;
        }
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        let allowed = seconds.min(self.max_duration - motion.memory().elapsed).max(0.0);
        let ran = match self.law {
            _ if !motion.is_asked_for(self.flag, &self.grant) => None,
            WallRunLaw::FixedSpeed => fixed_speed::run(self, motion, allowed),
            WallRunLaw::Accelerated => accelerated::run(self, motion, allowed),
        };
        let Some(ran) = ran else {
            motion.set_mode(Mode::Falling);
            return seconds;
        };
        motion.memory().elapsed += ran;
        if ran < seconds && motion.state().mode == self.mode() {
            push_off(motion, self.timeout_push);
            motion.set_mode(Mode::Falling);
        }
        seconds - ran
    }

    fn adjust_traction(&self, mode: Mode, _: &AbilityMemory, traction: &mut Traction) {
        if mode == self.mode() {
            (traction.top_speed, traction.friction) = (self.speed, self.friction);
            traction.braking_drag = self.friction;
            traction.braking_deceleration = self.braking_deceleration;
        }
    }

    fn jump(&self, motion: &mut Motion<'_>) -> bool {
        push_off(motion, self.jump_push);
        true
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, previous: Mode) {
        let mode = motion.state().mode;
        if mode == self.mode() {
            // A correction can put the character here, with no word of which wall it is on.
            let normal = fixed_speed::find_wall(self, motion).unwrap_or_default();
            let memory = motion.memory();
            (memory.elapsed, memory.vector) = (0.0, normal);
        } else if mode.is_ground() {
            motion.memory().cooldown = 0.0;
        } else if previous == self.mode() {
            motion.memory().cooldown = self.restart_delay;
        }
    }
}
