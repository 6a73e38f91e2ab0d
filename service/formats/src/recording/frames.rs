//! Splits a recording into its records.

use std::io::{self, BufRead, Read};

use super::{BATCH, LEVEL, MAGIC, PROFILE, Tag, VERSION, check_length};
use crate::error::{FormatError, Result, refuse};

pub(super) struct Frames<R> {
    source: R,
    /// Where the record in hand starts, in bytes.
    start: u64,
    /// Where the last whole record ends, in bytes.
    pub(super) end: u64,
    /// Whether the file stops in the middle of a record.
    pub(super) is_cut: bool,
    /// The content of the record in hand.
    pub(super) payload: Vec<u8>,
}

impl<R: BufRead> Frames<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, start: 0, end: 0, is_cut: false, payload: Vec::new() }
    }

    /// Reads the next record of a known kind into `payload`.
    pub(super) fn next(&mut self) -> Result<Option<Tag>> {
        while !self.is_cut {
            self.start = self.end;
            let is_whole = self.fill(MAGIC.len() as u64)?;
            if self.start == 0 && !MAGIC.starts_with(&self.payload) {
                refuse!(
                    "this is not a Surefoot recording, or it was changed as text; copy it as binary"
                );
            }
            if !is_whole {
                self.is_cut = !self.payload.is_empty();
                break;
            }
            if self.payload == MAGIC {
                self.header()?;
            } else if let Some(tag) = self.record()? {
                return Ok(Some(tag));
            }
        }
        Ok(None)
    }

    /// Blames the record in hand.
    pub(super) fn damaged(&self, cause: FormatError) -> FormatError {
        FormatError::new(format!(
            "byte {0}: {cause}; copy or record the file again, or keep only its first {0} bytes",
            self.start
        ))
    }

    /// A header may come again between records, so that files can be joined end to end.
    fn header(&mut self) -> Result<()> {
        self.is_cut = !self.fill(4)?;
        if let Ok(version) = self.payload[..].try_into().map(u32::from_le_bytes) {
            if version != VERSION {
                refuse!(
                    "this Surefoot reads recordings of version {VERSION}, not {version}; upgrade it"
                );
            }
            self.end += MAGIC.len() as u64 + 4;
        }
        Ok(())
    }

    /// Reads the record whose tag and length are in `payload`. `None` if it is skipped or cut.
    fn record(&mut self) -> Result<Option<Tag>> {
        let word = |at: usize| std::array::from_fn(|index| self.payload[at + index]);
        let (tag, length): (Tag, _) = (word(0), u64::from(u32::from_le_bytes(word(4))));
        if !tag.iter().all(u8::is_ascii_graphic) {
            // After a power cut, a file may have its new length and zeros in place of the data.
            self.is_cut = tag == [0; 4] && length == 0 && self.rest_is_zeros()?;
            if self.is_cut {
                return Ok(None);
            }
            return Err(self.damaged(FormatError::new("no record starts here")));
        }
        check_length(tag, length).map_err(|cause| self.damaged(cause))?;

        let is_known = matches!(tag, LEVEL | PROFILE | BATCH);
        self.is_cut = !if is_known { self.fill(length)? } else { self.skip(length)? };
        if !self.is_cut {
            self.end += 8 + length;
        }
        Ok((is_known && !self.is_cut).then_some(tag))
    }

    /// Memory grows with the bytes that are there, not with those that the file promises.
    fn fill(&mut self, length: u64) -> Result<bool> {
        self.payload.clear();
        let read = self.source.by_ref().take(length).read_to_end(&mut self.payload);
        Ok(read.map_err(FormatError::unreadable)? as u64 == length)
    }

    fn skip(&mut self, length: u64) -> Result<bool> {
        let skipped = io::copy(&mut self.source.by_ref().take(length), &mut io::sink());
        Ok(skipped.map_err(FormatError::unreadable)? == length)
    }

    fn rest_is_zeros(&mut self) -> Result<bool> {
        let other = self.source.by_ref().bytes().find(|byte| !matches!(byte, Ok(0)));
        Ok(other.transpose().map_err(FormatError::unreadable)?.is_none())
    }
}
