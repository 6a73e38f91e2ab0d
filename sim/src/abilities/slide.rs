//! Sliding along the ground into a crouch. It stays in Walking.

use glam::DVec3;

use super::{Ability, AbilityMemory, BuiltIn};
use crate::input::Input;
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::movement::{Motion, Traction};
use crate::settings::{MovementSettings, SettingsError, settings_table};

settings_table! {
    /// A game's slide. It needs `can_crouch`.
    "abilities.slide" => SlideSettings {
        /// The bit of the compressed flags that asks for it and keeps it going: by default, crouch.
        flag: u8 = Input::CROUCH;
        /// A grant that it needs.
        grant: Option<String> = None;
        /// Least speed to start, in cm/s.
        entry_speed: f32 = 700.0, in 1.0..=1e5;
        /// Speed that starting adds, in cm/s.
        boost: f32 = 200.0, in 0.0..=1e5;
        /// Speed at which it ends, in cm/s.
        exit_speed: f32 = 300.0, in 0.0..=1e5;
        /// Drag meanwhile, in 1/s.
        friction: f32 = 0.5, in 0.0..=1e4;
        /// Constant deceleration meanwhile, in cm/s².
        braking_deceleration: f32 = 200.0, in 0.0..=1e6;
        /// Share of gravity that acts along a slope.
        slope_gain: f32 = 1.0, in 0.0..=100.0;
        /// Speed that jumping out of it adds, in cm/s.
        jump_boost: f32 = 100.0, in 0.0..=1e5;
        /// Wait from its end to the next start, in seconds.
        cooldown: f32 = 1.0, in 0.0..=1e6;
    }
}

impl SlideSettings {
    fn end(&self, motion: &mut Motion<'_>) {
        let memory = motion.memory();
        if std::mem::take(&mut memory.active) {
            memory.cooldown = self.cooldown;
        }
    }
}

impl BuiltIn for SlideSettings {
    fn fit(&self, movement: &mut MovementSettings) -> Result<(), SettingsError> {
        if !movement.can_crouch {
            let requirement = "true, since the slide crouches".to_owned();
            return Err(MovementSettings::TABLE.error("can_crouch", 0.0, requirement));
        }
        Self::TABLE.flag(self.flag, Input::CROUCH)?;
        Self::TABLE.within("exit_speed", self.exit_speed, 0.0..=self.entry_speed)
    }
}

impl Ability for SlideSettings {
    fn name(&self) -> &str {
        "slide"
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        let wanted = motion.is_asked_for(self.flag, &self.grant);
        let mut velocity = motion.state().velocity.flat();
        let (speed, forward) = (velocity.length(), velocity.direction());
        let may_start = motion.state().mode == Mode::Walking && speed >= self.entry_speed.into();
        let memory = motion.memory();
        let starts = memory.is_pressed(wanted) && may_start && memory.cooldown == 0.0;
        memory.cool(seconds);
        if starts {
            (memory.active, memory.held) = (true, true);
            velocity += forward.times(self.boost);
        } else if !memory.active {
            return;
        } else if motion.input().has(Input::JUMP) {
            let rise = motion.settings().jump_z_velocity;
            motion.launch((velocity + forward.times(self.jump_boost)).with_z(rise.into()));
            return self.end(motion);
        } else if !wanted || speed <= self.exit_speed.into() {
            return self.end(motion);
        }
        // The horizontal part of gravity along the slope is g·sin·cos.
        let normal = motion.state().floor().map_or(DVec3::Z, |floor| floor.impact_normal);
        let gain = motion.settings().gravity() * self.slope_gain * seconds;
        motion.set_velocity(velocity + (normal.flat() * normal.z).times(gain));
    }

    fn adjust_traction(&self, _: Mode, memory: &AbilityMemory, traction: &mut Traction) {
        if memory.active {
            (traction.friction, traction.braking_drag) = (self.friction, self.friction);
            traction.braking_deceleration = self.braking_deceleration;
            // Below the exit speed, so that input steers a slide and never keeps it going.
            (traction.top_speed, traction.least_top_speed) = (self.exit_speed / 2.0, 0.0);
        }
    }

    fn crouches(&self, memory: &AbilityMemory) -> bool {
        memory.active
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, _: Mode) {
        self.end(motion);
    }
}
