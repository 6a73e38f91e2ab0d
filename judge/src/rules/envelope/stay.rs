//! One stay in a custom mode, and the ways in which it can leave its envelope.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode, Surroundings, degrees_between};

use super::surfaces::{Surfaces, claimed_normal, names_false_target};
use super::{Breach, Observation, Terms, restart};
use crate::Rule;
use crate::allowance::ROUNDING;
use crate::overdraft::{Draw, Origin, Overdraft};
use crate::reach::Footing;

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

/// A normal faces an input if their product is under this: 37° from head on.
const HEAD_ON: f64 = -0.8;

/// Times are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Stay {
    pub(super) custom_mode: u8,
    origin: Origin,
    /// Of the capsule's centre at the first claim, in cm.
    start_height: f64,
    /// The fastest that it could have been rising then, in cm/s.
    start_rise: f64,
    pub(super) seconds: f64,
    without_wall: Spell,
    off_normal: Spell,
    without_grant: Spell,
    pub(super) normal: Option<DVec3>,
    /// The wait that went before it, if that was too short.
    pub(super) short_wait: Option<f64>,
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
    /// Whether its last claim was too fast or too high.
    has_outrun: bool,
    run: Overdraft,
    rise: Overdraft,
    gain: Overdraft,
    /// In the last stride, in cm/s.
    speed: Option<f64>,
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
    fn outlasts(&mut self, grace: f64, holds: bool, seen: &Observation<'_>) -> bool {
        if !holds || self.seconds == 0.0 {
            *self = Self { origin: seen.stride.origin, ..Self::default() };
        }
        if holds {
            // One claim after a gap says nothing of the moves that were lost.
            self.seconds += seen.stride.seconds.min(grace / 2.0);
        }
        self.seconds > grace
    }
}

impl Stay {
    pub(super) fn begin(seen: &Observation<'_>, terms: &Terms<'_>) -> Self {
        let mut stay = Self { custom_mode: terms.envelope.custom_mode, ..Self::default() };
        stay.may_have_restarted(seen);
        // It may have begun at the very end of this stride.
        stay.seconds = -seen.stride.seconds;
        let is_seen = !seen.lossy && !seen.stride.could_hide_moves() && seen.last_mode != seen.mode;
        stay.wrong_entry =
            Some(seen.last_mode).filter(|&from| is_seen && !terms.envelope.starts_from(from));
        stay
    }

    /// Counts time and height from here, since this may be a new stay.
    pub(super) fn may_have_restarted(&mut self, seen: &Observation<'_>) {
        let stride = seen.stride;
        (self.origin, self.seconds, self.start_height) = (stride.origin, 0.0, stride.to.location.z);
        self.start_rise =
            stride.rise_speed.max(seen.replayed.velocity.z).max(seen.powers.jump_speed);
        (self.short_wait, self.wrong_entry, self.speed, self.has_false_target) =
            (None, None, None, false);
        self.was_held_up = false;
    }

    pub(super) fn check(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        terms: &Terms<'_>,
        surfaces: &Surfaces,
    ) -> Option<Breach> {
        self.has_false_target |= !seen.is_as_replayed() && names_false_target(seen, world);
        let pace = seen.stride.run() / seen.stride.seconds / f64::from(terms.envelope.max_speed);
        let wall_run = restart::settings(seen, terms);
        // In a corner it can stop and start in every other move, and out of step with the replay.
        let flickers = !seen.is_as_replayed()
            && seen.comparison.passage.collided
            && seen.stride.travel().length().max(seen.comparison.error) <= SAME_STEP;
        if wall_run.is_some() && pace < HELD_UP && (seen.is_as_replayed() || flickers) {
            self.was_held_up = true;
            // What stops it dead may be a wall in the game, and none here.
            let claimed = claimed_normal(terms.envelope, seen.sent.custom).unwrap_or_default();
            let way = seen.sent.input.acceleration.normalize_or_zero();
            if flickers || (seen.stride.run() <= ROUNDING && claimed.dot(way) < HEAD_ON) {
                self.off_normal = Spell::default();
            }
        }
        self.check_surface(seen, world, terms, surfaces)
            .or_else(|| self.check_right(seen, terms))
            .map(Breach::in_false_mode)
            .or_else(|| {
                let breach =
                    self.check_height(seen, terms).or_else(|| self.check_pace(seen, terms));
                self.has_outrun = breach.is_some();
                breach.map(|it| Breach { outruns_envelope: true, ..it })
            })
    }

    /// The last claim has turned out to be a correction's, and so must leave no allowance used up.
    pub(super) fn forgive_leap(&mut self) {
        if std::mem::take(&mut self.has_outrun) {
            (self.run, self.rise, self.gain) = Default::default();
        }
    }

