//! The values that one cell of a move log can hold.

use std::str::FromStr;

use surefoot_judge::MoveKind;
use surefoot_sim::Mode;

use crate::error::{FormatError, Result, quoted, refuse};
use crate::names::fold;

/// Reads a log's numbers, and holds it to one decimal mark so that 2,048 is never taken for 2.048.
pub(super) struct Numbers {
    /// The decimal mark seen so far.
    mark: Option<char>,
    /// Whether a comma is known not to separate thousands.
    commas_are_decimal: bool,
}

impl Numbers {
    pub(super) fn new(commas_are_decimal: bool) -> Self {
        Self { mark: None, commas_are_decimal }
    }

    /// Reads an f32 or an f64, rounding only once.
    pub(super) fn read<T: FromStr>(&mut self, cell: &str) -> Result<T> {
        // Of a comma and a point together, the last is the decimal mark.
        let mark = cell.chars().rfind(|c| matches!(c, '.' | ',')).unwrap_or('.');
        let number = if let Ok(number) = cell.parse() {
            number
        } else if let Some(number) = non_finite(cell).and_then(|name| name.parse().ok()) {
            return Ok(number);
        } else if let Some(number) = delocalise(cell, mark).and_then(|plain| plain.parse().ok()) {
            number
        } else {
            refuse!(
                "{} is not a number; write one such as -1234.5, with no unit or thousands \
                 separator, or leave the cell empty",
                quoted(cell)
            );
        };

        if cell.contains(mark) && *self.mark.get_or_insert(mark) != mark {
            refuse!(
                "{} has {mark:?} where earlier numbers have another decimal mark; use one mark \
                 throughout, and no thousands separators",
                quoted(cell)
            );
        }
        self.commas_are_decimal |= mark == ',' && !could_be_thousands(cell);
        Ok(number)
    }

    /// Fails if the whole log gave no way to tell what its commas mean.
    pub(super) fn finish(&self) -> Result<()> {
        if self.mark == Some(',') && !self.commas_are_decimal {
            refuse!(
                "every comma in its numbers could be a decimal mark or a thousands separator; \
                 save it with decimal points and no separators"
            );
        }
        Ok(())
    }

    /// Reads the compressed flags: decimal, or hexadecimal after `0x`.
    pub(super) fn flags(&mut self, cell: &str) -> Result<u8> {
        let byte = match cell.strip_prefix("0x").or_else(|| cell.strip_prefix("0X")) {
            Some(digits) => u8::from_str_radix(digits, 16).ok(),
            None => self.byte(cell),
        };
        byte.ok_or_else(|| {
            let message =
                format!("{} is not a byte; write 0 to 255, or 0x00 to 0xFF", quoted(cell));
            FormatError::new(message)
        })
    }

    pub(super) fn mode(&mut self, cell: &str) -> Result<Mode> {
        let name = fold(cell);
        let spelt_otherwise = || match name.strip_prefix("move").unwrap_or(&name) {
            "navwalking" => Some(Mode::NavWalking),
            name if name.starts_with(char::is_alphabetic) => name.parse().ok(),
            _ => self.byte(cell).and_then(Mode::from_packed),
        };
        cell.parse().ok().or_else(spelt_otherwise).ok_or_else(|| {
            FormatError::new(format!(
                "{} is not a movement mode; use walking, nav_walking, falling, swimming, flying, \
                 custom:N or the packed byte",
                quoted(cell)
            ))
        })
    }

    /// Reads custom data: a number, or a boolean as 0 or 1.
    pub(super) fn custom(&mut self, cell: &str) -> Result<f64> {
        match cell {
            _ if cell.eq_ignore_ascii_case("true") => Ok(1.0),
            _ if cell.eq_ignore_ascii_case("false") => Ok(0.0),
            _ => self.read(cell),
        }
    }

    /// Data frames write a column of integers with gaps as 1.0, 3.0 and so on.
    fn byte(&mut self, cell: &str) -> Option<u8> {
        let number: f64 = self.read(cell).ok()?;
        (f64::from(number as u8) == number).then_some(number as u8)
    }
}

pub(super) fn move_kind(cell: &str) -> Result<MoveKind> {
    Ok(match cell.to_ascii_lowercase().as_str() {
        "new" => MoveKind::New,
        "pending" => MoveKind::Pending,
        "old" => MoveKind::Old,
        _ => refuse!("{} is not a kind of move; use new, pending or old", quoted(cell)),
    })
}

/// Rust's name for a NaN or an infinity, however a C runtime spelt it.
pub(super) fn non_finite(cell: &str) -> Option<&'static str> {
    let word = cell.trim_start_matches(['-', '+']).trim_end_matches('0').to_ascii_lowercase();
    match word.as_str() {
        "nan" | "nan(ind)" | "nan(snan)" | "1.#qnan" | "1.#snan" | "1.#ind" => Some("NaN"),
        "inf" | "infinity" | "1.#inf" | "∞" => {
            Some(if cell.starts_with('-') { "-inf" } else { "inf" })
        }
        _ => None,
    }
}

/// A number as a spreadsheet shows it, such as "−1 234,5", as Rust writes it.
fn delocalise(cell: &str, mark: char) -> Option<String> {
    let (whole, fraction) = cell.rsplit_once(mark).unwrap_or((cell, ""));
    let is_separator = |c: char| c != mark && (c.is_whitespace() || ".,'’".contains(c));
    let groups: Vec<_> = whole.split(is_separator).collect();
    let in_threes = groups[1..].iter().all(|group| group.len() == 3);
    in_threes.then(|| format!("{}.{fraction}", groups.concat()).replace('−', "-"))
}

fn could_be_thousands(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '−']).split_once(',').is_some_and(|(before, after)| {
        (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
    })
}
