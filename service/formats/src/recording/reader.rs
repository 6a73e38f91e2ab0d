//! Reads a recording, a record at a time.

use std::fs::File;
use std::io::{BufReader, Read};
use std::mem;
use std::path::{Path, PathBuf};

use prost::Message;
use surefoot_proto::v1::MoveBatch;

use super::frames::Frames;
use super::{Contents, Entry, LEVEL, MAGIC, PROFILE, Tag, not_a_batch, split_profile};
use crate::error::{FormatError, Result};

/// One part of a recording.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Record {
    /// The match's level, for [`decode_level`](crate::decode_level).
    Level(Vec<u8>),
    /// A profile, ahead of the first batch that uses it.
    Profile {
        /// The name that batches know it by.
        name: String,
        /// For [`parse_profile`](crate::parse_profile).
        text: String,
    },
    /// The next batch. Numbers only rise, and leave a gap where batches were not recorded.
    Batch(MoveBatch),
}

/// The records of a recording, in order. What the file repeats is given once.
pub struct Recording<R> {
    frames: Frames<BufReader<R>>,
    name: PathBuf,
    contents: Contents,
    has_failed: bool,
}

impl Recording<File> {
    /// How many bytes [`Self::recognises`] looks at.
    pub const SIGNATURE_LENGTH: usize = 6;

    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self, FormatError> {
        let file = File::open(path).map_err(|it| FormatError::unreadable(it).in_file(path))?;
        Ok(Self::new(file, path))
    }

    /// Whether a file that starts with `head` is a recording, even one that has been damaged.
    pub fn recognises(head: &[u8]) -> bool {
        head.starts_with(&MAGIC[..Self::SIGNATURE_LENGTH])
    }
}

impl<R: Read> Recording<R> {
    /// Reads from any source. `name` is for messages.
    pub fn new(source: R, name: &Path) -> Self {
        let frames = Frames::new(BufReader::new(source));
        Self { frames, name: name.to_owned(), contents: Contents::default(), has_failed: false }
    }

    /// Things to tell the user once the records have been read, such as that the file was cut off.
    pub fn warnings(&self) -> Vec<String> {
        let (end, sequence) = (self.frames.end, self.contents.sequence);
        Vec::from_iter(self.frames.is_cut.then(|| {
            format!(
                "the recording is cut off after byte {end}, as by a crash; it was read up to \
                 batch {sequence}"
            )
        }))
    }

    fn read(&mut self) -> Result<Option<Record>> {
        while let Some(tag) = self.frames.next()? {
            if let Some(record) = self.decode(tag).map_err(|cause| self.frames.damaged(cause))? {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    fn decode(&mut self, tag: Tag) -> Result<Option<Record>> {
        let payload = &mut self.frames.payload;
        let entry = Entry::of(tag, payload)?;
        if !self.contents.lacks(&entry)? {
            return Ok(None);
        }
        self.contents.add(entry);
        Ok(Some(match tag {
            LEVEL => Record::Level(mem::take(payload)),
            PROFILE => {
                let (name, text) = split_profile(payload)?;
                Record::Profile { name: name.to_owned(), text: text.to_owned() }
            }
            _ => Record::Batch(MoveBatch::decode(&payload[..]).map_err(not_a_batch)?),
        }))
    }
}

impl<R: Read> Iterator for Recording<R> {
    type Item = Result<Record, FormatError>;

    /// Ends after the first error.
    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let record = self.read().map_err(|error| error.in_file(&self.name));
        self.has_failed = record.is_err();
        record.transpose()
    }
}
