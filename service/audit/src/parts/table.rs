//! Rows of text in aligned columns.

use std::fmt;

use super::one_line;

pub struct Table<const COLUMNS: usize>(Grid);

/// A table with any number of columns.
pub(crate) struct Grid {
    /// `<` or `>` for each column: whether it keeps to the left or to the right.
    pub(crate) alignment: Vec<u8>,
    indent: &'static str,
    pub(crate) rows: Vec<Vec<String>>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(alignment: &[u8; COLUMNS]) -> Self {
        Self(Grid { alignment: alignment.to_vec(), indent: "", rows: Vec::new() })
    }

    pub fn indented(self) -> Self {
        Self(Grid { indent: "  ", ..self.0 })
    }

    pub fn row(&mut self, cells: [&str; COLUMNS]) {
        self.0.rows.push(cells.map(one_line).into());
    }

    pub(crate) fn into_grid(self) -> Grid {
        self.0
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // One enormous name should not push every other row off the screen.
        const WIDEST: usize = 60;
        let widths = Vec::from_iter((0..self.alignment.len()).map(|column| {
            self.rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max).min(WIDEST)
        }));
        for row in &self.rows {
            let cells = row.iter().zip(&widths).zip(&self.alignment);
            let cells = cells.map(|((cell, &width), &side)| {
                if side == b'>' { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
            });
            writeln!(out, "{}{}", self.indent, cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
