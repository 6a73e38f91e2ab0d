//! Bounds the step height by the ledges that players get onto, and those that stop them.

use std::sync::Arc;

use surefoot_sim::{Character, Level, Mode, Settings};

use crate::agreement::threshold;
use crate::arena::Arena;
use crate::numbers::spread;
use crate::play::{Claim, Sample};
use crate::report::{Finding, Parameter};
use crate::window::Window;

/// Windows that are looked through for ledges, and the most that are then tried at every height.
const MOST_WINDOWS: [usize; 2] = [1_500, 60];
/// Heights are tried at this spacing, in cm, up to the capsule's half-height or a little more.
const SPACING: f32 = 5.0;
/// One window may be a fault of the level, or chance.
const LEAST_WINDOWS: usize = 3;

pub(crate) fn fit_step_height(
    sample: &Sample,
    level: Option<&Arc<Level>>,
    settings: &mut Settings,
) -> Parameter {
    let given = settings.movement.max_step_height;
    let found = level.and_then(|level| search(sample, level, settings));
    let (finding, value) = found.unwrap_or((Finding::NotShown, given));
    settings.movement.max_step_height = value;
    let shown_by = "ledges just under and just over it, with a level";
    Parameter { name: "max_step_height", given, value, finding, shown_by }
}

fn search(sample: &Sample, level: &Arc<Level>, settings: &Settings) -> Option<(Finding, f32)> {
    let given = settings.movement.max_step_height;
    let highest = (1.25 * settings.movement.capsule_half_height).max(given);
    let spacing = SPACING * (highest / 150.0).ceil();
    let mut arena = Arena::new(Some(level))?;
    let mut agreeing = |height: f32, windows: &[Window<'_>]| {
        let mut settings = settings.clone();
        settings.movement.max_step_height = height;
        let character = Character::new(settings).ok()?;
        let agrees = |window| {
            let mut worst = 0.0_f64;
            arena.replay(&character, window, |_, error| worst = worst.max(error.length()));
            worst <= threshold(&character)
        };
        Some(windows.iter().map(agrees).collect::<Vec<_>>())
    };

    // Only a walker who changes height or pushes against something can have met a ledge.
    let mut windows = Window::tiles(&sample.clips, |from, to| {
        from.mode == Mode::Walking && matches!(to.mode, Mode::Walking | Mode::Falling)
    });
    windows.retain(|window| {
        let first = window.claims()[0].location.z;
        let tells = |it: &Claim| it.pressing.is_some() || (it.location.z - first).abs() > 2.0;
        window.claims().iter().any(tells)
    });
    let windows = spread(&windows, MOST_WINDOWS[0]);
    let [low, usual, high] = [spacing, given, highest].map(|height| agreeing(height, &windows));
    let (low, usual, high) = (low?, usual?, high?);
    // Those that the given height gets wrong, and those that it alone gets right, have equal room.
    let telling = |is_right: bool| {
        let differs =
            |&at: &usize| usual[at] == is_right && (low[at] != is_right || high[at] != is_right);
        spread(
            &Vec::from_iter((0..windows.len()).filter(differs).map(|at| windows[at])),
            MOST_WINDOWS[1],
        )
    };
    let windows = [telling(true), telling(false)].concat();

    let mut score = |height| Some(agreeing(height, &windows)?.iter().filter(|&&it| it).count());
    let for_given = score(given)?;
    let heights = (1..=(highest / spacing) as u16).map(|step| f32::from(step) * spacing);
    let scores: Vec<_> =
        heights.map(|height| Some((height, score(height)?))).collect::<Option<_>>()?;
    let best = scores.iter().map(|it| it.1).max()?;
    let is_good = |score: usize| score + LEAST_WINDOWS > best;
    let mut good = scores.iter().filter(|it| is_good(it.1)).map(|it| it.0);
    let least = good.next()?;
    let most = good.next_back().unwrap_or(least);
    if is_good(for_given) {
        let is_narrow = most - least <= 2.0 * spacing;
        return is_narrow.then_some((Finding::Confirmed, given));
    }
    // Too high a step accuses nobody, so the top of the range is taken if the play shows one.
    let mut tops = scores.iter().filter(|it| it.1 == best).map(|it| it.0);
    let value = if most + spacing <= highest { tops.next_back() } else { tops.next() };
    Some((Finding::Bounded, value?))
}
