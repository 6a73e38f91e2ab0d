//! What is peculiar to the wall run: the wait before the same wall, and runs that name no mode.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Capsule, Character, DVec3, Mode, Surroundings, WallRunSettings};

use super::surfaces::{Surfaces, claimed_normal};
use super::{EnvelopeLimits, ModeInterval, Observation};
use crate::reach::envelope_of;
use crate::{ClientMove, Rule};

/// How far the normal that a run ended on may be from the nearest wall's, in degrees.
const RESTART_SLACK: f64 = 10.0;

/// A character that rises or sinks more slowly than this is running level, in cm/s.
const LEVEL_SPEED: f64 = 25.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Finished {
    normal: DVec3,
    pub(super) seconds_ago: f64,
}

/// The wall run's settings, if that is what `limits` are for.
pub(super) fn settings<'a>(
    seen: &Observation<'a>,
    limits: &EnvelopeLimits<'_>,
) -> Option<&'a WallRunSettings> {
    seen.character.settings().abilities.wall_run.as_ref().filter(|_| limits.rule == Rule::WallRun)
}

/// Whether a run could start on one of `walls` right after a run on a wall with this normal.
pub(super) fn offers_another(walls: &Surfaces, normal: DVec3, settings: &WallRunSettings) -> bool {
    walls.angles_from(normal).any(|angle| angle + RESTART_SLACK >= settings.restart_angle.into())
}

impl Finished {
    pub(super) fn of(stay: &ModeInterval, seen: &Observation<'_>) -> Option<Self> {
        let settings = seen.character.settings().abilities.wall_run.as_ref()?;
        // Without a claimed mode, the top of a jump looks like a very short run.
        let is_real = seen.sent.mode.is_some() || stay.seconds > seen.rules().wall_run.grace.into();
        // One that a correction or a bend cut short may go on at once, as on another wall.
        let was_given_up = !seen.sent.input.has(settings.flag)
            || stay.seconds + seen.segment.seconds >= settings.max_duration.into();
        let counts =
            is_real && was_given_up && !stay.in_corner && stay.custom_mode == settings.custom_mode;
        Some(Self { normal: stay.normal.filter(|_| counts)?, seconds_ago: 0.0 })
    }

    /// The wait before a run that begins now, in seconds, if it was too short.
    pub(super) fn short_wait(
        self,
        seen: &Observation<'_>,
        limits: &EnvelopeLimits<'_>,
        settings: &WallRunSettings,
        walls: &Surfaces,
    ) -> Option<f64> {
        let wait = self.seconds_ago + seen.segment.seconds;
        let is_short = wait + limits.grace / 2.0 < settings.restart_delay.into();
        (is_short && !offers_another(walls, self.normal, settings)).then_some(wait)
    }
}

/// The wall run's mode, if an airborne client that claims none acts as if it were on a wall: it
/// holds the flag, keeps its height, and either names a wall or has one in reach.
pub(crate) fn is_wall_running(
    character: &Character,
    world: &mut Surroundings,
    capsule: Capsule,
    sent: &ClientMove<'_>,
    vertical_speed: f64,
) -> Option<Mode> {
    let settings = character.settings().abilities.wall_run.as_ref()?;
    let mode = Mode::Custom(settings.custom_mode);
    let (_, envelope) = envelope_of(character, mode)?;
    (sent.input.has(settings.flag)
        && vertical_speed.abs() < LEVEL_SPEED
        && (claimed_normal(envelope, sent.custom).is_some()
            || Surfaces::in_reach(world, envelope, capsule).nearest().is_some()))
    .then_some(mode)
}
