//! Where a player has been, coarsely enough to cost about two bytes a second at a run.

use surefoot_sim::DVec3;

/// A cell's side, in cm. Smaller cells would cost more storage, and larger ones would count too
/// many who never touched a faulty spot as having passed it.
pub(super) const CELL_SIZE: f64 = 300.0;

/// Bytes below this are a step to a neighbouring cell. This one is followed by a cell in full.
const LEAP: u8 = 27;

/// Room for the 10 s between two commits at a sprint, so that only the first move allocates.
const USUAL_BYTES: usize = 96;

/// A cube of the world, by its index along each axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::server) struct Cell(pub(super) [i32; 3]);

impl Cell {
    pub(in crate::server) fn at(location: DVec3) -> Self {
        Self(location.to_array().map(|cm| (cm / CELL_SIZE).floor() as i32))
    }

    /// In cm.
    pub(in crate::server) fn centre(self) -> DVec3 {
        (DVec3::from_array(self.0.map(f64::from)) + 0.5) * CELL_SIZE
    }
}

/// A sequence of cells. The bytes are stored, so their form and [`CELL_SIZE`] are fixed.
#[derive(Debug, Default, PartialEq)]
pub(in crate::server) struct Trail {
    bytes: Vec<u8>,
    last: Option<Cell>,
}

impl Trail {
    pub(in crate::server) fn visit(&mut self, cell: Cell) {
        if self.last == Some(cell) {
            return;
        }
        match self.last.replace(cell).and_then(|last| step_between(last, cell)) {
            Some(step) => self.bytes.push(step),
            None => {
                self.bytes.reserve(USUAL_BYTES);
                self.bytes.push(LEAP);
                cell.0.into_iter().for_each(|index| write_index(&mut self.bytes, index));
            }
        }
    }

    pub(in crate::server) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The cells of stored trails that have been joined end to end.
    pub(in crate::server) fn read(mut bytes: &[u8]) -> impl Iterator<Item = Cell> {
        let mut cell = [0_i32; 3];
        std::iter::from_fn(move || {
            let step = *bytes.split_off_first()?;
            for (index, place) in cell.iter_mut().zip([9, 3, 1]) {
                *index = match step {
                    LEAP => read_index(&mut bytes)?,
                    _ => index.wrapping_add(i32::from(step / place % 3) - 1),
                };
            }
            Some(Cell(cell))
        })
    }

    /// The first cell of each run of cells that touch.
    pub(in crate::server) fn starts(bytes: &[u8]) -> impl Iterator<Item = Cell> {
        let mut last = None;
        Self::read(bytes).filter(move |&cell| {
            last.replace(cell).and_then(|last| step_between(last, cell)).is_none()
        })
    }
}

/// A digit in base 3 for each axis, if the cells touch.
fn step_between(from: Cell, to: Cell) -> Option<u8> {
    from.0.into_iter().zip(to.0).try_fold(0, |step, (from, to)| {
        let digit = u8::try_from(i64::from(to) - i64::from(from) + 1).ok().filter(|&it| it < 3)?;
        Some(step * 3 + digit)
    })
}

/// As protobuf's `sint32`, which takes one byte within 190 m of the origin.
fn write_index(bytes: &mut Vec<u8>, index: i32) {
    let zigzag = ((index << 1) ^ (index >> 31)).cast_unsigned();
    prost::encoding::encode_varint(zigzag.into(), bytes);
}

fn read_index(bytes: &mut &[u8]) -> Option<i32> {
    let zigzag = u32::try_from(prost::encoding::decode_varint(bytes).ok()?).ok()?;
    Some((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(cells: &[[i32; 3]]) -> Vec<u8> {
        let mut trail = Trail::default();
        cells.iter().for_each(|&cell| trail.visit(Cell(cell)));
        trail.bytes
    }

    #[test]
    fn the_stored_form_is_a_byte_for_a_step_and_nothing_for_staying() {
        let bytes = written(&[[1, -1, 0], [1, -1, 0], [2, -1, 0], [1, 0, -1]]);
        assert_eq!(bytes, [27, 2, 1, 0, 22, 6]);
    }

    #[test]
    fn joined_trails_give_back_every_cell_however_far_apart() {
        let first = [[0, 0, 0], [-1, 1, 1], [i32::MAX, i32::MIN, 70], [i32::MIN, i32::MAX, 70]];
        let second = [[5, 5, 5], [5, 5, 4], [7, 5, 4]];
        let bytes = [written(&first), written(&second)].concat();

        let read = Vec::from_iter(Trail::read(&bytes).map(|cell| cell.0));
        assert_eq!(read, [&first[..], &second[..]].concat());
        assert_eq!(Trail::read(&bytes[..bytes.len() - 1]).count(), 6);
    }
}
