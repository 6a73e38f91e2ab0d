//! The one error that every reader returns.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = FormatError> = std::result::Result<T, E>;

/// Why a file could not be read: where, the cause, and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct FormatError {
    file: Option<PathBuf>,
    line: Option<u64>,
    message: String,
}

impl FormatError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { file: None, line: None, message: message.into() }
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the field, column or part that the fault lies in.
    pub(crate) fn within(self, part: impl fmt::Display) -> Self {
        Self { message: format!("{part}: {}", self.message), ..self }
    }

    pub(crate) fn unreadable(error: std::io::Error) -> Self {
        Self::new(match error.kind() {
            std::io::ErrorKind::NotFound => "there is no such file; check the path".to_owned(),
            _ => format!("cannot read it: {error}"),
        })
    }

    /// The line at fault, counted from 1, if the file has lines and one is to blame.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(out, "{}: ", file.display())?;
        }
        if let Some(line) = self.line {
            write!(out, "line {line}: ")?;
        }
        out.write_str(&printable(&self.message))
    }
}

/// A message may hold names from the file. Escapes in them must not reach a terminal, and their
/// length must not crowd out the place at its start or the remedy at its end.
fn printable(message: &str) -> String {
    /// In bytes, at each end.
    const KEPT: usize = 500;
    let mut text = String::new();
    for letter in message.chars() {
        if letter.is_control() { text.extend(letter.escape_debug()) } else { text.push(letter) }
    }
    if text.len() > 2 * KEPT {
        let middle = text.floor_char_boundary(KEPT)..text.ceil_char_boundary(text.len() - KEPT);
        text.replace_range(middle, "…");
    }
    text
}

/// Returns early with a formatted [`FormatError`].
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::FormatError::new(format!($($message)+)))
    };
}

pub(crate) use refuse;

/// A piece of a file, fit for a message: short, in quotes, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// One of serde's complaints about a value, without Rust's names for types.
pub(crate) fn in_plain_words(complaint: &str) -> String {
    const LONGEST: usize = 100;
    let (found, expected) = complaint.rsplit_once(", expected ").unwrap_or((complaint, ""));
    let found = found.replacen("invalid type:", "found", 1).replacen("invalid value:", "found", 1);
    let found: String = found.chars().take(LONGEST).collect();
    let expected = match expected {
        "" => return found,
        "f32" | "f64" => "a number",
        "u8" => "a whole number from 0 to 255",
        "u32" | "usize" | "i64" => "a whole number, not negative",
        "a boolean" => "true or false",
        "a sequence" => "a list in [ ]",
        other => other,
    };
    format!("{found}, but it must be {expected}")
}
