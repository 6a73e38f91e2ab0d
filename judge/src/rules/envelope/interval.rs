//! One stay in a custom mode, and the ways in which it can leave its envelope.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode, Surroundings, degrees_between};

use super::surfaces::{Surfaces, claimed_normal, names_false_target};
use super::{EnvelopeLimits, Observation, Residual, restart};
use crate::Rule;
use crate::cusum::{Cusum, Origin, Sample};
use crate::decision::Size;
use crate::reach::Footing;
use crate::tolerance::ROUNDING;

/// How far to look for the nearest surface to name in a sentence, as a multiple of the reach.
const SEARCH_FACTOR: f64 = 5.0;

/// Distance by which a stay may get ahead of its envelope, in cm: a move or two of the mode before.
const AHEAD: f64 = 25.0;

/// Speed that it may gain beyond its acceleration, in cm/s, since that is measured from claims.
const SPEED_SLACK: f64 = 60.0;

/// A step this near to the replay's is the same one, in cm, even where positions are f32.
const SAME_STEP: f64 = 0.2;

/// A wall run below this share of its speed is being held up.
const HELD_UP: f64 = 0.25;

/// A normal faces a direction if their product is under this: 37° from head on.
const HEAD_ON: f64 = -0.8;

/// Times are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ModeInterval {
    pub(super) custom_mode: u8,
    origin: Origin,
    /// Of the capsule's centre at the first claim, in cm.
    start_height: f64,
    /// The fastest that it could have been rising then, in cm/s.
    start_rise: f64,
    pub(super) seconds: f64,
    without_wall: ConditionTimer,
    off_normal: ConditionTimer,
    without_grant: ConditionTimer,
    pub(super) normal: Option<DVec3>,
    pub(super) too_soon: Option<ShortWait>,
    /// The mode that it began from, if that is not one of its envelope's.
    wrong_entry: Option<Mode>,
    /// Whether it has named a target that is not on any surface.
    has_false_target: bool,
    /// Whether two walls were in reach at its last claim, so that it could have been on either.
    pub(super) in_corner: bool,
    /// Whether any of its claims has differed from the replay.
    pub(super) has_strayed: bool,
    /// Whether it has been held up. That can swallow a correction, which starts the client's timer anew.
    was_held_up: bool,
    run: Cusum,
    rise: Cusum,
    gain: Cusum,
    /// In the last segment, in cm/s.
    speed: Option<f64>,
}

/// A wait before a stay that was too short.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ShortWait {
    pub(super) seconds: f64,
    /// Whether a correction may have made two stays of one.
    pub(super) is_doubtful: bool,
}

/// For how long something has been so.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct ConditionTimer {
    origin: Origin,
    seconds: f64,
    /// The smallest measure taken during it.
    least: Option<f64>,
}

impl ConditionTimer {
    /// Lengthens or ends the time, and says whether it has outlasted the grace.
    fn outlasts(&mut self, grace: f64, holds: bool, seen: &Observation<'_>) -> bool {
        if !holds || self.seconds == 0.0 {
            *self = Self { origin: seen.segment.origin, ..Self::default() };
        }
        if holds {
            // One claim after a gap says nothing of the moves that were lost.
            self.seconds += seen.segment.seconds.min(grace / 2.0);
        }
        self.seconds > grace
    }
}

impl ModeInterval {
    pub(super) fn begin(seen: &Observation<'_>, limits: &EnvelopeLimits<'_>) -> Self {
        let mut stay = Self { custom_mode: limits.envelope.custom_mode, ..Self::default() };
        stay.may_have_restarted(seen);
        // It may have begun at the very end of this segment.
        stay.seconds = -seen.segment.seconds;
        let is_seen = !seen.disturbances.is_lossy
            && !seen.segment.could_hide_moves()
            && seen.last_mode != seen.claimed_mode;
        stay.wrong_entry =
            Some(seen.last_mode).filter(|&from| is_seen && !limits.envelope.starts_from(from));
        stay
    }

    /// Counts time and height from here, since this may be a new stay.
    pub(super) fn may_have_restarted(&mut self, seen: &Observation<'_>) {
        let segment = seen.segment;
        (self.origin, self.seconds, self.start_height) =
            (segment.origin, 0.0, segment.to.location.z);
        self.start_rise =
            segment.rise_speed.max(seen.replayed.velocity.z).max(seen.limits.jump_speed);
        (self.too_soon, self.wrong_entry, self.speed, self.has_false_target) =
            (None, None, None, false);
        self.was_held_up = false;
    }

    /// A correction may have moved its start. But so that a start cannot pass for one, a short wait
    /// still counts for a little.
    pub(super) fn may_have_been_corrected(&mut self, seen: &Observation<'_>) {
        let wait = self.too_soon.map(|wait| ShortWait { is_doubtful: true, ..wait });
        self.may_have_restarted(seen);
        self.too_soon = wait;
    }

