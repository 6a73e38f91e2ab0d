//! Movement that a game has written for itself, and that its profile says nothing of. Its clients
//! and its server both run it.

use rand::RngExt;
use surefoot_sim::{
    Ability, AbilityMemory, Character, DVec3, Input, Mode, Motion, SettingsError, Traction, heading,
};

use crate::Random;

/// The flags for a jump button that is still down, for taking a ladder, and for taking a zipline.
pub(crate) const JUMP_HELD: u8 = 0x08;
pub(crate) const LADDER: u8 = 0x20;
pub(crate) const ZIPLINE: u8 = 0x40;

/// For how long after running off a ledge a jump still works, in seconds.
pub(crate) const COYOTE_TIME: f32 = 0.15;

const NAME: &str = "own_movement";
const ZIPLINE_MODE: u8 = 7;
/// In cm/s.
const ZIPLINE_SPEED: f64 = 1100.0;
const LADDER_SPEED: f64 = 220.0;
/// The longest ride, in seconds.
const ZIPLINE_TIME: f32 = 1.5;
/// From the capsule's axis, in cm.
const LADDER_REACH: f64 = 60.0;
/// Quake's air acceleration in cm/s², and the speed along the input at which it stops, in cm/s.
const STRAFE_ACCELERATION: f64 = 4000.0;
const STRAFE_SPEED: f64 = 80.0;

pub(crate) fn is_part_of(character: &Character) -> bool {
    character.abilities().iter().any(|ability| ability.name() == NAME)
}

/// One game's changes to walking, jumping and falling.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OwnMovement {
    /// Factors on the top speed: forwards, sideways and backwards.
    pub(crate) speeds: [f32; 3],
    /// The share of friction that is lost at top speed.
    friction_fade: f32,
    /// Gravity that is added on the way down, as a share of the usual.
    extra_fall: f32,
    /// The share of a jump's speed that is left when the button comes up.
    jump_cut: f64,
    has_coyote_time: bool,
    strafes_in_air: bool,
    keeps_ramp_speed: bool,
}

impl OwnMovement {
    /// Every game has speeds by direction, and about half of the rest.
    pub(crate) fn random(random: &mut Random) -> Self {
        let speeds = [0.9..1.3, 0.7..0.9, 0.45..0.6].map(|range| random.random_range(range));
        let mut some =
            |most: f32| if random.random() { random.random_range(0.3..1.0) * most } else { 0.0 };
        Self {
            speeds,
            friction_fade: some(0.7),
            extra_fall: some(1.2),
            jump_cut: (1.0 - some(0.7)).into(),
            has_coyote_time: random.random(),
            strafes_in_air: random.random(),
            keeps_ramp_speed: random.random(),
        }
    }

    pub(crate) fn added_to(self, character: Character) -> Result<Character, SettingsError> {
        character.with_ability(self)?.with_ability(Ladder)?.with_ability(Zipline)
    }

    /// Notes the factors on top speed and friction, and the upward speed that the floor gives.
    fn walk(&self, motion: &mut Motion<'_>) {
        let (state, [forwards, sideways, backwards]) = (motion.state(), self.speeds);
        let way = motion.input().acceleration.normalize_or_zero();
        let ahead = way.dot(heading(state.rotation.yaw)) as f32;
        let speed =
            sideways + (if ahead > 0.0 { forwards } else { backwards } - sideways) * ahead.abs();
        let pace = (state.velocity.length() as f32 / motion.settings().max_walk_speed).min(1.0);
        let normal = state.floor().map_or(DVec3::Z, |floor| floor.impact_normal);
        let rise = -normal.dot(state.velocity) / normal.z.max(0.7);
        let memory = motion.memory();
        memory.vector = DVec3::new(speed.into(), (1.0 - self.friction_fade * pace).into(), rise);
        (memory.cooldown, memory.held) = (COYOTE_TIME, false);
    }

