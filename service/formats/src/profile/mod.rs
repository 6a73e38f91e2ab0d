//! Movement profiles: TOML files, and the built-in ones.

mod canonical;
mod keys;
mod notation;

use std::path::Path;

use surefoot_judge::Profile;
use surefoot_sim::Settings;
use toml::de::DeTable;

pub use self::canonical::{canonical_profile, profile_hash};
use crate::error::{FormatError, Result};
use crate::text;

/// The version of the profile format that this crate reads and writes.
const VERSION: i64 = 1;

/// The names that [`builtin_profile`] knows, in alphabetical order.
pub const BUILTIN_PROFILES: &[&str] = &["parkour", "stock", "third-person"];

/// The built-in profile of this name, if it is one of [`BUILTIN_PROFILES`].
pub fn builtin_profile(name: &str) -> Option<Profile> {
    let settings = match name {
        "stock" => Settings::default(),
        "third-person" => Settings::third_person(),
        "parkour" => Settings::parkour(),
        _ => return None,
    };
    Profile::new(settings).ok()
}

/// Reads the text of a profile file.
pub fn parse_profile(text: &str) -> Result<Profile, FormatError> {
    // Text copied from a web page has no-break spaces, which look like the ones that TOML takes.
    let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    let text = if DeTable::parse(&text).is_ok() { text } else { notation::as_toml(&text)? };
    let (settings, lines) = keys::read(&text)?;
    Profile::new(settings).map_err(|invalid| {
        let error = FormatError::new(invalid.to_string());
        match lines.get(&invalid.key) {
            Some(&line) => error.on_line(line),
            None => error,
        }
    })
}

/// The built-in profile of this name, or else the profile in this file.
pub fn load_profile(name_or_path: &Path) -> Result<Profile, FormatError> {
    if let Some(profile) = name_or_path.to_str().and_then(builtin_profile) {
        return Ok(profile);
    }
    let read = match std::fs::read(name_or_path) {
        Ok(bytes) => parse_profile(&text::decode(&bytes)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(FormatError::new(
            "there is no such profile; give a TOML file, or the built-in stock, third-person or parkour",
        )),
        Err(error) => Err(FormatError::unreadable(error)),
    };
    read.map_err(|error| error.in_file(name_or_path))
}
