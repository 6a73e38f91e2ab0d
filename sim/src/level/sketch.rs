//! A whole level in few triangles.

use std::collections::BTreeMap;

use glam::DVec3;

use super::triangles::ROUNDNESS;
use super::{Bounds, Level, Placed, Prepared, simplify};

/// An instance that cannot have this many triangles, or all of its own, is left out.
const FEWEST: usize = 16;

/// A level, to draw.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Sketch {
    /// In world space, with bodies at rest and round shapes faceted.
    pub triangles: Vec<[DVec3; 3]>,
    /// Whether detail was left out.
    pub is_simplified: bool,
}

impl Level {
    /// The level in at most `most` triangles.
    ///
    /// Terrain is sampled coarser, meshes are simplified, and the smallest instances are left out.
    pub fn sketch(&self, most: usize) -> Sketch {
        let instances = || (0..self.placed.len()).map(|index| self.instance(index));
        let claims: Vec<_> = instances().enumerate().map(Claim::new).collect();
        let rates = Rates::within(&claims, most);

        let mut sketch = Sketch { triangles: Vec::new(), is_simplified: false };
        let mut simplified = BTreeMap::new();
        for ((placed, shape), claim) in instances().zip(&claims) {
            let (share, triangles) = (claim.share(rates), &mut sketch.triangles);
            if share == claim.whole {
                placed.triangles_in(shape, Bounds::ALL, |corners| triangles.push(corners));
                continue;
            }
            sketch.is_simplified = true;
            let roundness = (share / 16).isqrt();
            match *shape {
                _ if share == 0 => {}
                Prepared::Mesh { ref surface, .. } | Prepared::Hull { ref surface, .. } => {
                    let local = (simplified.entry((placed.shape, share)))
                        .or_insert_with(|| simplify(surface.faces(), share));
                    triangles.extend(local.iter().map(|&corners| placed.corners(corners)));
                }
                Prepared::Heightfield(ref field) => {
                    triangles.extend(field.sampled(share).map(|corners| placed.corners(corners)));
                }
                Prepared::Sphere { radius } => {
                    triangles.extend(placed.sphere(radius).facets(roundness));
                }
                Prepared::Capsule { radius, half_height } => {
                    triangles.extend(placed.capsule(radius, half_height).facets(roundness));
                }
            }
        }
        sketch
    }
}

/// What an instance asks of the budget.
struct Claim {
    /// Its triangles in full.
    whole: usize,
    /// About the side of a square of its area, in cm.
    size: f64,
    is_terrain: bool,
}

impl Claim {
    fn new((index, (placed, shape)): (usize, (&Placed, &Prepared))) -> Self {
        let whole = match shape {
            Prepared::Mesh { surface, .. } | Prepared::Hull { surface, .. } => {
                surface.triangles.len()
            }
            Prepared::Heightfield(field) => 2 * field.cell_count(),
            Prepared::Sphere { .. } | Prepared::Capsule { .. } => 16 * ROUNDNESS * ROUNDNESS,
        };
        let DVec3 { x, y, z } = placed.bounds.max - placed.bounds.min;
        // Equal instances would all fit or all not. This thins them evenly instead.
        let scatter = (index as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let scatter = (scatter ^ scatter >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let size = (x * y + y * z + z * x).sqrt().max(1.0);
        Self {
            whole,
            size: size * (1.0 + 0.1 * scatter as f64 / u64::MAX as f64),
            is_terrain: matches!(shape, Prepared::Heightfield(_)),
        }
    }

    /// How many triangles it gets.
    fn share(&self, rates: Rates) -> usize {
        match (self.size * rates.by_size.max(self.size * rates.by_area)) as usize {
            due if due >= self.whole => self.whole,
            due if due < FEWEST => 0,
            due if self.is_terrain => due,
            // Few different shares, since a mesh is simplified once for each.
            due => 1 << due.ilog2(),
        }
    }
}

/// Triangles for each cm² of an instance, or each cm, whichever gives more.
#[derive(Clone, Copy)]
struct Rates {
    by_area: f64,
    by_size: f64,
}

impl Rates {
    /// Half of the budget goes by area, which gives the ground its shape. The rest goes by size,
    /// or no house could compete with a landscape.
    fn within(claims: &[Claim], most: usize) -> Self {
        let fits = |rates, most| {
            let mut shares = claims.iter().map(|claim| claim.share(rates));
            shares.try_fold(most, usize::checked_sub).is_some()
        };
        let by_area = highest(|by_area| fits(Self { by_area, by_size: 0.0 }, most / 2));
        Self { by_area, by_size: highest(|by_size| fits(Self { by_area, by_size }, most)) }
    }
}

/// The highest rate that fits, between one that gives nothing a triangle and one that gives all.
fn highest(fits: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (1e-24_f64, 1e12);
    for _ in 0..28 {
        let middle = (low * high).sqrt();
        *(if fits(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
