//! Writes a recording, or carries one on.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use prost::Message;
use surefoot_proto::v1::MoveBatch;

use super::frames::Frames;
use super::{BATCH, Contents, Entry, LEVEL, MAGIC, PROFILE, Tag, VERSION, check_length};
use crate::error::{FormatError, Result};

/// Writes one match to a file. Whatever the file holds already is not written again, so a match
/// that resumes may offer its level, its profiles and its resent batches once more.
///
/// Each record goes to the operating system at once. One that fails is taken back, so the writer
/// can be used again afterwards.
#[derive(Debug)]
pub struct RecordingWriter {
    file: File,
    path: PathBuf,
    /// Where the last whole record ends, in bytes.
    end: u64,
    contents: Contents,
}

impl RecordingWriter {
    /// Starts the file, or carries on after its last whole record. A file that is not a recording
    /// is refused and left as it is.
    pub fn append(path: &Path) -> Result<Self, FormatError> {
        let open = || {
            let mut options = File::options();
            let file = options.read(true).write(true).create(true).truncate(false).open(path);
            let file = file.map_err(unwritable)?;
            let (contents, end) = survey(&file)?;
            let mut writer = Self { file, path: path.to_owned(), end, contents };
            writer.rewind().map_err(unwritable)?;
            if end == 0 {
                writer.put(&[&MAGIC, &VERSION.to_le_bytes()])?;
            }
            Ok(writer)
        };
        open().map_err(|error: FormatError| error.in_file(path))
    }

    /// Whether the file has its level, which saves fetching it again.
    pub fn has_level(&self) -> bool {
        self.contents.has_level
    }

    /// The number of the last batch in the file, or 0.
    pub fn sequence(&self) -> u64 {
        self.contents.sequence
    }

    /// Writes the level, as [`encode_level`](crate::encode_level) gave it, before the first batch.
    pub fn level(&mut self, encoded: &[u8]) -> Result<(), FormatError> {
        self.record(LEVEL, encoded)
    }

    /// Writes the text of a profile, before the first batch that uses it.
    pub fn profile(&mut self, name: &str, text: &str) -> Result<(), FormatError> {
        // A name too long for its length is far too long for a record.
        let length = (name.len() as u32).to_le_bytes();
        self.record(PROFILE, &[&length, name.as_bytes(), text.as_bytes()].concat())
    }

    /// Writes a batch that the service has accepted.
    pub fn batch(&mut self, batch: &MoveBatch) -> Result<(), FormatError> {
        self.encoded_batch(&batch.encode_to_vec())
    }

    /// The same for a `MoveBatch` that is encoded already.
    #[doc(hidden)]
    pub fn encoded_batch(&mut self, encoded: &[u8]) -> Result<(), FormatError> {
        self.record(BATCH, encoded)
    }

    /// Waits until what has been written is on the disk.
    pub fn sync(&self) -> Result<(), FormatError> {
        self.file.sync_data().map_err(|error| unwritable(error).in_file(&self.path))
    }

    fn record(&mut self, tag: Tag, payload: &[u8]) -> Result<()> {
        let mut write = || {
            check_length(tag, payload.len() as u64)?;
            let entry = Entry::of(tag, payload)?;
            if self.contents.lacks(&entry)? {
                let head = [tag, (payload.len() as u32).to_le_bytes()];
                self.put(&[head.as_flattened(), payload])?;
                self.contents.add(entry);
            }
            Ok(())
        };
        write().map_err(|error: FormatError| error.in_file(&self.path))
    }

    fn put(&mut self, parts: &[&[u8]]) -> Result<()> {
        if let Err(error) = parts.iter().try_for_each(|part| self.file.write_all(part)) {
            // The first failure is the one to report. If this fails too, the file reads as cut off.
            let _ = self.rewind();
            return Err(unwritable(error));
        }
        self.end += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        Ok(())
    }

    /// Drops whatever follows the last whole record.
    fn rewind(&mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.set_len(self.end)
    }
}

/// What a file holds, and where its last whole record ends.
fn survey(file: &File) -> Result<(Contents, u64)> {
    let (mut frames, mut contents) = (Frames::new(BufReader::new(file)), Contents::default());
    while let Some(tag) = frames.next()? {
        let entry = Entry::of(tag, &frames.payload).map_err(|cause| frames.damaged(cause))?;
        if contents.lacks(&entry).map_err(|cause| frames.damaged(cause))? {
            contents.add(entry);
        }
    }
    Ok((contents, frames.end))
}

fn unwritable(error: io::Error) -> FormatError {
    FormatError::new(format!(
        "cannot write it: {error}; check its directory, its permissions and the free space"
    ))
}
