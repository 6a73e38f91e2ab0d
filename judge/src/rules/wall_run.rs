//! `wall_run`: a run with no wall, on a forged normal, for too long, or again too soon.
//!
//! The mode and the normal are claims. Both are held against the level, even if the game server
//! believed them.

use serde::{Deserialize, Serialize};
use surefoot_sim::{
    Capsule, Contact, DVec3, Input, Mode, Surroundings, WallRunSettings, degrees_between,
};

use super::{Breach, MovementRule, Observation};
use crate::allowance::{CONTACT_SLACK, Origin};
use crate::reach::Stride;
use crate::{CustomData, Rule};

/// How long a run may be wrong in any one way, in seconds. A game's version may notice the end of
/// a wall, a bend or its timer a few moves later than the reference.
const GRACE: f64 = 0.2;

/// How far a claimed normal may be from every real one in reach, in degrees. It lags on a bend.
const NORMAL_SLACK: f64 = 20.0;

/// How far the normal that a run ended on may be from the nearest wall's, in degrees.
const RESTART_SLACK: f64 = 10.0;

/// How far to look for the nearest wall to name in a sentence, as a multiple of the reach.
const SEARCH_FACTOR: f64 = 5.0;

/// A character that rises or sinks more slowly than this is running level, in cm/s.
const LEVEL_SPEED: f64 = 25.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct WallRun {
    run: Option<Run>,
    /// The last run since the character could have landed.
    previous: Option<Finished>,
    /// Whether the client has snapped to a correction since the run's last claim.
    corrected: bool,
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
    /// Whether two walls were in reach at its last claim, so that it could have been on either.
    in_corner: bool,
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
    /// The smallest measure taken during it.
    least: Option<f64>,
}

impl Spell {
    /// Lengthens or ends the spell, and says whether it has outlasted the grace.
    fn outlasts_grace(&mut self, holds: bool, seen: &Observation<'_>) -> bool {
        if !holds || self.seconds == 0.0 {
            *self = Self { origin: seen.stride.origin, ..Self::default() };
        }
        if holds {
            // One claim after a gap says nothing of the moves that were lost.
            self.seconds += seen.stride.seconds.min(GRACE / 2.0);
        }
        self.seconds > GRACE
    }
}

/// The wall faces within some distance of a capsule's axis.
#[derive(Debug)]
struct Walls(Vec<Contact>);

impl Walls {
    fn around(
        world: &mut Surroundings,
        settings: &WallRunSettings,
        capsule: Capsule,
        distance: f64,
    ) -> Self {
        let axis = Capsule { radius: 0.0, half_height: capsule.half_axis() as f32, ..capsule };
        let mut walls = Vec::new();
        world.visit_contacts(axis, distance + CONTACT_SLACK, |contact, obstacle| {
            let is_wall = obstacle.rules.can_grip && settings.is_wall(contact.face_normal);
            walls.extend(is_wall.then_some(contact));
        });
        Self(walls)
    }

    fn nearest(&self) -> Option<&Contact> {
        self.0.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// In degrees.
    fn angles_from(&self, normal: DVec3) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |wall| degrees_between(wall.face_normal, normal))
    }

    /// Whether a run could start on one of them right after a run on a wall with this normal.
    fn offer_another(&self, normal: DVec3, settings: &WallRunSettings) -> bool {
        self.angles_from(normal).any(|angle| angle + RESTART_SLACK >= settings.restart_angle.into())
    }
}

