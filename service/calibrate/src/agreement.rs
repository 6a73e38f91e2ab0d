//! How near replays come to the claims, before and after fitting.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_sim::{Character, Input, Level, Mode};

use crate::arena::Arena;
use crate::numbers::{quantile, share, spread};
use crate::play::{Claim, Sample};
use crate::report::{Closeness, ModeAgreement, UnexplainedFlag};
use crate::window::{Window, needs_no_level};

/// Windows that are replayed of each mode. It gives a share to about 1%.
const MOST_WINDOWS: usize = 1_000;

type Setup<'a> = (&'a Character, Option<&'a Arc<Level>>);

/// One claim held against a replay.
struct Comparison {
    mode: Mode,
    /// Every flag of its window.
    flags: u8,
    /// In cm.
    error: f64,
}

pub(crate) fn measure(
    sample: &Sample,
    before: Setup<'_>,
    after: Setup<'_>,
) -> (Vec<ModeAgreement>, Vec<UnexplainedFlag>) {
    let (character, level) = after;
    let allows = |from: &Claim, to: &Claim| match level {
        Some(_) => character.simulates(from.mode) && character.simulates(to.mode),
        None => needs_no_level(from, to),
    };
    let mut by_mode = BTreeMap::<_, Vec<_>>::new();
    for tile in Window::tiles(&sample.clips, allows) {
        by_mode.entry(tile.claims()[0].mode.packed()).or_default().push(tile);
    }
    let windows: Vec<_> = by_mode.values().flat_map(|all| spread(all, MOST_WINDOWS)).collect();
    let (before, after) = (compare(&windows, before), compare(&windows, after));

    let threshold = threshold(character);
    let mut modes = BTreeMap::new();
    for claim in sample.claims() {
        modes.entry(claim.mode.packed()).or_insert((claim.mode, 0)).1 += 1;
    }
    let of_mode = |(mode, claims): (Mode, usize)| {
        let [before, after] =
            [&before, &after].map(|all| closeness(all, threshold, |it| it.mode == mode));
        ModeAgreement { mode: mode.to_string(), claims, before, after }
    };
    (modes.into_values().map(of_mode).collect(), unexplained_flags(&after, threshold))
}

/// The distance beyond which the game's server corrects a client, in cm.
pub(crate) fn threshold(character: &Character) -> f64 {
    f64::from(character.settings().network.max_position_error_squared).sqrt()
}

fn compare(windows: &[Window<'_>], (character, level): Setup<'_>) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    let Some(mut arena) = Arena::new(level) else { return comparisons };
    for window in windows {
        let flags = window.claims().iter().fold(0, |flags, claim| flags | claim.flags);
        arena.replay(character, window, |claim, error| {
            comparisons.push(Comparison { mode: claim.mode, flags, error: error.length() });
        });
    }
    comparisons
}

fn closeness(
    all: &[Comparison],
    threshold: f64,
    counts: impl Fn(&Comparison) -> bool,
) -> Option<Closeness> {
    let mut errors: Vec<_> = all.iter().filter(|it| counts(it)).map(|it| it.error).collect();
    let (compared, near) = (errors.len(), errors.iter().filter(|&&it| it <= threshold).count());
    let median_error = quantile(&mut errors, 0.5)?;
    Some(Closeness { compared, share: share(near, compared), median_error })
}

fn unexplained_flags(all: &[Comparison], threshold: f64) -> Vec<UnexplainedFlag> {
    /// Fewer claims than this, a second or so, may be bad luck.
    const LEAST_CLAIMS: usize = 50;
    let bits = (0..8).map(|bit| 1 << bit).filter(|&flag| flag != Input::JUMP);
    let judge = |flag: u8| {
        let share = |is_set| {
            let found = closeness(all, threshold, |it| (it.flags & flag != 0) == is_set)?;
            (found.compared >= LEAST_CLAIMS).then_some(found.share)
        };
        let (with, without) = (share(true)?, share(false)?);
        (with < 0.6 * without).then_some(UnexplainedFlag { flag, with, without })
    };
    bits.filter_map(judge).collect()
}
