//! Fewer triangles that look much the same from afar.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::{Bounds, Prepared};

/// The first grid that is tried has this many cells along the longest side.
const FINEST_GRID: f64 = 16_384.0;

/// How much larger the cells of each next grid are.
const COARSENING: f64 = 1.2;

/// Fewer triangles than this enclose nothing, and a box is a better likeness.
const FEWEST: usize = 4;

type Cell = [u32; 3];

/// At most `most` triangles in the likeness of `triangles`, or all of them if they are no more.
///
/// Corners that share a cell of a grid are merged, so small details go and large faces stay.
pub fn simplify(
    triangles: impl ExactSizeIterator<Item = [DVec3; 3]> + Clone,
    most: usize,
) -> Vec<[DVec3; 3]> {
    if triangles.len() <= most {
        return triangles.collect();
    }
    let bounds = Bounds::around(triangles.clone().flatten());
    let longest = (bounds.max - bounds.min).max_element();
    let grids = std::iter::successors(Some(FINEST_GRID), |cells| Some(cells / COARSENING));
    let merged = (grids.take_while(|&cells| cells > 1.0))
        .find_map(|cells| merge(triangles.clone(), bounds.min, cells / longest, most))
        .unwrap_or_default();
    if merged.len() < FEWEST
        && let Prepared::Hull { surface, .. } = Prepared::cuboid(DVec3::ONE)
        && surface.triangles.len() <= most
    {
        let corner = |unit: DVec3| DVec3::select(unit.cmplt(DVec3::ZERO), bounds.min, bounds.max);
        return surface.faces().map(|face| face.map(corner)).collect();
    }
    merged
}

/// Moves each corner to the first that was met in its cell. Gives up once over `most` are left.
fn merge(
    triangles: impl Iterator<Item = [DVec3; 3]>,
    origin: DVec3,
    cells_per_cm: f64,
    most: usize,
) -> Option<Vec<[DVec3; 3]>> {
    let cell_of = |corner: DVec3| ((corner - origin) * cells_per_cm).to_array().map(|it| it as u32);
    let mut firsts = BTreeMap::<Cell, DVec3>::new();
    let (mut seen, mut kept) = (BTreeSet::new(), Vec::new());
    for corners in triangles {
        let [a, b, c] = corners.map(cell_of);
        if a == b || b == c || c == a || !seen.insert([a, b, c].min([b, c, a]).min([c, a, b])) {
            continue;
        }
        if kept.len() == most {
            return None;
        }
        kept.push(corners.map(|corner| *firsts.entry(cell_of(corner)).or_insert(corner)));
    }
    Some(kept)
}
