//! The values that one cell of a move log can hold.

use surefoot_judge::MoveKind;
use surefoot_sim::{DVec3, Mode};

use super::Row;
use crate::error::{FormatError, Result, quoted, refuse};
use crate::names::fold;
use crate::numbers::Numbers;

impl Numbers {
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

    pub(super) fn boolean(&mut self, cell: &str) -> Result<bool> {
        match self.custom(cell) {
            Ok(0.0) => Ok(false),
            Ok(1.0) => Ok(true),
            _ => refuse!("{} is not a boolean; write true, false, 1 or 0", quoted(cell)),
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

/// A row's cell in a column that the log may not have.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) row: &'a Row,
    pub(super) column: Option<usize>,
}

impl<'a> Cell<'a> {
    pub(super) fn text(self) -> Option<&'a str> {
        self.row.cells.get(self.column?).map(String::as_str).filter(|text| !text.is_empty())
    }

    pub(super) fn blame(self, error: FormatError) -> FormatError {
        match self.column {
            Some(column) => {
                error.within(format_args!("column {}", quoted(&self.row.names[column])))
            }
            None => error,
        }
    }

    pub(super) fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.text().map(parse).transpose().map_err(|error| self.blame(error))
    }

    pub(super) fn number<T: std::str::FromStr>(self, numbers: &mut Numbers) -> Result<Option<T>> {
        self.parse(|text| numbers.read(text))
    }
}

/// All three of x, y and z, or none of them.
pub(super) fn vector(
    cells: [Cell<'_>; 3],
    numbers: &mut Numbers,
    what: &str,
) -> Result<Option<DVec3>> {
    let [x, y, z] = cells.map(|cell| cell.number(numbers));
    match [x?, y?, z?] {
        [Some(x), Some(y), Some(z)] => Ok(Some(DVec3::new(x, y, z))),
        [None, None, None] => Ok(None),
        parts => {
            let missing = parts.iter().take_while(|part| part.is_some()).count();
            let axis = ["x", "y", "z"][missing];
            let message = format!("{what} has no {axis}; give all of x, y and z, or none");
            Err(cells[missing].blame(FormatError::new(message)))
        }
    }
}
