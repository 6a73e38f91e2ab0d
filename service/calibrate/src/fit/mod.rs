//! Fits the parameters of walking, jumping and falling.
//!
//! This is done in the open even if there is a level, so that a wrong level cannot bend them.

mod evidence;
mod heights;
mod keys;
mod situations;
mod solver;

use surefoot_sim::{DVec3, Settings};

use self::heights::fit_heights;
use self::keys::Key;
use self::situations::{Situation, Situations};
use self::solver::{Problem, SCALES};
use crate::arena::Arena;
use crate::numbers::{quantile, roundest, share};
use crate::play::Sample;
use crate::report::{Finding, Parameter};

const LEVEL_AXES: DVec3 = DVec3::new(1.0, 1.0, 0.0);

pub(crate) fn fit_motion(sample: &Sample, settings: &mut Settings) -> Vec<Parameter> {
    use Situation::*;
    type Fit = fn(&mut Problem<'_>, &Sample, &Settings) -> Option<(Settings, Vec<Parameter>)>;
    // Each stage builds on those before it.
    let stages: [(Fit, _, &[_]); 4] = [
        (fit_ground, LEVEL_AXES, &[Running, Starting, Turning, Stopping]),
        // Apart, since a game's slide would pass for a change in braking.
        (fit_crouch, LEVEL_AXES, &[Crouching]),
        (fit_air, LEVEL_AXES, &[Steering, Coasting]),
        (fit_heights, DVec3::Z, &[Jumping, Steering, Coasting, Dropping, Plunging]),
    ];

    let (situations, mut parameters) = (Situations::of(sample), Vec::new());
    let Some(mut arena) = Arena::new(None) else { return parameters };
    for (fit, axes, wanted) in stages {
        let mut problem = Problem { arena: &mut arena, windows: situations.windows(wanted), axes };
        if let Some((fitted, found)) = fit(&mut problem, sample, settings) {
            *settings = fitted;
            parameters.extend(found);
        }
    }
    parameters
}

fn fit_ground(
    problem: &mut Problem<'_>,
    sample: &Sample,
    given: &Settings,
) -> Option<(Settings, Vec<Parameter>)> {
    // Input below the maximum lowers the top speed in proportion, so a higher maximum and a lower
    // speed look the same. What tells them apart is that players mostly push all the way.
    let mut acceleration = keys::ACCELERATION;
    let mut inputs = input_lengths(sample);
    acceleration.most = full_input(&mut inputs, acceleration.get(given));
    // Clients seldom send more than the usual maximum. Without this bound, hardly any acceleration
    // would fit best wherever they hold speeds that the profile does not know of.
    acceleration.least = quantile(&mut inputs, 0.25).unwrap_or(0.0).min(acceleration.most) / 2.0;
    let braking_friction = if given.movement.use_separate_braking_friction {
        keys::BRAKING_FRICTION
    } else {
        keys::BRAKING_FACTOR
    };
    let paced = [keys::SPEED, acceleration];
    let mut keys = [&paced[..], &[keys::FRICTION, keys::BRAKING, braking_friction]].concat();

    let best = problem.search(acceleration.with(given, acceleration.most), &keys)?;
    let mut best = problem.allow_for_loss(best, &keys)?;
    if acceleration.get(&best.settings) > 0.98 * acceleration.most {
        // The clients' own number is exact, and no fit is.
        let exact = problem.attempt(acceleration.with(&best.settings, acceleration.most))?;
        best = problem.descend(exact, &acceleration.others(&keys), &SCALES[4..]);
        acceleration.is_known = true;
        keys[1] = acceleration;
    }
    // No client sends more than its game's maximum, so that needs no other evidence.
    let is_raised = acceleration.is_known && acceleration.most > acceleration.get(given);
    let (original, raised) = (given, acceleration.with(given, acceleration.most));
    let given = if is_raised { &raised } else { original };
    let restore = |settings: Settings, key: &Key| key.with(&settings, key.get(given));
    let as_given = problem.attempt(paced.iter().fold(best.settings.clone(), restore))?;
    let best = if best.beats(&as_given) { best } else { as_given };
    let (settings, mut parameters) = problem.settle(best, given, &keys);
    if is_raised {
        parameters[1] = acceleration.parameter(original, &settings, Finding::Fitted);
    }
    Some((settings, parameters))
}

/// How hard the clients pushed on foot, in cm/s², whenever they did.
fn input_lengths(sample: &Sample) -> Vec<f64> {
    let on_foot = sample.claims().filter(|claim| claim.mode.is_ground());
    let lengths = on_foot.map(|it| it.input.acceleration.truncate().length());
    lengths.filter(|length| (1.0..=1e6).contains(length)).collect()
}

/// The acceleration that the clients send at full input, in cm/s², as far as the play shows.
fn full_input(lengths: &mut [f64], given: f64) -> f64 {
    /// The share of inputs that must be at the top for it to be a limit.
    const CROWD: f64 = 0.02;
    /// How much the wire's rounding changes an input's length, in cm/s².
    const ROUNDING: f64 = 0.15;
    let Some(top) = quantile(lengths, 1.0 - CROWD / 2.0) else { return given };
    let at_top = lengths.iter().filter(|&&it| (it - top).abs() <= 2.0 * ROUNDING).count();
    let is_limit = share(at_top, lengths.len()) >= CROWD || top > given;
    if is_limit && (top - given).abs() > ROUNDING { roundest(top, ROUNDING).into() } else { given }
}

fn fit_crouch(
    problem: &mut Problem<'_>,
    _: &Sample,
    given: &Settings,
) -> Option<(Settings, Vec<Parameter>)> {
    problem.fit(given, &[keys::CROUCHED_SPEED])
}

fn fit_air(
    problem: &mut Problem<'_>,
    _: &Sample,
    given: &Settings,
) -> Option<(Settings, Vec<Parameter>)> {
    problem.fit(given, &[keys::AIR_CONTROL, keys::AIR_BRAKING, keys::AIR_FRICTION])
}
