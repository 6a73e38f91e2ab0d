//! Keeps only the changes that the claims call for, and says how well each key is shown.

use surefoot_sim::Settings;

use super::keys::Key;
use super::solver::{Problem, SCALES, Trial};
use crate::numbers::roundest;
use crate::report::{Finding, Parameter};

/// A key is shown if the claims rule out values this far to each side, as a share of its scale.
const SHOWN_WITHIN: f64 = 0.1;
/// A fitted value may move by this share of itself to become a rounder number.
const ROUNDING: f64 = 5e-4;

impl Problem<'_> {
    /// Searches for the values of `keys`, and settles them.
    pub(super) fn fit(
        &mut self,
        given: &Settings,
        keys: &[Key],
    ) -> Option<(Settings, Vec<Parameter>)> {
        let best = self.search(given.clone(), keys)?;
        Some(self.settle(best, given, keys))
    }

    /// Takes back what `best` changes in `given` without need, and tidies the rest.
    pub(super) fn settle(
        &mut self,
        mut best: Trial,
        given: &Settings,
        keys: &[Key],
    ) -> (Settings, Vec<Parameter>) {
        let is_changed = |key: &Key, it: &Trial| key.get(&it.settings) != key.get(given);
        let is_slight = |key: &Key, it: &Trial| {
            (key.get(&it.settings) - key.get(given)).abs() < key.least_change * key.scale(given)
        };
        // Two changes may cancel out, so that neither can be taken back alone.
        let restore = |settings: Settings, key: &Key| key.with(&settings, key.get(given));
        let as_given = self.attempt(keys.iter().fold(best.settings.clone(), restore));
        best = as_given.filter(|it| !best.beats(it)).unwrap_or(best);

        let mut free = keys.to_vec();
        for key in keys.iter().rev() {
            let is_needed = is_changed(key, &best)
                && match self.alternative(&best, key, key.get(given), &free) {
                    Some(plainer) if is_slight(key, &best) || !best.beats(&plainer) => {
                        best = plainer;
                        false
                    }
                    _ => true,
                };
            if !is_needed {
                free = key.others(&free);
            }
        }
        best = self.descend(best, &free, &SCALES[4..]);
        for key in free.iter().filter(|key| !key.is_known) {
            let value = key.get(&best.settings);
            let round = roundest(value, ROUNDING * key.scale(&best.settings));
            best = self.attempt(key.with(&best.settings, round.into())).unwrap_or(best);
        }

        let mut parameters = Vec::new();
        for key in keys {
            let finding = match (is_changed(key, &best), self.is_pinned(&best, key, keys)) {
                (false, false) => Finding::NotShown,
                (false, true) => Finding::Confirmed,
                (true, true) => Finding::Fitted,
                (true, false) => {
                    best = self.nearest(best, key, key.get(given));
                    Finding::Bounded
                }
            };
            parameters.push(key.parameter(given, &best.settings, finding));
        }
        (best.settings, parameters)
    }

    /// `best` with another value for one key. Other `keys` make up for it if they can.
    fn alternative(&mut self, best: &Trial, key: &Key, value: f64, keys: &[Key]) -> Option<Trial> {
        let trial = self.attempt(key.with(&best.settings, value))?;
        if key.stands_in_for.is_empty() || !best.beats(&trial) {
            return Some(trial);
        }
        let mut others = key.others(keys);
        others.retain(|other| key.stands_in_for.contains(&other.name));
        Some(self.descend(trial, &others, &[SCALES[1], SCALES[3], SCALES[4]]))
    }

    fn is_pinned(&mut self, best: &Trial, key: &Key, keys: &[Key]) -> bool {
        let (value, step) = (key.get(&best.settings), SHOWN_WITHIN * key.scale(&best.settings));
        let mut sides = [value + step, value - step].into_iter().filter(|&side| side >= 0.0);
        sides.all(|side| self.alternative(best, key, side, keys).is_none_or(|it| best.beats(&it)))
    }

    /// Moves a key as near to `given` as the claims allow, by bisection.
    fn nearest(&mut self, best: Trial, key: &Key, given: f64) -> Trial {
        /// What one claim costs when it is well beyond its rounding.
        const ONE_CLAIM: f64 = 3.0;
        let most = best.cost(SCALES[4]) + ONE_CLAIM;
        let (mut allowed, mut ruled_out) = (best.clone(), given);
        for _ in 0..8 {
            let middle = key.get(&allowed.settings).midpoint(ruled_out);
            let middle = roundest(middle, ROUNDING * middle).into();
            match self.attempt(key.with(&best.settings, middle)) {
                Some(trial) if trial.cost(SCALES[4]) < most => allowed = trial,
                _ => ruled_out = middle,
            }
        }
        allowed
    }
}

impl Key {
    pub(super) fn parameter(
        &self,
        given: &Settings,
        now: &Settings,
        finding: Finding,
    ) -> Parameter {
        let (name, shown_by) = (self.name, self.shown_by);
        Parameter { name, given: self.signed(given), value: self.signed(now), finding, shown_by }
    }
}
