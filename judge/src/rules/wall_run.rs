//! `wall_run`: a run with no wall, on a forged normal, for too long, or again too soon.
//!
//! The mode and the normal are claims. Both are held against the level, even if the game server
//! believed them.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Capsule, DVec3, Input, Mode, Surroundings, WallRunSettings, degrees_between};

use super::{Breach, MovementRule, Observation};
use crate::allowance::{CONTACT_SLACK, Origin};
use crate::{CustomData, CustomValue, Rule};

/// How long a run may be wrong in any one way, in seconds. A game's version may notice the end of
/// a wall, a bend or its timer a few moves later than the reference.
const GRACE: f64 = 0.2;

/// How far a claimed normal may be from every real one in reach, in degrees. It lags on a bend.
const NORMAL_SLACK: f64 = 20.0;

/// How far to look for the nearest wall to name in a sentence, as a multiple of the reach.
const SEARCH_FACTOR: f64 = 5.0;

/// A character that rises or sinks more slowly than this is running level, in cm/s.
const LEVEL_SPEED: f64 = 25.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct WallRun {
    run: Option<Run>,
    /// The last run since the character could have landed.
    previous: Option<Finished>,
}

/// Times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Run {
    origin: Origin,
    /// Of the capsule's centre at the first claim, in cm.
    start_height: f64,
    seconds: f64,
    without_wall: Spell,
    off_normal: Spell,
    normal: Option<DVec3>,
    /// The wait that went before it, if that was too short.
    short_wait: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Finished {
    normal: DVec3,
    seconds_ago: f64,
}

/// For how long something has been so.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Spell {
    origin: Origin,
    seconds: f64,
}

impl Spell {
    /// Lengthens or ends the spell, and says whether it has outlasted the grace.
    fn outlasts_grace(&mut self, holds: bool, seen: &Observation<'_>) -> bool {
        if !holds || self.seconds == 0.0 {
            *self = Self { origin: seen.stride.origin, seconds: 0.0 };
        }
        if holds {
            // One claim after a gap says nothing of the moves that were lost.
            self.seconds += seen.stride.seconds.min(GRACE / 2.0);
        }
        self.seconds > GRACE
    }
}

/// The walls around a claim.
#[derive(Debug, Default)]
struct Walls {
    /// Distance from the capsule's axis in cm, and normal.
    nearest: Option<(f64, DVec3)>,
    /// The smallest angle from the normal that was asked about to a real one, in degrees.
    least_angle: Option<f64>,
}

impl Walls {
    fn around(
        world: &mut Surroundings,
        settings: &WallRunSettings,
        capsule: Capsule,
        distance: f64,
        compared: Option<DVec3>,
    ) -> Self {
        let axis = Capsule { radius: 0.0, half_height: capsule.half_axis() as f32, ..capsule };
        let mut walls = Self::default();
        world.visit_contacts(axis, distance + CONTACT_SLACK, |contact| {
            if !settings.is_wall(contact.face_normal) {
                return;
            }
            if walls.nearest.is_none_or(|(nearest, _)| contact.gap < nearest) {
                walls.nearest = Some((contact.gap, contact.face_normal));
            }
            if let Some(compared) = compared {
                let angle = degrees_between(compared, contact.face_normal);
                walls.least_angle = Some(walls.least_angle.map_or(angle, |least| least.min(angle)));
            }
        });
        walls
    }
}