    pub(super) fn measure(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        limits: &EnvelopeLimits<'_>,
        surfaces: &Surfaces,
    ) -> Option<Residual> {
        self.has_false_target |= !seen.is_as_replayed() && names_false_target(seen, world);
        let pace = seen.segment.run() / seen.segment.seconds / f64::from(limits.envelope.max_speed);
        let wall_run = restart::settings(seen, limits);
        // In a corner it can stop and start in every other move, and out of step with the replay.
        let flickers = !seen.is_as_replayed()
            && seen.comparison.passage.collided
            && seen.segment.travel().length().max(seen.comparison.error) <= SAME_STEP;
        if wall_run.is_some() && pace < HELD_UP && (seen.is_as_replayed() || flickers) {
            self.was_held_up = true;
            // What stops it dead may be a wall in the game, and none here.
            let claimed = claimed_normal(limits.envelope, seen.sent.custom).unwrap_or_default();
            let ways = [seen.sent.input.acceleration, seen.replayed.velocity];
            let is_ahead = ways.iter().any(|way| claimed.dot(way.normalize_or_zero()) < HEAD_ON);
            if flickers || (seen.segment.run() <= ROUNDING && is_ahead) {
                self.off_normal = ConditionTimer::default();
            }
        }
        // A slant that keeps the replay from slowing turns its run upward, and takes no momentum.
        let (passage, seconds) = (seen.comparison.passage, seen.segment.seconds);
        if passage.collided && passage.travel.z >= seen.paces[1].velocity.z * seconds - ROUNDING {
            self.start_height += seen.segment.rise().min(passage.travel.z).max(0.0);
        }
        self.check_surface(seen, world, limits, surfaces)
            .or_else(|| self.check_right(seen, limits))
            .map(Residual::in_false_mode)
            .or_else(|| self.check_height(seen, limits).or_else(|| self.check_pace(seen, limits)))
    }

    fn check_surface(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        limits: &EnvelopeLimits<'_>,
        surfaces: &Surfaces,
    ) -> Option<Residual> {
        let EnvelopeLimits { envelope, grace, normal_angle, .. } = *limits;
        let reach = f64::from(envelope.surface_distance);
        let claimed = claimed_normal(envelope, seen.sent.custom);
        let least_angle = claimed.and_then(|normal| surfaces.angles_from(normal).reduce(f64::min));
        // Round a corner, the reference itself can name a face that it has only just left.
        let is_remembered = |normal: DVec3| {
            let mut memories = seen.character.active_abilities(seen.replayed);
            memories.any(|(_, memory)| {
                memory.vector != DVec3::ZERO
                    && degrees_between(memory.vector, normal) <= normal_angle
            })
        };
        let wrong_angle = least_angle
            .filter(|&angle| angle > normal_angle && !claimed.is_some_and(is_remembered));
        let forged = self.off_normal.outlasts(grace, wrong_angle.is_some(), seen);
        let is_missing = reach > 0.0 && surfaces.nearest().is_none() && !seen.is_as_replayed();
        if self.without_wall.outlasts(limits.brief_grace(), is_missing, seen) {
            let searched = reach * SEARCH_FACTOR;
            let far = Surfaces::within(
                world,
                envelope,
                seen.segment.to.capsule(seen.character),
                searched,
            );
            let distance = far.nearest().map_or(searched, |wall| wall.gap);
            let ConditionTimer { origin, seconds, least } = &mut self.without_wall;
            // The sentence is about the whole time, so it names the closest that a wall came.
            let distance = *least.insert(least.map_or(distance, |least| least.min(distance)));
            let what = if limits.rule == Rule::Ability { "surface for it" } else { "wall" };
            let rest = format!(
                "{seconds:.1} s with no {what} within {distance:.0} cm; the limit is {reach:.0} cm"
            );
            return Some(limits.residual(
                "surface",
                Size::of(*seconds / limits.brief_grace()),
                *origin,
                (distance, reach, "cm"),
                &rest,
            ));
        }
        let angle = wrong_angle.filter(|_| forged)?;
        let ConditionTimer { origin, seconds, .. } = self.off_normal;
        let rest = format!(
            "{seconds:.1} s on a claimed normal {angle:.0}° from the real one; the limit is {normal_angle:.0}°"
        );
        Some(limits.residual(
            "normal",
            Size::of(seconds / grace),
            origin,
            (angle, normal_angle, "degrees"),
            &rest,
        ))
    }

