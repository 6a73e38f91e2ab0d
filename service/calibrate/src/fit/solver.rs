//! Finds the values under which replays come nearest to the claims.
//!
//! The cost of a claim is `ln(1 + (error / scale)²)`, which all but ignores one far beyond the
//! scale: a wall that is not known, a lost move, a correction. The scale starts wide, to find the
//! right valley, and narrows to the claims' own rounding.

use nalgebra::{DMatrix, DVector};
use surefoot_sim::{Character, DVec3, Settings};

use super::keys::Key;
use crate::arena::Arena;
use crate::numbers::spread;
use crate::window::Window;

/// The scales, in cm.
pub(super) const SCALES: [f64; 5] = [5.0, 1.5, 0.4, 0.12, 0.04];
const STEPS_PER_SCALE: usize = 8;
/// The change by which a slope is measured, as a share of a key's scale.
const NUDGE: f64 = 2e-4;
/// A replay that a nudge moves further than this, in cm, has taken another branch, and has no slope.
const JUMP: f64 = 0.3;

/// Some windows, and the part of their errors that counts.
pub(super) struct Problem<'a> {
    pub(super) arena: &'a mut Arena,
    pub(super) windows: Vec<Window<'a>>,
    /// 1 for each axis that counts, and 0 for the others.
    pub(super) axes: DVec3,
}

/// Some settings, and how far each claim is from its replay under them.
#[derive(Clone)]
pub(super) struct Trial {
    pub(super) settings: Settings,
    pub(super) errors: Vec<DVec3>,
}

fn cost(error: DVec3, scale: f64) -> f64 {
    (error.length_squared() / (scale * scale)).ln_1p()
}

impl Trial {
    pub(super) fn cost(&self, scale: f64) -> f64 {
        self.errors.iter().map(|&error| cost(error, scale)).sum()
    }

    /// Whether the claims speak clearly for these settings and against `other`. Only claims on
    /// which the two differ have a say.
    pub(super) fn beats(&self, other: &Self) -> bool {
        /// Replays nearer each other than this, in cm, cannot be told apart.
        const APART: f64 = 0.12;
        /// A claim speaks for the replay that is this many times nearer to it.
        const NEARER: f64 = 4.0;

        let (mut voters, mut ayes, mut noes) = (0, 0, 0);
        for (own, other) in self.errors.iter().zip(&other.errors) {
            if own.distance(*other) > APART {
                voters += 1;
                ayes += usize::from(NEARER * own.length() < other.length());
                noes += usize::from(NEARER * other.length() < own.length());
            }
        }
        // A handful must be nearly of one mind. Among many, most may be spoilt by walls or loss.
        let is_enough = (ayes >= 5 && 3 * ayes >= 2 * voters) || (ayes >= 20 && 5 * ayes >= voters);
        is_enough && ayes > 2 * noes
    }
}

