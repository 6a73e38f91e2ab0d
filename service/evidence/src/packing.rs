//! Messages as they are stored: protobuf, deflated.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use prost::Message;

use crate::{Result, unreadable};

/// A quick level, since clips are packed on the threads that judge.
const COMPRESSION: u8 = 3;

/// The most that anything unpacks to: the largest level, and room beside it.
const MOST_BYTES: usize = 1 << 30;

pub(crate) fn pack(message: &impl Message) -> Vec<u8> {
    compress_to_vec(&message.encode_to_vec(), COMPRESSION)
}

pub(crate) fn unpack<T: Message + Default>(packed: &[u8]) -> Result<T> {
    let bytes = decompress_to_vec_with_limit(packed, MOST_BYTES).map_err(unreadable)?;
    T::decode(&*bytes).map_err(unreadable)
}
