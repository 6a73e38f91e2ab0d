//! The `accelerated` law: walking turned sideways.

use glam::DVec3;

use super::WallRunSettings;
use crate::collision::Hit;
use crate::math::{EngineVector, degrees_between};
use crate::mode::Mode;
use crate::movement::Motion;

/// The gap that the capsule keeps to the wall, in cm, so that a sweep along it is free.
const HOVER: f32 = 2.0;

/// The normal of the wall that this move's velocity leads into.
pub(super) fn find_wall(
    settings: &WallRunSettings,
    motion: &mut Motion<'_>,
    seconds: f32,
) -> Option<DVec3> {
    let (capsule, velocity) = (motion.capsule(), motion.state().velocity.flat());
    let ahead = velocity.times(seconds) + velocity.direction().times(settings.lip_height);
    let hit = motion.world().sweep(capsule, ahead).filter(|hit| settings.walls().holds(hit))?;
    settings.walls().trace(motion, -hit.impact_normal).map(|hit| hit.impact_normal)
}

/// Runs for up to `seconds`, and gives how long. It changes the mode on landing or losing the wall.
pub(super) fn run(
    settings: &WallRunSettings,
    motion: &mut Motion<'_>,
    seconds: f32,
) -> Option<f32> {
    follow_wall(settings, motion, 0.0)?;
    let limits = motion.settings();
    let most = f32::from(limits.max_simulation_iterations);
    let steps = (seconds / limits.max_simulation_time_step).ceil().clamp(1.0, most);
    let step = seconds / steps;
    for done in 1..=steps as u8 {
        let travel = accelerate(settings, motion, step);
        let landed = advance(settings, motion, travel).is_some_and(|hit| motion.is_walkable(&hit));
        if landed && travel.z <= 0.0 {
            motion.set_mode(motion.state().ground_mode());
        } else if follow_wall(settings, motion, travel.length()).is_none() {
            motion.set_mode(Mode::Falling);
        } else {
            continue;
        }
        return Some(step * f32::from(done));
    }
    Some(seconds)
}

/// Updates the velocity, and gives the displacement.
fn accelerate(settings: &WallRunSettings, motion: &mut Motion<'_>, seconds: f32) -> DVec3 {
    let normal = motion.memory().vector.flat().direction();
    let (start, input) = (motion.state().velocity, motion.input().acceleration);
    let [along, input] = [start, input].map(|vector| vector.flat().on_plane(normal));
    let along = motion.updated_velocity(along, input, seconds);
    let gravity = motion.settings().gravity() * settings.gravity_scale;
    let rise =
        (start.z - f64::from(gravity * seconds)).max((-motion.settings().terminal_velocity).into());
    motion.set_velocity(along.with_z(rise));
    along.with_z((start.z + rise) / 2.0).times(seconds)
}

/// Moves along the wall, round a bend or over a lip. It gives whatever else stopped it.
fn advance(settings: &WallRunSettings, motion: &mut Motion<'_>, travel: DVec3) -> Option<Hit> {
    let hit = motion.move_by(travel)?;
    let (normal, rest) = (motion.memory().vector, travel.times(1.0 - hit.fraction));
    if is_bend(settings, normal, &hit) {
        turn_onto(motion, hit.impact_normal);
        return motion.move_by(turned(rest, hit.impact_normal));
    }
    let (capsule, out) = (motion.capsule(), normal.flat().direction().times(settings.lip_height));
    let is_lip = !motion.is_walkable(&hit)
        && motion.world().sweep(capsule, out).is_none()
        && motion.world().sweep(capsule.at(capsule.centre + out), rest).is_none();
    if is_lip {
        motion.move_by(out);
        return motion.move_by(rest);
    }
    motion.slide(travel, 1.0 - hit.fraction, &hit);
    motion.set_velocity(motion.state().velocity.on_plane(hit.normal));
    Some(hit)
}

/// Snaps back to the wall after covering `covered` cm. A trace from the centre finds nothing past a
/// sharp corner, where a sweep would wrap the capsule round it.
fn follow_wall(settings: &WallRunSettings, motion: &mut Motion<'_>, covered: f64) -> Option<()> {
    let before = motion.memory().vector;
    let wall =
        settings.walls().trace(motion, -before).filter(|hit| is_bend(settings, before, hit))?;
    if covered > 0.0 {
        let (capsule, normal) = (motion.capsule(), wall.impact_normal.flat().direction());
        let longest = covered + f64::from(settings.lip_height + HOVER);
        let touch = motion.world().sweep(capsule, -normal * longest);
        let gap = touch.map_or(1.0, |hit| f64::from(hit.fraction)) * longest;
        motion.move_by(-normal * (gap - f64::from(HOVER)).max(0.0));
        turn_onto(motion, wall.impact_normal);
    }
    Some(())
}

fn is_bend(settings: &WallRunSettings, normal: DVec3, hit: &Hit) -> bool {
    settings.walls().holds(hit)
        && degrees_between(normal, hit.impact_normal) <= settings.max_bend.into()
}

fn turn_onto(motion: &mut Motion<'_>, normal: DVec3) {
    motion.memory().vector = normal;
    motion.set_velocity(turned(motion.state().velocity, normal));
}

/// `vector` along the wall with this normal, having lost none of its length to the bend.
fn turned(vector: DVec3, normal: DVec3) -> DVec3 {
    let along = vector.flat().on_plane(normal.flat().direction()).direction();
    (along * vector.flat().length()).with_z(vector.z)
}
