//! A bound on the memory that a glTF may ask for.

use std::cell::Cell;

use crate::error::{Result, refuse};

/// What any file may use, in bytes.
const ALLOWANCE: usize = 64 << 20;
/// Bytes of memory for each byte read. A compressed triangle is one byte, and about 100 unpacked.
const GREATEST_GROWTH: usize = 256;
/// What no file may exceed, in bytes.
const CEILING: usize = u32::MAX as usize;

/// A few bytes of glTF can declare billions of elements, or use one accessor a million times.
/// So memory is granted in proportion to the bytes really read, and claimed before it is used.
#[derive(Default)]
pub(super) struct Budget {
    read: Cell<usize>,
    claimed: Cell<usize>,
}

impl Budget {
    pub(super) fn credit(&self, bytes_read: usize) {
        self.read.update(|read| read.saturating_add(bytes_read));
    }

    /// Claims room for `count` things of `size` bytes.
    pub(super) fn claim(&self, count: usize, size: usize) -> Result<()> {
        self.claimed.update(|claimed| claimed.saturating_add(count.saturating_mul(size)));
        let earned = self.read.get().saturating_mul(GREATEST_GROWTH);
        let limit = earned.saturating_add(ALLOWANCE).min(CEILING);
        if self.claimed.get() > limit {
            refuse!(
                "the geometry would unpack to more than {} MiB, the limit for a file of this \
                 size; check its counts, or export simpler collision",
                limit >> 20
            );
        }
        Ok(())
    }
}
