//! Views packed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::budget::Budget;
use super::document::Meshopt;
use crate::error::{FormatError, Result, quoted, refuse};

/// The widest vertex that the codec takes, in bytes.
const WIDEST_VERTEX: usize = 256;

pub(super) fn unpack(view: &Meshopt, packed: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let (count, stride) = (view.count, view.span.byte_stride.unwrap_or(0));
    budget.claim(count, stride)?;
    match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=WIDEST_VERTEX) if stride.is_multiple_of(4) => {
            let mut bytes = vec![0; count * stride];
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed)
                .map_err(damaged)?;
            unfilter(&mut bytes, view.filter.as_deref().unwrap_or("NONE"), stride)?;
            Ok(bytes)
        }
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
            let mut indices = vec![0_u32; count];
            indexcodec::decode_index_buffer(&mut indices, packed).map_err(damaged)?;
            Ok(narrow(&indices, stride))
        }
        ("INDICES", 2 | 4) => {
            let mut indices = vec![0_u32; count];
            indexcodec::decode_index_sequence(&mut indices, packed).map_err(damaged)?;
            Ok(narrow(&indices, stride))
        }
        (mode, _) => {
            refuse!("meshopt mode {} cannot hold {count} elements of {stride} bytes", quoted(mode))
        }
    }
}

fn damaged<E>(_: E) -> FormatError {
    FormatError::new("its meshopt data is damaged; export the level again")
}

fn narrow(indices: &[u32], width: usize) -> Vec<u8> {
    indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(width)).collect()
}

/// Undoes the filters that positions and instance transforms use.
fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("EXPONENTIAL", _) => {
            as_words(bytes, u32::from_le_bytes, vertexfilter::decode_filter_exp, u32::to_le_bytes);
        }
        ("QUATERNION", 8) => {
            as_words(bytes, i16::from_le_bytes, vertexfilter::decode_filter_quat, i16::to_le_bytes);
        }
        _ => refuse!("geometry cannot use meshopt filter {} on {stride} bytes", quoted(filter)),
    }
    Ok(())
}

fn as_words<T, const N: usize>(
    bytes: &mut [u8],
    read: fn([u8; N]) -> T,
    change: fn(&mut [T]),
    write: fn(T) -> [u8; N],
) {
    let chunks = bytes.as_chunks_mut().0;
    let mut words: Vec<T> = chunks.iter().copied().map(read).collect();
    change(&mut words);
    chunks.iter_mut().zip(words).for_each(|(chunk, word)| *chunk = write(word));
}
