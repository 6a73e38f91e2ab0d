//! A grid of heights. It needs no tree, since a region's cells follow from its bounds.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{Bounds, is_in_world};

#[derive(Debug)]
pub(crate) struct Heightfield {
    columns: usize,
    spacing: DVec2,
    heights: Arc<[f32]>,
    /// Sorted.
    holes: Vec<[u32; 2]>,
    pub(super) bounds: Bounds,
}

impl Heightfield {
    /// The error is the rest of a sentence about the shape.
    pub(super) fn new(
        columns: u32,
        spacing: DVec2,
        heights: &Arc<[f32]>,
        holes: &[[u32; 2]],
    ) -> Result<Self, String> {
        let (columns, count) = (columns as usize, heights.len());
        let rows = count / columns.max(1);
        if columns < 2 || rows < 2 || rows * columns != count {
            return Err(format!(
                "has {count} heights in rows of {columns}, but needs whole rows and at least 2 by 2"
            ));
        }
        let is_outside = |&&[x, y]: &&[u32; 2]| x as usize >= columns - 1 || y as usize >= rows - 1;
        if let Some(hole) = holes.iter().find(is_outside) {
            let (across, along) = (columns - 1, rows - 1);
            return Err(format!("has a hole at {hole:?}, but only {across} by {along} cells"));
        }
        if let Some(height) = heights.iter().find(|&&z| !is_in_world(DVec3::Z * f64::from(z))) {
            return Err(format!("has a height of {height}, which is not a place in the world"));
        }
        let (low, high) =
            heights.iter().fold((f32::MAX, f32::MIN), |(low, high), &z| (low.min(z), high.max(z)));
        let far = spacing * DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0);
        let bounds = Bounds { min: DVec2::ZERO.extend(low.into()), max: far.extend(high.into()) };
        let mut holes = holes.to_vec();
        holes.sort_unstable();
        Ok(Self { columns, spacing, heights: heights.clone(), holes, bounds })
    }

    /// The triangles of the cells that meet `region`, row by row, facing up.
    pub(crate) fn triangles_in(&self, region: Bounds) -> impl Iterator<Item = [DVec3; 3]> {
        let cells = |axis: usize, samples: usize| {
            let first = (region.min[axis] / self.spacing[axis]).floor() as usize;
            let end = (region.max[axis] / self.spacing[axis] + 1.0).floor() as usize;
            first..end.min(samples - 1)
        };
        let across = cells(0, self.columns);
        cells(1, self.heights.len() / self.columns)
            .flat_map(move |y| across.clone().map(move |x| (x, y)))
            .filter(|&(x, y)| self.holes.binary_search(&[x as u32, y as u32]).is_err())
            .flat_map(|(x, y)| {
                let (near, far) = (self.corner(x, y), self.corner(x + 1, y + 1));
                [[near, self.corner(x + 1, y), far], [near, far, self.corner(x, y + 1)]]
            })
            .filter(move |&corners| Bounds::around(corners).overlaps(&region))
    }

    /// Holes included.
    pub(super) fn cell_count(&self) -> usize {
        self.cells().iter().product()
    }

    /// The whole of it in at most `most` triangles, but at least two, from every so many samples.
    pub(super) fn sampled(&self, most: usize) -> impl Iterator<Item = [DVec3; 3]> {
        let [across, along] = self.cells();
        let longest = across.max(along);
        let fits = |&stride: &usize| 2 * across.div_ceil(stride) * along.div_ceil(stride) <= most;
        let stride = (1..longest).find(fits).unwrap_or(longest);
        let spans = move |cells: usize| {
            (0..cells).step_by(stride).map(move |first| (first, cells.min(first + stride)))
        };
        spans(along)
            .flat_map(move |y| spans(across).map(move |x| (x, y)))
            .filter(|&((x, far_x), (y, far_y))| {
                let middle = [x.midpoint(far_x) as u32, y.midpoint(far_y) as u32];
                self.holes.binary_search(&middle).is_err()
            })
            .flat_map(|((x, far_x), (y, far_y))| {
                let (near, far) = (self.corner(x, y), self.corner(far_x, far_y));
                [[near, self.corner(far_x, y), far], [near, far, self.corner(x, far_y)]]
            })
    }

    fn cells(&self) -> [usize; 2] {
        [self.columns - 1, self.heights.len() / self.columns - 1]
    }

    fn corner(&self, x: usize, y: usize) -> DVec3 {
        let height = self.heights[y * self.columns + x];
        (self.spacing * DVec2::new(x as f64, y as f64)).extend(height.into())
    }
}
