//! Recordings: one match's stream of batches, and what it was played with, in one file.
//!
//! `docs/recordings.md` gives the layout. It grows by new kinds of record, which older readers
//! skip. The version changes only if skipping would no longer be right.

mod frames;
mod reader;
mod writer;

use prost::Message;

pub use self::reader::{Record, Recording};
pub use self::writer::RecordingWriter;
use crate::error::{FormatError, Result, quoted, refuse};

/// The high bit and the line end show up a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89SFREC\r\n";
const VERSION: u32 = 1;

type Tag = [u8; 4];

const LEVEL: Tag = *b"LEVL";
const PROFILE: Tag = *b"PROF";
const BATCH: Tag = *b"BTCH";

/// Events in one batch. Like the sizes below, it is no less than the service takes.
const MOST_EVENTS: usize = 16_384;
/// Profiles in one recording.
const MOST_PROFILES: usize = 1_024;

/// Checks a record's length in bytes before any memory is spent on it.
fn check_length(tag: Tag, length: u64) -> Result<()> {
    const MIB: u64 = 1 << 20;
    let (what, limit) = match tag {
        LEVEL => ("level", 768 * MIB),
        PROFILE => ("profile", MIB),
        BATCH => ("batch", 4 * MIB),
        _ => return Ok(()),
    };
    if length > limit {
        refuse!("a {what} has {length} bytes, and the limit is {limit}");
    }
    Ok(())
}

/// The fields of a `MoveBatch` that place it in its match. Its events are counted, not kept.
#[derive(Message)]
struct BatchLabel {
    #[prost(string, tag = "1")]
    match_id: String,
    #[prost(uint64, tag = "2")]
    sequence: u64,
    #[prost(message, repeated, tag = "4")]
    events: Vec<()>,
}

impl BatchLabel {
    fn of(payload: &[u8]) -> Result<Self> {
        let label = Self::decode(payload).map_err(not_a_batch)?;
        if label.events.len() > MOST_EVENTS {
            refuse!("a batch has {} events, and the limit is {MOST_EVENTS}", label.events.len());
        }
        Ok(label)
    }
}

fn not_a_batch(error: prost::DecodeError) -> FormatError {
    FormatError::new(format!("a batch is not a surefoot.v1.MoveBatch ({error})"))
}

/// The name and the text in a profile record.
fn split_profile(payload: &[u8]) -> Result<(&str, &str)> {
    let parts = payload.split_first_chunk().and_then(|(length, rest)| {
        let (name, text) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some((str::from_utf8(name).ok()?, str::from_utf8(text).ok()?))
    });
    parts.ok_or_else(|| FormatError::new("a profile is not a name and a text in UTF-8"))
}

/// What a recording holds so far. Reader and writer both go by it, so each thing counts once.
#[derive(Debug, Default)]
struct Contents {
    match_id: Option<String>,
    /// The number of the latest batch.
    sequence: u64,
    has_level: bool,
    profiles: std::collections::BTreeSet<String>,
}

impl Contents {
    /// Whether a record says anything that the recording has not said yet.
    fn lacks(&self, entry: &Entry) -> Result<bool> {
        Ok(match entry {
            Entry::Level => !self.has_level,
            Entry::Profile(name) if self.profiles.contains(name) => false,
            Entry::Profile(_) if self.profiles.len() == MOST_PROFILES => {
                refuse!("there are more than {MOST_PROFILES} profiles")
            }
            Entry::Profile(_) => true,
            Entry::Batch { match_id, sequence } => match &self.match_id {
                Some(own) if own != match_id => refuse!(
                    "a batch of match {} follows those of match {}, and a file holds one match",
                    quoted(match_id),
                    quoted(own)
                ),
                _ => *sequence > self.sequence,
            },
        })
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Level => self.has_level = true,
            Entry::Profile(name) => drop(self.profiles.insert(name)),
            Entry::Batch { match_id, sequence } => {
                (self.match_id, self.sequence) = (Some(match_id), sequence);
            }
        }
    }
}

/// What tells one record from another.
enum Entry {
    Level,
    Profile(String),
    Batch { match_id: String, sequence: u64 },
}

impl Entry {
    fn of(tag: Tag, payload: &[u8]) -> Result<Self> {
        Ok(match tag {
            LEVEL => Self::Level,
            PROFILE => Self::Profile(split_profile(payload)?.0.to_owned()),
            _ => {
                let BatchLabel { match_id, sequence, .. } = BatchLabel::of(payload)?;
                Self::Batch { match_id, sequence }
            }
        })
    }
}