impl Problem<'_> {
    /// `None` if the settings are not valid.
    pub(super) fn attempt(&mut self, settings: Settings) -> Option<Trial> {
        let (character, mut errors) = (Character::new(settings.clone()).ok()?, Vec::new());
        for window in &self.windows {
            self.arena.replay(&character, window, |_, error| errors.push(error * self.axes));
        }
        Some(Trial { settings, errors })
    }

    /// The better of a search near `start`, and one across each key's whole range.
    pub(super) fn search(&mut self, start: Settings, keys: &[Key]) -> Option<Trial> {
        /// Windows that it takes to find the right valley.
        const ROUGH_WINDOWS: usize = 80;
        let windows = spread(&self.windows, ROUGH_WINDOWS);
        let mut rough = Problem { arena: self.arena, windows, axes: self.axes };
        let start = rough.attempt(start)?;

        let mut far = start.clone();
        for key in keys {
            let from = far.settings.clone();
            for trial in key.grid().filter_map(|value| rough.attempt(key.with(&from, value))) {
                // A key that makes no real difference stays where it is.
                if trial.cost(SCALES[0]) < 0.99 * far.cost(SCALES[0]) {
                    far = trial;
                }
            }
        }
        let far = rough.descend(far, keys, &SCALES[..4]);
        let near = rough.descend(start, keys, &SCALES[3..4]);

        let (far, near) = (self.attempt(far.settings)?, self.attempt(near.settings)?);
        let best = if far.cost(SCALES[3]) < near.cost(SCALES[3]) { far } else { near };
        Some(self.descend(best, keys, &SCALES[3..]))
    }

    /// Decides for each window whether its long moves were long frames, or hide lost moves.
    ///
    /// The engine's steps are first-order, so one move ends a little further than its two halves.
    /// That is too small for an outlier and always the same way, and would bend the fit by 1%.
    pub(super) fn allow_for_loss(&mut self, whole: Trial, keys: &[Key]) -> Option<Trial> {
        let scale = SCALES[4];
        self.windows.iter_mut().for_each(|window| window.has_losses = true);
        let split = self.attempt(whole.settings.clone())?;
        let split = self.descend(split, keys, &SCALES[4..]);
        let best = if split.cost(scale) < whole.cost(scale) { split } else { whole };

        let character = Character::new(best.settings.clone()).ok()?;
        for window in &mut self.windows {
            let [whole, split] = [false, true].map(|has_losses| {
                let mut sum = 0.0;
                let add = |_: &_, error| sum += cost(error * self.axes, scale);
                self.arena.replay(&character, &Window { has_losses, ..*window }, add);
                sum
            });
            window.has_losses = split < whole;
        }
        let best = self.attempt(best.settings)?;
        Some(self.descend(best, keys, &SCALES[4..]))
    }

    /// Goes downhill at each of `scales` in turn.
    pub(super) fn descend(&mut self, mut best: Trial, keys: &[Key], scales: &[f64]) -> Trial {
        for &scale in scales {
            for _ in 0..STEPS_PER_SCALE {
                let Some(next) = self.step(&best, keys, scale) else { break };
                let has_arrived = next.cost(scale) > 0.995 * best.cost(scale);
                best = next;
                if has_arrived {
                    break;
                }
            }
        }
        best
    }

    /// One Levenberg–Marquardt step, with each claim weighted as the cost implies.
    fn step(&mut self, from: &Trial, keys: &[Key], scale: f64) -> Option<Trial> {
        let weight = |error: &DVec3| 1.0 / (scale * scale + error.length_squared());
        let weights: Vec<_> = from.errors.iter().map(weight).collect();
        let product = |one: &[DVec3], other: &[DVec3]| -> f64 {
            one.iter().zip(other).zip(&weights).map(|((a, b), weight)| a.dot(*b) * weight).sum()
        };

        let mut columns = Vec::new();
        for key in keys.iter().filter(|key| !key.is_known) {
            let Some(slopes) = self.slopes(from, key) else { continue };
            let (value, downhill) = (key.get(&from.settings), -product(&slopes, &from.errors));
            let is_cornered =
                if downhill > 0.0 { value >= key.most * (1.0 - 1e-6) } else { value <= key.least };
            if !is_cornered && product(&slopes, &slopes) > 1.0 {
                columns.push((key, slopes, downhill));
            }
        }
        let size = Some(columns.len()).filter(|&size| size > 0)?;
        let normal =
            DMatrix::from_fn(size, size, |row, at| product(&columns[row].1, &columns[at].1));
        let downhill = DVector::from_fn(size, |row, _| columns[row].2);

        [1e-5, 1e-2, 1.0].into_iter().find_map(|damping| {
            let damped = &normal + DMatrix::from_diagonal(&normal.diagonal()) * damping;
            let changes = damped.cholesky()?.solve(&downhill);
            let mut settings = from.settings.clone();
            for ((key, ..), change) in columns.iter().zip(changes.iter()) {
                let value = key.get(&settings) + change.clamp(-1.0, 1.0) * key.scale(&settings);
                settings = key.with(&settings, value.min(key.most).max(key.least));
            }
            self.attempt(settings).filter(|next| next.cost(scale) < from.cost(scale))
        })
    }

    /// How each error changes with a key, in cm for a change of its whole scale.
    fn slopes(&mut self, from: &Trial, key: &Key) -> Option<Vec<DVec3>> {
        let (value, scale) = (key.get(&from.settings), key.scale(&from.settings));
        let nudge = if value + NUDGE * scale > key.most { -NUDGE } else { NUDGE };
        let nudged = self.attempt(key.with(&from.settings, value + nudge * scale))?;
        let slope = |(after, before): (&DVec3, &DVec3)| {
            if after.distance(*before) < JUMP { (after - before) / nudge } else { DVec3::ZERO }
        };
        Some(nudged.errors.iter().zip(&from.errors).map(slope).collect())
    }
}
