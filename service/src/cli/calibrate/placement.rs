//! Tries the other axes and the likely scales on a level that does not fit its play.

use std::sync::Arc;

use serde::Serialize;
use surefoot_calibrate::{Sample, rank_placements};
use surefoot_formats::{Axes, ImportOptions, LevelFormat, encode_level, parse_level, read_level};
use surefoot_sim::{DMat3, Level};

use super::Options;
use crate::cli::inputs::LoadedLevel;

/// Below this fit a level is not the one that was played on.
pub(super) const POOR_FIT: f64 = 0.5;
/// Another placement must fit this much better to be named.
const CLEARLY_BETTER: f64 = 0.15;

/// Scales that mistakes and units give, likeliest first: powers of ten, inches and feet.
const LIKELY_SCALES: [f64; 9] = [100.0, 0.01, 10.0, 0.1, 2.54, 30.48, 0.0254, 0.3048, 1000.0];
/// Scales that people choose, in hundredths. Each is tried at several powers of ten.
const CHOSEN_SCALES: [u16; 13] = [200, 500, 150, 125, 250, 400, 300, 800, 750, 120, 600, 110, 900];

/// How well the level lies under the players, from 0 to 1.
#[derive(Serialize)]
pub(super) struct LevelFit {
    #[serde(flatten)]
    pub(super) given: Choice,
    /// What fits clearly better, and was used for everything after fitting.
    pub(super) better: Option<Choice>,
    /// Whether the level is a recording's, which is in Unreal space already.
    pub(super) recorded: bool,
}

#[derive(Serialize)]
pub(super) struct Choice {
    pub(super) axes: String,
    pub(super) scale: f64,
    pub(super) fit: f64,
}

/// The level's fit if the play has enough walking to tell, and the level as it fits better.
pub(super) fn review(
    sample: &Sample,
    given: &LoadedLevel,
    options: &Options,
) -> anyhow::Result<(Option<LevelFit>, Option<Arc<Level>>)> {
    let recorded = options.level.is_none();
    let choices = choices(given.axes, if recorded { 1.0 } else { options.space.scale });
    let matrix = |&(axes, scale): &(Axes, f64)| axes.to_unreal() * scale;
    let undo = matrix(&choices[0]).inverse();
    let changes: Vec<DMat3> = choices.iter().map(|choice| matrix(choice) * undo).collect();
    let rank = |changes| rank_placements(sample, &given.source, &given.level, changes);
    let describe = |(axes, scale): (Axes, f64), fit| Choice { axes: axes.to_string(), scale, fit };

    let Some(own) = rank(&changes[..1]).pop() else { return Ok((None, None)) };
    let mut found = LevelFit { given: describe(choices[0], own.fit), better: None, recorded };
    let needed = (own.fit + CLEARLY_BETTER).max(POOR_FIT);
    let ranking = if needed <= 1.0 { rank(&changes) } else { Vec::new() };
    let Some(best) = ranking.first().filter(|best| best.fit >= needed) else {
        return Ok((Some(found), None));
    };

    let (axes, scale) = choices[best.index];
    let import = ImportOptions::new(Some(axes), scale);
    let read = match &options.level {
        Some(path) => read_level(path, &import)?,
        None => parse_level(&encode_level(&given.source)?, LevelFormat::NativeBinary, &import)?,
    };
    found.better = Some(describe((axes, scale), best.fit));
    Ok((Some(found), Some(Arc::new(Level::new(&read.source)?))))
}

/// The given axes and scale, and then the others from the likeliest down.
fn choices(given_axes: Axes, given_scale: f64) -> Vec<(Axes, f64)> {
    let chosen = [1e2, 1e3, 1e1, 1e4, 1e0]
        .into_iter()
        .flat_map(|divisor| CHOSEN_SCALES.map(|hundredths| f64::from(hundredths) / divisor));
    let scales = [1.0, given_scale].into_iter().chain(LIKELY_SCALES).chain(chosen);
    let axes = || [given_axes].into_iter().chain(Axes::ALL.iter().copied());

    let mut choices = vec![(given_axes, given_scale)];
    for (axes, scale) in scales.flat_map(|scale| axes().map(move |axes| (axes, scale))) {
        let matrix = axes.to_unreal() * scale;
        let is_same =
            |it: &(Axes, f64)| (it.0.to_unreal() * it.1).abs_diff_eq(matrix, scale * 1e-6);
        if !choices.iter().any(is_same) {
            choices.push((axes, scale));
        }
    }
    choices
}