    /// The memory's `cooldown` is the coyote time that is left, and `held` a jump yet to be cut.
    fn fall(&self, motion: &mut Motion<'_>, seconds: f32) {
        let (input, settings, mut velocity) =
            (*motion.input(), motion.settings(), motion.state().velocity);
        let memory = motion.memory();
        if input.has(Input::JUMP) && memory.cooldown > 0.0 {
            if self.has_coyote_time {
                velocity.z = velocity.z.max(settings.jump_z_velocity.into());
            }
            (memory.cooldown, memory.held) = (0.0, true);
        } else if !input.has(JUMP_HELD) && std::mem::take(&mut memory.held) && velocity.z > 0.0 {
            velocity.z *= self.jump_cut;
        }
        memory.cool(seconds);
        if velocity.z < 0.0 {
            velocity.z -= f64::from(self.extra_fall * settings.gravity() * seconds);
        }
        if self.strafes_in_air {
            let way = input.acceleration.normalize_or_zero();
            let most = STRAFE_ACCELERATION * f64::from(seconds);
            velocity += way * (STRAFE_SPEED - velocity.dot(way)).clamp(0.0, most);
        }
        motion.set_velocity(velocity);
    }
}

impl Ability for OwnMovement {
    fn name(&self) -> &str {
        NAME
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        match motion.state().mode {
            Mode::Falling => self.fall(motion, seconds),
            mode if mode.is_ground() => self.walk(motion),
            _ => {}
        }
    }

    fn adjust_traction(&self, mode: Mode, memory: &AbilityMemory, traction: &mut Traction) {
        if mode.is_ground() && memory.vector != DVec3::ZERO {
            traction.top_speed *= memory.vector.x as f32;
            traction.friction *= memory.vector.y as f32;
            traction.braking_drag *= memory.vector.y as f32;
        }
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, previous: Mode) {
        if self.keeps_ramp_speed && previous.is_ground() && motion.state().mode == Mode::Falling {
            let (velocity, rise) = (motion.state().velocity, motion.memory().vector.z);
            motion.set_velocity(velocity.with_z(velocity.z.max(rise)));
        }
    }
}

/// Any wall is a ladder, which is climbed in the engine's Flying mode.
#[derive(Debug)]
struct Ladder;

impl Ability for Ladder {
    fn name(&self) -> &str {
        "ladder"
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _: f32) {
        let (eye, ahead) = (motion.state().location, heading(motion.state().rotation.yaw));
        let holds = motion.input().has(LADDER)
            && motion
                .world()
                .cast_ray(eye, ahead * LADDER_REACH)
                .is_some_and(|hit| hit.impact_normal.z.abs() < 0.3);
        if holds {
            motion.set_mode(Mode::Flying);
            motion.set_velocity(DVec3::Z * LADDER_SPEED);
        } else if motion.state().mode == Mode::Flying {
            motion.set_mode(Mode::Falling);
        }
    }
}

/// A ride in a straight line, in a custom mode that the profile does not know.
#[derive(Debug)]
struct Zipline;

impl Ability for Zipline {
    fn name(&self) -> &str {
        "zipline"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(ZIPLINE_MODE)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _: f32) {
        let wanted = motion.input().has(ZIPLINE);
        if motion.memory().is_pressed(wanted) && motion.is_on_foot() {
            motion.memory().held = true;
            motion.set_mode(Mode::Custom(ZIPLINE_MODE));
            motion.set_velocity(heading(motion.state().rotation.yaw).with_z(0.2));
        }
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        motion.memory().elapsed += seconds;
        if !motion.input().has(ZIPLINE) || motion.memory().elapsed > ZIPLINE_TIME {
            motion.set_mode(Mode::Falling);
            return seconds;
        }
        motion.set_velocity(motion.state().velocity.normalize_or_zero() * ZIPLINE_SPEED);
        motion.glide(seconds);
        0.0
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, _: Mode) {
        motion.memory().elapsed = 0.0;
    }
}