fn claimed_normal(settings: &WallRunSettings, custom: &[CustomData<'_>]) -> Option<DVec3> {
    match custom.iter().find(|data| data.name == settings.normal_data)?.value {
        CustomValue::Vector(normal) => normal.try_normalize(),
        CustomValue::Number(_) => None,
    }
}

/// Whether an airborne client that claims no mode acts as if it were on a wall: it holds the flag,
/// keeps its height, and either names a wall or has one in reach.
pub(crate) fn is_wall_running(
    settings: &WallRunSettings,
    world: &mut Surroundings,
    capsule: Capsule,
    (input, custom): (&Input, &[CustomData<'_>]),
    vertical_speed: f64,
) -> bool {
    input.has(settings.flag)
        && vertical_speed.abs() < LEVEL_SPEED
        && (claimed_normal(settings, custom).is_some()
            || Walls::around(world, settings, capsule, settings.reach.into(), None)
                .nearest
                .is_some())
}

fn breach(
    origin: Origin,
    measured: f64,
    limit: f64,
    unit: &'static str,
    summary: String,
) -> Breach {
    // No effect makes a wall, though a changed setting can stretch a timer.
    let effect_could_explain = unit == "s";
    Breach { rule: Rule::WallRun, origin, measured, limit, unit, summary, effect_could_explain }
}

impl Run {
    fn begin(
        seen: &Observation<'_>,
        world: &mut Surroundings,
        settings: &WallRunSettings,
        previous: Option<Finished>,
    ) -> Self {
        let stride = seen.stride;
        let short_wait = previous.and_then(|previous| {
            let wait = previous.seconds_ago + stride.seconds;
            let capsule = seen.character.capsule(stride.to.location, false);
            let axis = Capsule { radius: 0.0, half_height: capsule.half_axis() as f32, ..capsule };
            // Any other wall in reach may be the one that it runs on.
            let mut other_wall = false;
            let reach = f64::from(settings.reach) + stride.run();
            world.visit_contacts(axis, reach, |contact| {
                let angle = degrees_between(contact.face_normal, previous.normal);
                other_wall |= settings.is_wall(contact.face_normal)
                    && angle >= f64::from(settings.restart_angle) / 2.0;
            });
            (!other_wall && wait + GRACE / 2.0 < f64::from(settings.restart_delay)).then_some(wait)
        });
        Self {
            origin: stride.origin,
            start_height: stride.to.location.z,
            // It may have begun at the very end of this stride.
            seconds: -stride.seconds,
            without_wall: Spell::default(),
            off_normal: Spell::default(),
            normal: None,
            short_wait,
        }
    }

    fn check_wall(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        settings: &WallRunSettings,
    ) -> Option<Breach> {
        let capsule = seen.character.capsule(seen.stride.to.location, false);
        let reach = f64::from(settings.reach);
        let walls =
            Walls::around(world, settings, capsule, reach, claimed_normal(settings, seen.custom));
        self.normal = walls.nearest.map(|(_, normal)| normal).or(self.normal);

        let wrong_angle = walls.least_angle.filter(|&angle| angle > NORMAL_SLACK);
        let forged = self.off_normal.outlasts_grace(wrong_angle.is_some(), seen);
        if self.without_wall.outlasts_grace(walls.nearest.is_none(), seen) {
            let searched = reach * SEARCH_FACTOR;
            let nearest = Walls::around(world, settings, capsule, searched, None).nearest;
            let distance = nearest.map_or(searched, |(distance, _)| distance);
            let Spell { origin, seconds } = self.without_wall;
            let summary = format!(
                "Wall-ran {seconds:.1} s with no wall within {distance:.0} cm; \
                 the limit is {reach:.0} cm."
            );
            return Some(breach(origin, distance, reach, "cm", summary));
        }
        let angle = wrong_angle.filter(|_| forged)?;
        let Spell { origin, seconds } = self.off_normal;
        let summary = format!(
            "Wall-ran {seconds:.1} s on a claimed normal {angle:.0}° from the real one; \
             the limit is {NORMAL_SLACK:.0}°."
        );
        Some(breach(origin, angle, NORMAL_SLACK, "degrees", summary))
    }

    fn check_timing(&self, settings: &WallRunSettings) -> Option<Breach> {
        let (seconds, longest) = (self.seconds, f64::from(settings.max_duration));
        if seconds > longest + GRACE {
            let summary = format!("Wall-ran for {seconds:.1} s; the limit is {longest:.1} s.");
            return Some(breach(self.origin, seconds, longest, "s", summary));
        }
        let wait = self.short_wait.filter(|_| seconds > GRACE)?;
        let delay = f64::from(settings.restart_delay);
        let summary = format!(
            "Went back onto the same wall after {wait:.2} s; the shortest wait is {delay:.2} s."
        );
        Some(breach(self.origin, wait, delay, "s", summary))
    }

    /// A game's version may keep the momentum of a jump, but no run climbs higher than that.
    fn check_height(&self, seen: &Observation<'_>) -> Option<Breach> {
        let movement = &seen.character.settings().movement;
        let jump_speed = f64::from(movement.jump_z_velocity);
        let jump = jump_speed * jump_speed / (2.0 * f64::from(movement.gravity()));
        let limit = jump + f64::from(movement.max_step_height);
        let climbed = seen.stride.to.location.z - self.start_height;
        (climbed > limit).then(|| {
            let summary =
                format!("Climbed {climbed:.0} cm in one wall run; the limit is {limit:.0} cm.");
            Breach {
                effect_could_explain: true,
                ..breach(self.origin, climbed, limit, "cm", summary)
            }
        })
    }
}

impl MovementRule for WallRun {
    fn check(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Breach> {
        let settings = seen.character.settings().abilities.wall_run.as_ref()?;
        let stride = seen.stride;
        let running = seen.mode == Mode::Custom(settings.custom_mode);
        // A gap can hide the end of one run and the start of the next.
        if !running || stride.is_gap() {
            let ended = self.run.take().and_then(|run| run.normal);
            let ended = ended.map(|normal| Finished { normal, seconds_ago: 0.0 });
            self.previous = ended.or(self.previous).filter(|_| !stride.may_have_landed);
        }
        if !running {
            if let Some(previous) = &mut self.previous {
                previous.seconds_ago += stride.seconds;
            }
            return None;
        }

        let previous = self.previous.take().filter(|_| !stride.may_have_landed);
        let run = self.run.get_or_insert_with(|| Run::begin(seen, world, settings, previous));
        run.seconds += stride.seconds;
        (run.check_wall(seen, world, settings))
            .or_else(|| run.check_timing(settings))
            .or_else(|| run.check_height(seen))
    }

    /// A correction can move a run's start, but it cannot supply a missing wall.
    fn interrupt(&mut self) {
        self.previous = None;
        if let Some(run) = &mut self.run {
            (run.seconds, run.short_wait, run.start_height) = (0.0, None, f64::MAX);
        }
    }
}
