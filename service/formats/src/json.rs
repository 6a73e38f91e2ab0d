//! JSON objects read one level at a time, so that keys can be matched loosely and repeats seen.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{FormatError, in_plain_words};

/// An object's members in the order written, with their values still unparsed.
pub(crate) struct Members<'a>(pub(crate) Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object in { }")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// What serde_json found wrong, without the position that it appends.
pub(crate) fn complaint(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    if error.is_eof() {
        "the JSON stops in mid-value; was it cut short?".to_owned()
    } else if error.is_syntax() {
        format!("not valid JSON: {cause}")
    } else {
        in_plain_words(cause)
    }
}

/// The error for a whole document that does not parse.
pub(crate) fn malformed(error: serde_json::Error) -> FormatError {
    FormatError::new(complaint(&error))
        .within(format_args!("column {}", error.column()))
        .on_line(error.line() as u64)
}
