//! Readers for Surefoot's levels, profiles, move logs, recordings and stream events.
//!
//! They take files as people save them, and never guess: what has two readings is an error that
//! names the place, the cause and the remedy.

mod error;
mod json;
mod level;
mod moves;
mod names;
mod numbers;
mod profile;
mod recording;
mod stream;
mod text;
mod verdict;

pub use error::FormatError;
pub use level::{
    Axes, ImportOptions, ImportedLevel, LevelFormat, decode_level, encode_level, level_hash,
    parse_level, read_level,
};
pub use moves::{LoggedMove, MoveLog};
pub use profile::{
    BUILTIN_PROFILES, builtin_profile, canonical_profile, load_profile, parse_profile, profile_hash,
};
pub use recording::{Record, Recording, RecordingWriter};
pub use stream::{Action, Event, FieldError, check_name, decode_event};
pub use verdict::encode_verdict;
