//! Plain-text layout: aligned columns and counts.

use std::fmt;

use indicatif::HumanCount;

use super::terminal::one_line;

/// Rows of text in aligned columns.
pub(super) struct Table<const COLUMNS: usize> {
    /// `<` or `>` for each column: whether it keeps to the left or to the right.
    alignment: [u8; COLUMNS],
    indent: &'static str,
    rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub(super) fn new(alignment: &[u8; COLUMNS]) -> Self {
        Self { alignment: *alignment, indent: "", rows: Vec::new() }
    }

    pub(super) fn indented(self) -> Self {
        Self { indent: "  ", ..self }
    }

    pub(super) fn row(&mut self, cells: [&str; COLUMNS]) {
        self.rows.push(cells.map(one_line));
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // One enormous name should not push every other row off the screen.
        const WIDEST: usize = 60;
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            self.rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max).min(WIDEST)
        });
        for row in &self.rows {
            let cells = row.iter().zip(widths).zip(self.alignment).map(|((cell, width), side)| {
                if side == b'>' { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
            });
            writeln!(out, "{}{}", self.indent, cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// A count with thousands separators.
pub(super) fn count(number: u64) -> String {
    HumanCount(number).to_string()
}

/// A count of things: "1 move", "1,200 moves".
pub(super) fn counted(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", count(number), if number == 1 { "" } else { "s" })
}