fn claimed_normal(settings: &WallRunSettings, custom: &[CustomData<'_>]) -> Option<DVec3> {
    CustomData::find_vector(custom, &settings.normal_data)?.try_normalize()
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
            || Walls::around(world, settings, capsule, settings.reach.into()).nearest().is_some())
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
        stride: &Stride,
        walls: &Walls,
        settings: &WallRunSettings,
        previous: Option<Finished>,
    ) -> Self {
        let wait = previous
            .filter(|previous| !walls.offer_another(previous.normal, settings))
            .map(|previous| previous.seconds_ago + stride.seconds);
        Self {
            origin: stride.origin,
            start_height: stride.to.location.z,
            // It may have begun at the very end of this stride.
            seconds: -stride.seconds,
            without_wall: Spell::default(),
            off_normal: Spell::default(),
            normal: None,
            in_corner: false,
            short_wait: wait.filter(|wait| wait + GRACE / 2.0 < settings.restart_delay.into()),
        }
    }

    /// Counts time and height from here, since this may be a new run.
    fn may_have_restarted(&mut self, stride: &Stride) {
        (self.seconds, self.start_height, self.short_wait) = (0.0, stride.to.location.z, None);
        self.origin = stride.origin;
    }

    fn check_wall(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        settings: &WallRunSettings,
        walls: &Walls,
    ) -> Option<Breach> {
        let claimed = claimed_normal(settings, seen.custom);
        let least_angle = claimed.and_then(|normal| walls.angles_from(normal).reduce(f64::min));
        let wrong_angle = least_angle.filter(|&angle| angle > NORMAL_SLACK);
        let forged = self.off_normal.outlasts_grace(wrong_angle.is_some(), seen);
        if self.without_wall.outlasts_grace(walls.nearest().is_none(), seen) {
            let reach = f64::from(settings.reach);
            let searched = reach * SEARCH_FACTOR;
            let capsule = seen.character.capsule(seen.stride.to.location, false);
            let far_walls = Walls::around(world, settings, capsule, searched);
            let distance = far_walls.nearest().map_or(searched, |wall| wall.gap);
            let Spell { origin, seconds, least } = &mut self.without_wall;
            // The sentence is about the whole spell, so it names the closest that a wall came.
            let distance = *least.insert(least.map_or(distance, |least| least.min(distance)));
            let summary = format!(
                "Wall-ran {seconds:.1} s with no wall within {distance:.0} cm; \
                 the limit is {reach:.0} cm."
            );
            return Some(breach(*origin, distance, reach, "cm", summary));
        }
        let angle = wrong_angle.filter(|_| forged)?;
        let Spell { origin, seconds, .. } = self.off_normal;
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
            // Without a claimed mode, the top of a jump looks like a very short run.
            let is_real = |run: &Run| seen.claimed_mode.is_some() || run.seconds > GRACE;
            let ended = self.run.take().filter(|run| is_real(run) && !run.in_corner);
            let ended =
                ended.and_then(|run| Some(Finished { normal: run.normal?, seconds_ago: 0.0 }));
            self.previous = ended.or(self.previous).filter(|_| !stride.may_have_landed);
        }
        if !running {
            if let Some(previous) = &mut self.previous {
                previous.seconds_ago += stride.seconds;
            }
            return None;
        }

        let capsule = seen.character.capsule(stride.to.location, false);
        let walls = Walls::around(world, settings, capsule, settings.reach.into());
        let previous = self.previous.take().filter(|_| !stride.may_have_landed);
        let run = self.run.get_or_insert_with(|| Run::begin(stride, &walls, settings, previous));
        run.seconds += stride.seconds;
        run.normal = walls.nearest().map(|wall| wall.face_normal).or(run.normal);
        // In a corner one run can end and the next begin between two claims.
        run.in_corner = run.normal.is_some_and(|normal| walls.offer_another(normal, settings));
        if std::mem::take(&mut self.corrected) || run.in_corner {
            run.may_have_restarted(stride);
        }
        (run.check_wall(seen, world, settings, &walls))
            .or_else(|| run.check_timing(settings))
            .or_else(|| run.check_height(seen))
    }

    /// A correction can move a run's start, but it cannot supply a missing wall.
    fn interrupt(&mut self) {
        (self.previous, self.corrected) = (None, self.run.is_some());
    }
}
