//! Holds Surefoot's simulation against a game's honest play, and fits a profile to it.
//!
//! It needs only the clients' claims. Short *windows* of play are replayed from where the client
//! said that it was, so that a lost packet or a correction spoils one window and no more.
//!
//! The crate does no I/O and reads no clock. Gather a [`Play`], and [`calibrate`] its [`Sample`].

mod agreement;
mod arena;
mod envelopes;
mod fit;
mod level;
mod numbers;
mod play;
mod report;
mod window;

use std::sync::Arc;

use surefoot_sim::{Character, Level, SettingsError};

pub use self::level::{Placement, rank_placements};
pub use self::play::{Play, Sample};
pub use self::report::{
    Calibration, Closeness, Fault, Finding, ModeAgreement, Parameter, Place, ProposedEnvelope,
    UnexplainedFlag,
};

/// Fits the sample's settings to its play, on `level` if there is one.
///
/// `given` is the level that agreement before fitting is measured on: the same one, unless
/// [`rank_placements`] has found it a better place.
pub fn calibrate(
    sample: &Sample,
    given: Option<&Arc<Level>>,
    level: Option<&Arc<Level>>,
) -> Result<Calibration, SettingsError> {
    let mut settings = sample.settings.clone();
    let mut parameters = level::fit_capsule(sample, level, &mut settings);
    parameters.extend(fit::fit_motion(sample, &mut settings));
    parameters.push(level::fit_step_height(sample, level, &mut settings));
    let envelopes = envelopes::propose(sample, level, &mut settings)?;

    let (before, after) = (Character::new(sample.settings.clone())?, Character::new(settings)?);
    let (agreement, flags) = agreement::measure(sample, (&before, given), (&after, level));
    let places = level.map(|level| level::find_places(sample, level, &after)).unwrap_or_default();
    let settings = after.settings().clone();
    Ok(Calibration { settings, agreement, parameters, places, flags, envelopes })
}
