//! Running along a wall.

mod settings;

use glam::DVec3;

pub use self::settings::{WallRunLaw, WallRunSettings};
use super::Ability;
use crate::collision::{Capsule, Contact};
use crate::math::{EngineVector, degrees_between, heading};
use crate::mode::Mode;
use crate::movement::Motion;

/// A character that faces less along a wall than this has no way to run: about 6° off square.
const LEAST_ALONG: f64 = 0.1;

/// Sweeps in one move: up to the wall, along it, and round one bend.
const SWEEPS: usize = 3;

/// The `fixed_speed` law: level, along the wall, at a set speed.
///
/// Its memory holds the wall's normal, which outlasts the run to tell one wall from the next.
#[derive(Debug)]
pub(super) struct FixedSpeed(pub(super) WallRunSettings);

impl FixedSpeed {
    fn mode(&self) -> Mode {
        Mode::Custom(self.0.custom_mode)
    }

    /// The normal of the nearest wall that a run could follow.
    fn nearest_wall(&self, motion: &mut Motion<'_>) -> Option<DVec3> {
        let centre = Capsule { radius: 0.0, half_height: 0.0, ..motion.capsule() };
        let facing = heading(motion.state().yaw);
        let mut nearest: Option<Contact> = None;
        motion.world().visit_contacts(centre, self.0.reach.into(), |contact| {
            if nearest.is_none_or(|nearest| contact.gap < nearest.gap)
                && self.0.is_wall(contact.face_normal)
                && direction_along(contact.face_normal, facing).is_some()
            {
                nearest = Some(contact);
            }
        });
        self.trace_towards(motion, nearest?.face_normal)
    }

    /// The normal of the wall that a level trace against `normal` finds.
    fn trace_towards(&self, motion: &mut Motion<'_>, normal: DVec3) -> Option<DVec3> {
        let centre = motion.state().location;
        let hit =
            motion.world().cast_ray(centre, normal.flat().direction().times(-self.0.reach))?;
        self.0.is_wall(hit.impact_normal).then_some(hit.impact_normal)
    }

    fn push_off(motion: &mut Motion<'_>, speed: f32) {
        let away = motion.memory().vector.flat().direction();
        motion.set_velocity(motion.state().velocity.on_plane(away) + away.times(speed));
    }

    /// Runs along the wall with this normal for `seconds`. `None` if there is no way to run.
    fn run(&self, motion: &mut Motion<'_>, normal: DVec3, seconds: f32) -> Option<()> {
        let along = direction_along(normal, heading(motion.state().yaw))?;
        let velocity =
            along.times(self.0.speed) - normal.flat().direction().times(self.0.press_speed);
        motion.set_velocity(velocity);
        motion.memory().vector = normal;
        let mut travel = velocity.times(seconds);
        for _ in 0..SWEEPS {
            let Some(hit) = motion.move_by(travel) else { break };
            if self.0.is_wall(hit.impact_normal) {
                motion.memory().vector = hit.impact_normal;
            }
            // Every surface counts as upright, so that no slope or crease can lift the run.
            travel = travel.on_plane(hit.normal.flat().direction()).times(1.0 - hit.fraction);
        }
        Some(())
    }
}

impl Ability for FixedSpeed {
    fn custom_mode(&self) -> Option<u8> {
        Some(self.0.custom_mode)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        if motion.state().mode != Mode::Falling {
            return;
        }
        let last = *motion.memory();
        motion.memory().cooldown = (last.cooldown - seconds).max(0.0);
        if motion.input().has(self.0.flag)
            && let Some(normal) = self.nearest_wall(motion)
            && (last.cooldown == 0.0
                || degrees_between(normal, last.vector) >= self.0.restart_angle.into())
        {
            motion.set_mode(self.mode());
        }
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        let memory = *motion.memory();
        let allowed = seconds.min(self.0.max_duration - memory.elapsed).max(0.0);
        let wanted = motion.input().has(self.0.flag);
        let wall = if wanted { self.trace_towards(motion, memory.vector) } else { None };
        if wall.and_then(|normal| self.run(motion, normal, allowed)).is_none() {
            motion.set_mode(Mode::Falling);
            return seconds;
        }
        motion.memory().elapsed += allowed;
        if allowed < seconds {
            Self::push_off(motion, self.0.timeout_push);
            motion.set_mode(Mode::Falling);
        }
        seconds - allowed
    }

    fn jump(&self, motion: &mut Motion<'_>) -> bool {
        Self::push_off(motion, self.0.jump_push);
        true
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, previous: Mode) {
        let mode = motion.state().mode;
        if mode == self.mode() {
            let normal = self.nearest_wall(motion).unwrap_or_default();
            let memory = motion.memory();
            (memory.elapsed, memory.vector) = (0.0, normal);
        } else if mode == Mode::Walking {
            motion.memory().cooldown = 0.0;
        } else if previous == self.mode() {
            motion.memory().cooldown = self.0.restart_delay;
        }
    }
}

/// The level direction along a wall that is nearer to `facing`.
fn direction_along(normal: DVec3, facing: DVec3) -> Option<DVec3> {
    let along = normal.cross(DVec3::Z).direction();
    let agreement = along.dot(facing);
    (agreement.abs() >= LEAST_ALONG).then(|| along * agreement.signum())
}
