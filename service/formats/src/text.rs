//! Text encodings.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The Unicode encoding of a file that starts with `head`.
pub(crate) fn encoding_of(head: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(head), head) {
        (Some((encoding, _)), _) => encoding,
        // Every format here starts with ASCII, which in UTF-16 has a zero beside it.
        (None, [1..=0x7f, 0, ..]) => UTF_16LE,
        (None, [0, 1..=0x7f, ..]) => UTF_16BE,
        (None, _) => UTF_8,
    }
}

/// Reads UTF-8, or else the code page that Windows programs save in.
pub(crate) fn decode_narrow(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// Reads a whole file as text, without its byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = encoding_of(bytes);
    let text = if encoding == UTF_8 {
        decode_narrow(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
    } else {
        encoding.decode_with_bom_removal(bytes).0
    };
    if text.contains('\r') && !text.contains('\n') { text.replace('\r', "\n").into() } else { text }
}

/// The line, counted from 1, that holds byte `offset` of `text`.
pub(crate) fn line_at(text: &str, offset: usize) -> u64 {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64
}
