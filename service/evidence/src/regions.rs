//! Boxes around the places that a pawn has been.

use surefoot_judge::Sight;
use surefoot_sim::{Bounds, DVec3};

/// A box takes in further places until it is this long, in cm.
const LONGEST: f64 = 3_000.0;

/// Beyond this many boxes the last one takes in everything, so that the work stays bounded.
const MOST: usize = 64;

/// The box around a pawn's last claim and both of the judge's lines.
pub(crate) fn around(sight: &Sight<'_>) -> Bounds {
    let [a, b, c] = [sight.claimed, sight.client.location, sight.server.location].map(point);
    merged(a, merged(b, c))
}

pub(crate) fn point(at: DVec3) -> Bounds {
    Bounds { min: at, max: at }
}

pub(crate) fn merged(a: Bounds, b: Bounds) -> Bounds {
    Bounds { min: a.min.min(b.min), max: a.max.max(b.max) }
}

/// The shortest distance between two boxes, in cm.
pub(crate) fn gap(a: Bounds, b: Bounds) -> f64 {
    (a.min - b.max).max(b.min - a.max).max(DVec3::ZERO).length()
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Regions(Vec<Bounds>);

impl Regions {
    pub(crate) fn add(&mut self, place: Bounds) {
        let length = |it: Bounds| (it.max - it.min).max_element();
        let is_full = self.0.len() == MOST;
        let fits = |region: &&mut Bounds| {
            let longest = LONGEST.max(length(**region)).max(length(place) + LONGEST / 2.0);
            is_full || length(merged(**region, place)) <= longest
        };
        match self.0.iter_mut().rev().find(fits) {
            Some(region) => *region = merged(*region, place),
            None => self.0.push(place),
        }
    }

    pub(crate) fn is_within(&self, distance: f64, of: Bounds) -> bool {
        self.0.iter().any(|&region| gap(region, of) <= distance)
    }

    /// Each box with `margin` cm on every side.
    pub(crate) fn grown(&self, margin: f64) -> Vec<Bounds> {
        self.0.iter().map(|it| Bounds { min: it.min - margin, max: it.max + margin }).collect()
    }
}
