//! The values that one cell of a move log can hold.

use surefoot_judge::MoveKind;
use surefoot_sim::Mode;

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
