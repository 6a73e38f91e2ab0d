//! Finding which of many boxes are near a query, eight at a time.
//!
//! It only rules things out, so its single precision never reaches a result.

use std::borrow::Borrow;

use glam::DVec3;
use wide::f32x8;

use super::{Probe, TOUCH};
use crate::level::Bounds;

/// Boxes that are tested together.
pub(super) const LANES: usize = 8;

/// All that is within a radius of a box. It holds a swept capsule far more tightly than a box does.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Zone {
    min: [f32x8; 3],
    max: [f32x8; 3],
    squared_radius: f32x8,
}

impl Zone {
    #[inline(always)]
    pub(super) fn along(probe: &Probe, travel: DVec3) -> Self {
        Self::around(&probe.axis_bounds_along(travel), probe.radius)
    }

    #[inline(always)]
    pub(crate) fn around(core: &Bounds, radius: f64) -> Self {
        let furthest = core.max.max(-core.min).element_sum() + radius;
        let radius = radius + 4.0 * f64::from(f32::EPSILON) * furthest + TOUCH;
        let spread = |corner: DVec3| {
            let corner = corner.as_vec3();
            [f32x8::splat(corner.x), f32x8::splat(corner.y), f32x8::splat(corner.z)]
        };
        Self {
            min: spread(core.min),
            max: spread(core.max),
            squared_radius: f32x8::splat((radius * radius) as f32),
        }
    }
}

/// Boxes by axis and then by lane.
#[derive(Debug, Clone, Copy)]
struct Block {
    min: [f32x8; 3],
    max: [f32x8; 3],
}

impl Block {
    const EMPTY: Self = Self { min: [f32x8::INFINITY; 3], max: [f32x8::NEG_INFINITY; 3] };

    /// Rounding to nearest keeps order, so boxes that meet in f64 still meet in f32.
    #[inline(always)]
    fn set(&mut self, lane: usize, bounds: &Bounds) {
        for axis in 0..3 {
            self.min[axis].as_mut_array()[lane] = bounds.min[axis] as f32;
            self.max[axis].as_mut_array()[lane] = bounds.max[axis] as f32;
        }
    }

    /// The lanes whose boxes are within the zone, in order.
    #[inline(always)]
    fn meeting(&self, zone: &Zone) -> Lanes {
        let mut squared = f32x8::ZERO;
        for axis in 0..3 {
            let gap = (self.min[axis] - zone.max[axis]).fast_max(zone.min[axis] - self.max[axis]);
            let gap = gap.fast_max(f32x8::ZERO);
            squared += gap * gap;
        }
        Lanes(squared.simd_le(zone.squared_radius).to_bitmask())
    }
}

#[derive(Debug, Clone, Copy)]
struct Lanes(u32);

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lane
    }
}

/// A list of boxes. Those of the last block that are not in use meet nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Boxes {
    blocks: Vec<Block>,
}

impl Boxes {
    /// Sets a box, which is at most one past the last.
    #[inline(always)]
    pub(crate) fn set(&mut self, index: usize, bounds: &Bounds) {
        if index / LANES == self.blocks.len() {
            self.blocks.push(Block::EMPTY);
        }
        self.blocks[index / LANES].set(index % LANES, bounds);
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.blocks.truncate(count.div_ceil(LANES));
        for unused in count..count.next_multiple_of(LANES) {
            self.set(unused, &Bounds::EMPTY);
        }
    }

    pub(super) fn shrink_to(&mut self, count: usize) {
        self.blocks.shrink_to(count / LANES);
    }

    /// Those of `items` whose boxes meet `zone`, in order. The first has box number `start`, which
    /// begins a block, and the last ends the boxes in use in its block.
    #[inline(always)]
    pub(crate) fn select<'a, T, Z: Borrow<Zone>>(
        &'a self,
        start: usize,
        items: &'a [T],
        zone: Z,
    ) -> Selected<'a, T, Z> {
        let blocks = self.blocks[start / LANES..][..items.len().div_ceil(LANES)].iter();
        Selected { blocks, items, zone, lanes: Lanes(0), next_block: 0 }
    }
}

/// `flat_map` would do the same, at twice the cost.
pub(crate) struct Selected<'a, T, Z> {
    blocks: std::slice::Iter<'a, Block>,
    items: &'a [T],
    zone: Z,
    lanes: Lanes,
    next_block: usize,
}

impl<'a, T, Z: Borrow<Zone>> Iterator for Selected<'a, T, Z> {
    type Item = &'a T;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a T> {
        loop {
            if let Some(lane) = self.lanes.next() {
                return self.items.get((self.next_block - 1) * LANES + lane);
            }
            self.lanes = self.blocks.next()?.meeting(self.zone.borrow());
            self.next_block += 1;
        }
    }
}
