//! What a clip's path says by itself, with no level and no settings.

use surefoot_sim::{DVec3, Input, Mode};

use super::Clip;
use crate::numbers::quantile;

/// The most that rounding adds to the distance between two claims, in cm.
const ROUNDING: f64 = 0.02;
/// Less gravity than this, in cm/s², cannot be told from a change of slope.
const LEAST_GRAVITY: f64 = 100.0;
/// A push that moves nothing for this long, in seconds, has met something.
const PRESSING_TIME: f64 = 0.15;

/// Tells walking from falling by the heights, for a log that gives no modes.
pub(super) fn infer_modes(clip: &mut Clip) {
    let count = clip.claims.len();
    let seconds = |to: usize| clip.claims[to].time - clip.claims[to - 1].time;
    let climb = |to: usize| clip.velocity(to - 1, to).z;
    // How much faster it sinks than on the way to the claim before, and how much of that is noise.
    let sinking =
        |to: usize| (climb(to - 1) - climb(to), ROUNDING / seconds(to).min(seconds(to - 1)));
    let drops = |to: usize| to < count && sinking(to).0 > LEAST_GRAVITY * seconds(to);

    let mut is_airborne = vec![false; count];
    for index in 1..count {
        let jumps = clip.claims[index].has(Input::JUMP) && climb(index) > ROUNDING / seconds(index);
        let falls = || {
            let (gain, noise) = sinking(index);
            let is_level = climb(index) == 0.0 && climb(index - 1) == 0.0;
            (is_airborne[index - 1] && gain > -noise && !is_level) || (index..index + 4).all(drops)
        };
        is_airborne[index] = jumps || (index > 1 && falls());
    }
    for (claim, is_airborne) in clip.claims.iter_mut().zip(is_airborne) {
        claim.mode = if is_airborne { Mode::Falling } else { Mode::Walking };
    }
}

/// Marks the moves that are so much longer than those around them that they may stand for several.
pub(super) fn count_parts(clip: &mut Clip) {
    /// Moves over which a frame rate is taken to hold.
    const STRETCH: usize = 64;
    /// One frame is seldom this many times the usual length, and two seldom less.
    const LONG: f64 = 1.4;
    for steps in clip.steps.chunks_mut(STRETCH) {
        let mut lengths: Vec<_> = steps.iter().map(|step| f64::from(step.seconds)).collect();
        let Some(usual) = quantile(&mut lengths, 0.4).filter(|&it| it > 0.0) else { continue };
        for step in steps.iter_mut().filter(|step| f64::from(step.seconds) > LONG * usual) {
            step.parts = (f64::from(step.seconds) / usual).round().clamp(2.0, 8.0) as u8;
        }
    }
}

/// Marks the claims at which a player pushes one way and does not go that way. With nothing there,
/// their path would bend towards their input.
pub(super) fn find_pressing(clip: &mut Clip) {
    for first in 0..clip.claims.len() {
        let Some(last) = clip.after(first, PRESSING_TIME).map(|it| it.max(first + 3)) else {
            break;
        };
        let Some(push) = blocked_push(clip, first, last) else { continue };
        for claim in &mut clip.claims[first + 1..last] {
            match claim.mode {
                Mode::Walking => claim.pressing = Some(push),
                _ => claim.is_scraping = true,
            }
        }
    }
}

fn blocked_push(clip: &Clip, first: usize, last: usize) -> Option<DVec3> {
    /// The sine of the least angle between the input and a wall that it slides along.
    const LEAST_PUSH: f64 = 0.3;

    let claims = clip.claims.get(first..=last)?;
    // Further than this, in cm, is getting somewhere. Air control is weak, so little counts there.
    let stuck = match claims[0].mode {
        Mode::Walking => 0.3,
        Mode::Falling => ROUNDING,
        _ => return None,
    };
    let flat = |vector: DVec3| vector.with_z(0.0);
    let (start, wish) = (claims[0].location, flat(claims[0].input.acceleration).try_normalize()?);
    let travel = flat(clip.claims[last].location - start);
    let push =
        if travel.length() < stuck { wish } else { wish.reject_from(travel).try_normalize()? };
    let is_held = claims.iter().all(|claim| {
        claim.mode == claims[0].mode
            && flat(claim.input.acceleration).normalize_or_zero().dot(push) > LEAST_PUSH
            && (claim.location - start).dot(push).abs() < stuck
    });
    is_held.then_some(push)
}
