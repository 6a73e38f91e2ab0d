//! Fits gravity and jumps, by heights alone.

use surefoot_sim::{Character, DVec3, Input, Settings};

use super::keys::{self, Key};
use super::solver::{Problem, SCALES, Trial};
use crate::numbers::{quantile, share};
use crate::play::Sample;
use crate::report::{Finding, Parameter};
use crate::window::{Window, needs_no_level};

pub(super) fn fit_heights(
    problem: &mut Problem<'_>,
    _: &Sample,
    given: &Settings,
) -> Option<(Settings, Vec<Parameter>)> {
    keep_free_flight(problem, given)?;
    let keys = [keys::GRAVITY, keys::JUMP, keys::TERMINAL_VELOCITY];
    let best = problem.search(given.clone(), &keys)?;
    let (mut best, mut hold) = (try_higher_jumps(problem, best, &keys)?, None);

    // A client stops sending the jump flag when the hold time is up, so the flags give a bound.
    let mut holds: Vec<_> = problem.windows.iter().filter_map(held_for).collect();
    let longest = quantile(&mut holds, 1.0).filter(|&it| it > keys::JUMP_HOLD.get(given));
    if let Some(longest) = longest {
        let held =
            problem.search(keys::JUMP_HOLD.with(given, (longest * 100.0).ceil() / 100.0), &keys)?;
        if held.beats(&best) {
            hold = Some(keys::JUMP_HOLD.parameter(given, &held.settings, Finding::Bounded));
            best = held;
        }
    }
    let (settings, mut parameters) = problem.settle(best, given, &keys);
    parameters.extend(hold);
    Some((settings, parameters))
}

/// Drops the windows whose level path shows that they touched something. A slide along a wall loses
/// a little height in every move, which looks just like a weaker jump.
fn keep_free_flight(problem: &mut Problem<'_>, settings: &Settings) -> Option<()> {
    /// In cm.
    const STRAY: f64 = 0.5;
    let (character, mut free) = (Character::new(settings.clone()).ok()?, problem.windows.clone());
    free.retain(|window| {
        // A jump's own window has no lead-in, so the one that follows its take-off stands for it.
        let flight = if window.lead == window.start {
            Window::at(window.clip, window.start + 1, needs_no_level)
        } else {
            Some(*window)
        };
        let mut worst = 0.0_f64;
        if let Some(flight) = flight {
            let note = |_: &_, error: DVec3| worst = worst.max(error.truncate().length());
            problem.arena.replay(&character, &flight, note);
        }
        worst < STRAY
    });
    // If hardly any are free, it is the steering that is wrong, and heights do not depend on it.
    if share(free.len(), problem.windows.len()) >= 0.15 {
        problem.windows = free;
    }
    Some(())
}

/// A graze leaves no trace in the level path, and a search may settle among such jumps. They are
/// all lower than the free ones, so it starts again from the speeds of the higher jumps.
fn try_higher_jumps(problem: &mut Problem<'_>, mut best: Trial, keys: &[Key]) -> Option<Trial> {
    /// Only free jumps fit this closely, in cm.
    const EXACT: f64 = 0.01;
    let (found, mut speeds) = (Character::new(best.settings.clone()).ok()?, Vec::new());
    for jump in problem.windows.iter().filter(|window| window.lead == window.start) {
        let (take_off, mut excess) = (jump.claims()[0].time, 0.0);
        problem
            .arena
            .replay(&found, jump, |claim, error| excess = error.z / (claim.time - take_off));
        speeds.push(keys::JUMP.get(found.settings()) + excess);
    }
    for speed in [0.6, 0.75, 0.9].into_iter().filter_map(|rank| quantile(&mut speeds, rank)) {
        let is_higher = speed > 1.002 * keys::JUMP.get(&best.settings);
        let start = is_higher.then(|| problem.attempt(keys::JUMP.with(found.settings(), speed)));
        let other = start.flatten().map(|start| problem.descend(start, keys, &SCALES[3..]));
        best = other.filter(|it| it.cost(EXACT) < best.cost(EXACT)).unwrap_or(best);
    }
    Some(best)
}

/// For how long a window's jump was held, in seconds, if that was for more than one move.
fn held_for(window: &Window<'_>) -> Option<f64> {
    let Window { clip, lead, start, .. } = *window;
    let steps = (start + 1..clip.claims.len()).flat_map(|index| clip.steps_to(index));
    let is_held = |input: &Input| input.has(Input::JUMP);
    let held = steps.skip_while(|it| lead == start && !is_held(&it.input));
    let held: Vec<_> = held.take_while(|it| is_held(&it.input)).map(|it| it.seconds).collect();
    (lead == start && held.len() > 1).then(|| held.iter().sum::<f32>().into())
}
