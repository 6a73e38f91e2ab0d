//! Curves that shape a root motion source.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// Straight lines between keys, and level beyond them. One with no keys is absent.
///
/// A game samples its own curve assets, whose tangents Surefoot does not know.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve<T>(Vec<(f32, T)>);

impl<T> Curve<T> {
    /// Each key is a share of the whole, usually from 0 to 1, and the value there.
    pub fn new(mut keys: Vec<(f32, T)>) -> Self {
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(keys)
    }

    /// Its keys, in order.
    pub fn keys(&self) -> &[(f32, T)] {
        &self.0
    }

    pub(super) fn at(&self, share: f32) -> Option<T>
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
    {
        let next = self.0.partition_point(|key| key.0 <= share);
        let &(start, from) = self.0.get(next.saturating_sub(1))?;
        Some(match self.0.get(next).filter(|_| next > 0) {
            Some(&(end, to)) => from + (to - from) * f64::from((share - start) / (end - start)),
            None => from,
        })
    }
}
