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

/// The error for a whole document, `text`, that does not parse.
pub(crate) fn malformed(text: &str, error: &serde_json::Error) -> FormatError {
    let line = text.split('\n').take(error.line().saturating_sub(1)).map(|line| line.len() + 1);
    let at_fault =
        text.floor_char_boundary((line.sum::<usize>() + error.column()).saturating_sub(1));
    let (before, rest) = text.split_at(at_fault);
    let message = match remedy(before, rest).filter(|_| error.is_syntax()) {
        Some(remedy) => format!("not valid JSON: {remedy}"),
        None => complaint(error),
    };
    FormatError::new(message)
        .within(format_args!("column {}", error.column()))
        .on_line(error.line() as u64)
}

/// Names the habits from other languages that a parser only calls unexpected.
fn remedy(before: &str, rest: &str) -> Option<&'static str> {
    let after_comma = before.trim_end().ends_with(',');
    let splits_number =
        before.strip_suffix(',').is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()));
    let starts_with = |words: [&str; 4]| words.iter().any(|word| rest.starts_with(word));
    Some(match rest.chars().next()? {
        '/' | '#' => "it cannot hold comments; remove this one",
        '}' | ']' if after_comma => "a comma follows the last item; remove it",
        '0'..='9' if splits_number => "a number has a decimal comma; write a point",
        ';' => "a semicolon separates values; write commas, and decimal points",
        '\'' | '“' | '”' => "text needs straight double quotes",
        _ if starts_with(["True", "TRUE", "False", "FALSE"]) => {
            "true and false must be in lower case"
        }
        _ if starts_with(["NaN", "Inf", "inf", "-Inf"]) => "a number must be finite",
        _ => return None,
    })
}