    fn check_surface(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        terms: &Terms<'_>,
        surfaces: &Surfaces,
    ) -> Option<Breach> {
        let Terms { envelope, grace, normal_angle, .. } = *terms;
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
        if self.without_wall.outlasts(terms.brief_grace(), is_missing, seen) {
            let searched = reach * SEARCH_FACTOR;
            let far =
                Surfaces::within(world, envelope, seen.stride.to.capsule(seen.character), searched);
            let distance = far.nearest().map_or(searched, |wall| wall.gap);
            let Spell { origin, seconds, least } = &mut self.without_wall;
            // The sentence is about the whole spell, so it names the closest that a wall came.
            let distance = *least.insert(least.map_or(distance, |least| least.min(distance)));
            let what = if terms.rule == Rule::Ability { "surface for it" } else { "wall" };
            let deed = format!(
                "{seconds:.1} s with no {what} within {distance:.0} cm; the limit is {reach:.0} cm"
            );
            return Some(terms.breach(*origin, (distance, reach, "cm"), &deed));
        }
        let angle = wrong_angle.filter(|_| forged)?;
        let Spell { origin, seconds, .. } = self.off_normal;
        let deed = format!(
            "{seconds:.1} s on a claimed normal {angle:.0}° from the real one; the limit is {normal_angle:.0}°"
        );
        Some(terms.breach(origin, (angle, normal_angle, "degrees"), &deed))
    }

    fn check_right(&mut self, seen: &Observation<'_>, terms: &Terms<'_>) -> Option<Breach> {
        let Terms { envelope, grace, .. } = *terms;
        let is_denied =
            !seen.replayed.is_granted(envelope.grant.as_deref()) && !seen.rights_in_flight;
        let (seconds, longest) = (self.seconds, f64::from(envelope.max_duration));
        let brief_grace = terms.brief_grace();
        if self.without_grant.outlasts(brief_grace, is_denied, seen) {
            let Spell { origin, seconds, .. } = self.without_grant;
            let deed = format!("for {seconds:.1} s without the grant for it");
            return Some(terms.breach(origin, (seconds, 0.0, "s"), &deed));
        }
        let timers = if self.was_held_up { 2.0 } else { 1.0 };
        if longest > 0.0 && seconds > timers * longest + grace {
            let deed = format!("for {seconds:.1} s; the limit is {longest:.1} s");
            return Some(terms.breach(self.origin, (seconds, longest, "s"), &deed));
        }
        if seconds <= brief_grace {
            return None;
        }
        if self.has_false_target {
            let deed = format!("for {seconds:.1} s towards a target that is on no surface");
            return Some(terms.breach(self.origin, (seconds, 0.0, "s"), &deed));
        }
        if let Some(from) = self.wrong_entry {
            let deed =
                format!("for {seconds:.1} s straight from {from}, which it cannot start from");
            return Some(terms.breach(self.origin, (seconds, 0.0, "s"), &deed));
        }
        let wait = self.short_wait?;
        let (delay, place) = match restart::settings(seen, terms) {
            Some(settings) => (settings.restart_delay, "on the same wall "),
            None => (envelope.cooldown, ""),
        };
        let deed = format!("{place}again after {wait:.2} s; the shortest wait is {delay:.2} s");
        Some(terms.breach(self.origin, (wait, delay.into(), "s"), &deed))
    }

    /// Where momentum is kept, the most that it can lift the character in the whole stay.
    fn check_height(&self, seen: &Observation<'_>, terms: &Terms<'_>) -> Option<Breach> {
        let envelope = Some(terms.envelope).filter(|it| it.keeps_momentum)?;
        let coast =
            seen.powers.coast(self.start_rise) / f64::from(envelope.gravity_scale).max(1e-3);
        let limit =
            coast + f64::from(envelope.max_climb_speed) * self.seconds + seen.powers.step_height;
        let climbed = seen.stride.to.location.z - self.start_height;
        (climbed > limit && !seen.is_as_replayed()).then(|| {
            let deed = format!("{climbed:.0} cm upward in one go; the limit is {limit:.0} cm");
            terms.breach(self.origin, (climbed, limit, "cm"), &deed)
        })
    }

    fn check_pace(&mut self, seen: &Observation<'_>, terms: &Terms<'_>) -> Option<Breach> {
        let (stride, envelope) = (seen.stride, terms.envelope);
        let speed = stride.mean_velocity().length();
        let before = self.speed.replace(speed).filter(|_| self.seconds > 0.0)?;
        let is_free = stride.to.footing == Footing::Air && !seen.comparison.passage.collided;
        let is_explained = stride.from.posture != stride.to.posture
            || (seen.is_as_replayed() && seen.comparison.slip.length() <= SAME_STEP);
        let caps = [
            (
                &mut self.run,
                AHEAD,
                stride.run(),
                envelope.max_speed,
                !envelope.keeps_momentum,
                "cm/s",
                "",
            ),
            (
                &mut self.rise,
                AHEAD,
                stride.rise(),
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
        caps.into_iter().find_map(|(overdraft, size, taken, limit, applies, unit, way)| {
            let (seconds, limit) = (stride.seconds, f64::from(limit));
            let draw = Draw {
                origin: stride.origin,
                seconds,
                taken,
                allowed: limit * seconds,
                refill: 0.03 * limit * seconds,
            };
            (applies && !is_explained && overdraft.exceeds(size, draw)).then(|| {
                let measured = overdraft.taken / overdraft.seconds;
                let deed = format!("at {measured:.0} {unit}{way}; the limit is {limit:.0} {unit}");
                terms.breach(overdraft.origin, (measured, limit, unit), &deed)
            })
        })
    }
}
