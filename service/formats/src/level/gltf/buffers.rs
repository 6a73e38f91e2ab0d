//! The bytes behind a glTF's buffers and views, fetched when geometry first needs them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::budget::Budget;
use super::document::{Document, Span, look_up};
use super::meshopt;
use crate::error::{FormatError, Result, quoted, refuse};

pub(super) struct Buffers<'a> {
    document: &'a Document,
    budget: &'a Budget,
    /// The binary chunk of a GLB.
    embedded: Option<&'a [u8]>,
    /// Where files may be read from. `None` for an upload, which must never reach the disk.
    directory: Option<&'a Path>,
    loaded: Vec<OnceCell<Cow<'a, [u8]>>>,
    unpacked_views: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        budget: &'a Budget,
        embedded: Option<&'a [u8]>,
        directory: Option<&'a Path>,
    ) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let unpacked_views = vec![OnceCell::new(); document.buffer_views.len()];
        Self { document, budget, embedded, directory, loaded, unpacked_views }
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = look_up(&self.document.buffer_views, "bufferViews", index)?;
        let bytes = match &view.extensions.meshopt {
            None => self.span(&view.span)?,
            Some(packed) => cached(&self.unpacked_views[index], || {
                meshopt::unpack(packed, self.span(&packed.span)?, self.budget)
                    .map_err(|error| error.within(format_args!("bufferViews[{index}]")))
            })?,
        };
        Ok((bytes, view.span.byte_stride))
    }

    fn span(&self, span: &Span) -> Result<&[u8]> {
        let index = span.buffer;
        let bytes = cached(look_up(&self.loaded, "buffers", index)?, || {
            self.load(index).map_err(|error| error.within(format_args!("buffers[{index}]")))
        })?;
        let end = span.byte_offset.saturating_add(span.byte_length);
        let Some(span) = bytes.get(span.byte_offset..end) else {
            let length = bytes.len();
            refuse!(
                "buffers[{index}] has {length} bytes, but a view needs {end}; is it cut short?"
            );
        };
        Ok(span)
    }

    fn load(&self, index: usize) -> Result<Cow<'a, [u8]>> {
        let buffer = &self.document.buffers[index];
        let uri = match (&buffer.uri, self.embedded) {
            (Some(uri), _) => uri,
            (None, Some(embedded)) if index == 0 => return Ok(embedded.into()),
            (None, _) => refuse!("it has no data; export the level again"),
        };
        if uri.starts_with("data:") {
            let encoded = uri.split_once(";base64,").map(|(_, data)| data.trim_end_matches('='));
            return match encoded.map(|data| BASE64_STANDARD_NO_PAD.decode(data)) {
                Some(Ok(bytes)) => Ok(bytes.into()),
                _ => refuse!("its data URI is not valid base64; export the level again"),
            };
        }
        let Some(directory) = self.directory else {
            refuse!(
                "it refers to {}, but an upload must hold all its data; send a GLB, or use \
                 `surefoot level upload`",
                quoted(uri)
            );
        };
        let bytes = read_beside(directory, uri, buffer.byte_length)
            .map_err(|error| error.within(quoted(uri)))?;
        self.budget.credit(bytes.len());
        self.budget.claim(bytes.len(), 1)?;
        Ok(bytes.into())
    }
}

fn cached<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

fn read_beside(directory: &Path, uri: &str, length: usize) -> Result<Vec<u8>> {
    let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if relative.contains(':') || relative.starts_with('/') {
        refuse!("only a relative path is followed; put the file beside the glTF, or export a GLB");
    }
    let path = directory.join(relative);
    // A pipe or a device might never end.
    if !path.is_file() {
        refuse!("there is no such file; put it beside the glTF, or export a GLB");
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(length as u64).read_to_end(&mut bytes))
        .map_err(FormatError::unreadable)?;
    Ok(bytes)
}
