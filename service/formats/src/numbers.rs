//! Numbers as people and spreadsheets write them.

use std::str::FromStr;

use crate::error::{Result, quoted, refuse};

/// Reads a file's numbers, and holds it to one decimal mark so that 2,048 is never taken for 2.048.
pub(crate) struct Numbers {
    /// The decimal mark seen so far.
    mark: Option<char>,
    /// Whether a comma is known not to separate thousands.
    commas_are_decimal: bool,
}

impl Numbers {
    pub(crate) fn new(commas_are_decimal: bool) -> Self {
        Self { mark: None, commas_are_decimal }
    }

    /// Reads an f32 or an f64, rounding only once.
    pub(crate) fn read<T: FromStr>(&mut self, text: &str) -> Result<T> {
        // Of a comma and a point together, the last is the decimal mark.
        let mark = text.chars().rfind(|c| matches!(c, '.' | ',')).unwrap_or('.');
        let number = if let Ok(number) = text.parse() {
            number
        } else if let Some(number) = non_finite(text).and_then(|name| name.parse().ok()) {
            return Ok(number);
        } else if let Some(number) = delocalise(text, mark).and_then(|plain| plain.parse().ok()) {
            number
        } else {
            refuse!(
                "{} is not a number; write one such as -1234.5, with no unit or thousands \
                 separator",
                quoted(text)
            );
        };

        if text.contains(mark) && *self.mark.get_or_insert(mark) != mark {
            refuse!(
                "{} has {mark:?} where earlier numbers have another decimal mark; use one mark \
                 throughout, and no thousands separators",
                quoted(text)
            );
        }
        self.commas_are_decimal |= mark == ',' && !could_be_thousands(text);
        Ok(number)
    }

    /// Fails if the whole file gave no way to tell what its commas mean.
    pub(crate) fn finish(&self) -> Result<()> {
        if self.mark == Some(',') && !self.commas_are_decimal {
            refuse!(
                "every comma in its numbers could be a decimal mark or a thousands separator; \
                 save it with decimal points and no separators"
            );
        }
        Ok(())
    }
}

/// Rust's name for a NaN or an infinity, however a C runtime spelt it.
pub(crate) fn non_finite(text: &str) -> Option<&'static str> {
    let word = text.trim_start_matches(['-', '+']).trim_end_matches('0').to_ascii_lowercase();
    match word.as_str() {
        "nan" | "nan(ind)" | "nan(snan)" | "1.#qnan" | "1.#snan" | "1.#ind" => Some("NaN"),
        "inf" | "infinity" | "1.#inf" | "∞" => {
            Some(if text.starts_with('-') { "-inf" } else { "inf" })
        }
        _ => None,
    }
}

/// A number as a spreadsheet shows it, such as "−1 234,5", as Rust writes it.
fn delocalise(text: &str, mark: char) -> Option<String> {
    let (whole, fraction) = text.rsplit_once(mark).unwrap_or((text, ""));
    let is_separator = |c: char| c != mark && (c.is_whitespace() || ".,'’".contains(c));
    let groups: Vec<_> = whole.split(is_separator).collect();
    let in_threes = groups[1..].iter().all(|group| group.len() == 3);
    in_threes.then(|| format!("{}.{fraction}", groups.concat()).replace('−', "-"))
}

fn could_be_thousands(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '−']).split_once(',').is_some_and(|(before, after)| {
        (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
    })
}