    fn check_right(
        &mut self,
        seen: &Observation<'_>,
        limits: &EnvelopeLimits<'_>,
    ) -> Option<Residual> {
        let EnvelopeLimits { envelope, grace, .. } = *limits;
        let is_denied = !seen.replayed.is_granted(envelope.grant.as_deref())
            && !seen.disturbances.rights_in_flight;
        let (seconds, longest) = (self.seconds, f64::from(envelope.max_duration));
        let brief_grace = limits.brief_grace();
        if self.without_grant.outlasts(brief_grace, is_denied, seen) {
            let ConditionTimer { origin, seconds, .. } = self.without_grant;
            let rest = format!("for {seconds:.1} s without the grant for it");
            return Some(limits.residual(
                "right",
                Size::of(seconds / brief_grace),
                origin,
                (seconds, 0.0, "s"),
                &rest,
            ));
        }
        let timers = if self.was_held_up { 2.0 } else { 1.0 };
        if longest > 0.0 && seconds > timers * longest + grace {
            let rest = format!("for {seconds:.1} s; the limit is {longest:.1} s");
            return Some(limits.residual(
                "duration",
                Size::of((seconds - timers * longest) / grace),
                self.origin,
                (seconds, longest, "s"),
                &rest,
            ));
        }
        // A server that refuses the mode may have corrected it before the grace is over.
        if seconds <= brief_grace && !seen.is_mode_refused() {
            return None;
        }
        let size = Size::of(seconds / brief_grace);
        if self.has_false_target {
            let rest = format!("for {seconds:.1} s towards a target that is on no surface");
            return Some(limits.residual("right", size, self.origin, (seconds, 0.0, "s"), &rest));
        }
        if let Some(from) = self.wrong_entry {
            let rest =
                format!("for {seconds:.1} s straight from {from}, which it cannot start from");
            return Some(limits.residual("entry", size, self.origin, (seconds, 0.0, "s"), &rest));
        }
        let ShortWait { seconds: wait, is_doubtful } = self.too_soon?;
        let size = if is_doubtful { Size::Slight } else { size };
        let (delay, place) = match restart::settings(seen, limits) {
            Some(settings) => (settings.restart_delay, "on the same wall "),
            None => (envelope.cooldown, ""),
        };
        let rest = format!("{place}again after {wait:.2} s; the shortest wait is {delay:.2} s");
        Some(limits.residual("entry", size, self.origin, (wait, delay.into(), "s"), &rest))
    }

    /// Where momentum is kept, the most that it can lift the character in the whole stay.
    fn check_height(
        &self,
        seen: &Observation<'_>,
        limits: &EnvelopeLimits<'_>,
    ) -> Option<Residual> {
        let envelope = Some(limits.envelope).filter(|it| it.keeps_momentum)?;
        let coast =
            seen.limits.coast(self.start_rise) / f64::from(envelope.gravity_scale).max(1e-3);
        let limit =
            coast + f64::from(envelope.max_climb_speed) * self.seconds + seen.limits.step_height;
        let climbed = seen.segment.to.location.z - self.start_height;
        (climbed > limit && !seen.is_as_replayed()).then(|| {
            let rest = format!("{climbed:.0} cm upward in one go; the limit is {limit:.0} cm");
            limits.residual(
                "pace",
                Size::of((climbed - limit) / AHEAD).max(Size::Over),
                self.origin,
                (climbed, limit, "cm"),
                &rest,
            )
        })
    }

    fn check_pace(
        &mut self,
        seen: &Observation<'_>,
        limits: &EnvelopeLimits<'_>,
    ) -> Option<Residual> {
        let (segment, envelope) = (seen.segment, limits.envelope);
        let speed = segment.mean_velocity().length();
        let before = self.speed.replace(speed).filter(|_| self.seconds > 0.0)?;
        let is_free = segment.to.footing == Footing::Air && !seen.comparison.passage.collided;
        let is_explained = segment.from.posture != segment.to.posture
            || seen.is_displaced()
            || seen.comparison.is_confirmed
            || (seen.is_as_replayed() && seen.comparison.residual.length() <= SAME_STEP);
        let caps = [
            (
                &mut self.run,
                AHEAD,
                segment.run(),
                envelope.max_speed,
                !envelope.keeps_momentum,
                "cm/s",
                "",
            ),
            (
                &mut self.rise,
                AHEAD,
                segment.rise(),
                envelope.max_climb_speed,
                !envelope.keeps_momentum && (is_free || envelope.max_climb_speed > 0.0),
                "cm/s",
                " upward",
            ),
            (
                &mut self.gain,
                SPEED_SLACK,
                speed - before,
                envelope.max_acceleration,
                envelope.max_acceleration > 0.0,
                "cm/s²",
                "",
            ),
        ];
        caps.into_iter().find_map(|(sum, threshold, taken, limit, applies, unit, way)| {
            let (seconds, limit) = (segment.seconds, f64::from(limit));
            let sample = Sample {
                origin: segment.origin,
                seconds,
                taken,
                allowed: limit * seconds,
                // A correction that is too small to tell must not count for much.
                slack: 0.03 * limit * seconds
                    + (taken - limit * seconds - threshold / 2.0).max(0.0),
            };
            (applies && !is_explained).then(|| sum.add(threshold, sample))?.map(|size| {
                let measured = sum.taken / sum.seconds;
                let rest = format!("at {measured:.0} {unit}{way}; the limit is {limit:.0} {unit}");
                limits.residual("pace", size, sum.origin, (measured, limit, unit), &rest)
            })
        })
    }
}
