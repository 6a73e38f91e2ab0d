//! The `fixed_speed` law: level, along the wall, at a set speed.

use glam::DVec3;

use super::WallRunSettings;
use crate::math::{EngineVector, heading};
use crate::movement::Motion;

/// A character that faces less along a wall than this has no way to run: about 6° off square.
const LEAST_ALONG: f64 = 0.1;

/// Sweeps in one move: up to the wall, along it, and round one bend.
const SWEEPS: usize = 3;

/// The normal of the nearest wall that a run could follow.
pub(super) fn find_wall(settings: &WallRunSettings, motion: &mut Motion<'_>) -> Option<DVec3> {
    let facing = heading(motion.state().rotation.yaw);
    settings.walls().nearest(motion, |normal| direction_along(normal, facing).is_some())
}

/// Runs for `seconds`, and gives them back. `None` if there is no wall, or no way along it.
pub(super) fn run(
    settings: &WallRunSettings,
    motion: &mut Motion<'_>,
    seconds: f32,
) -> Option<f32> {
    let towards = -motion.memory().vector;
    let normal = settings.walls().trace(motion, towards)?.impact_normal;
    let along = direction_along(normal, heading(motion.state().rotation.yaw))?;
    let velocity =
        along.times(settings.speed) - normal.flat().direction().times(settings.press_speed);
    motion.set_velocity(velocity);
    motion.memory().vector = normal;
    let mut travel = velocity.times(seconds);
    for _ in 0..SWEEPS {
        let Some(hit) = motion.move_by(travel) else { break };
        if settings.walls().holds(&hit) {
            motion.memory().vector = hit.impact_normal;
        }
        // Every surface counts as upright, so that no slope or crease can lift the run.
        travel = travel.on_plane(hit.normal.flat().direction()).times(1.0 - hit.fraction);
    }
    Some(seconds)
}

/// The level direction along a wall that is nearer to `facing`.
fn direction_along(normal: DVec3, facing: DVec3) -> Option<DVec3> {
    let along = normal.cross(DVec3::Z).direction();
    let agreement = along.dot(facing);
    (agreement.abs() >= LEAST_ALONG).then(|| along * agreement.signum())
}
