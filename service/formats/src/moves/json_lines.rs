//! Move logs with one JSON object on each line.

use serde_json::value::RawValue;

use super::lines::Lines;
use super::{Row, Rows, Warnings};
use crate::error::Result;
use crate::json::{self, Members};
use crate::numbers::non_finite;

pub(super) struct JsonLines;

impl Rows for JsonLines {
    fn read(&mut self, lines: &mut Lines<'_>, row: &mut Row, _: &mut Warnings) -> Result<bool> {
        while lines.advance()? {
            let text = lines.text();
            if text.trim().is_empty() {
                continue;
            }
            row.line = lines.number();
            read_object(text, row)
                .or_else(|error| read_object(&quote_non_finite(text), row).map_err(|_| error))
                .map_err(|error| json::malformed(text, &error).on_line(lines.number()))?;
            return Ok(true);
        }
        Ok(false)
    }
}

fn read_object(text: &str, row: &mut Row) -> serde_json::Result<()> {
    let Members(members) = serde_json::from_str(text)?;
    row.cells = members.iter().map(|(_, value)| cell(value)).collect::<Result<_, _>>()?;
    if members.is_empty() || !members.iter().map(|(key, _)| key).eq(&row.names) {
        row.names = members.into_iter().map(|(key, _)| key).collect();
        (row.names_line, row.has_new_names) = (row.line, true);
    }
    Ok(())
}

/// A value as a CSV cell would hold it.
fn cell(value: &RawValue) -> serde_json::Result<String> {
    Ok(match value.get() {
        "null" => String::new(),
        text if text.starts_with('"') => serde_json::from_str::<String>(text)?.trim().to_owned(),
        text => text.to_owned(),
    })
}

/// Puts quotes around a bare `NaN` or `Infinity`, which JSON lacks but Python and printf write.
fn quote_non_finite(line: &str) -> String {
    let mut mended = String::new();
    let (mut in_string, mut escaped) = (false, false);
    for piece in line.split_inclusive(['"', '\\', ':', ',', '[', ']', '}']) {
        let word = piece.trim_end_matches([',', ']', '}']);
        if !in_string && non_finite(word.trim()).is_some() {
            mended.extend(["\"", word.trim(), "\"", &piece[word.len()..]]);
        } else {
            mended.push_str(piece);
        }
        let ends_in_escaped_mark = escaped && piece.len() == 1;
        in_string ^= piece.ends_with('"') && !ends_in_escaped_mark;
        escaped = piece.ends_with('\\') && !ends_in_escaped_mark;
    }
    mended
}
