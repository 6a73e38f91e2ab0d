//! Move logs in CSV, with any of the separators that spreadsheets use.

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::lines::{LONGEST_ROW, Lines};
use super::{Row, Rows, Warnings};
use crate::error::{FormatError, Result};
use crate::names::fold;

/// In rising order of preference, for a header that has only one column.
const SEPARATORS: [u8; 4] = *b"|\t;,";

pub(super) struct Table {
    splitter: Splitter,
    separator: u8,
    header: Vec<String>,
    header_line: u64,
    timestamp_column: usize,
}

impl Table {
    /// A table whose header is the current line, if that has a `timestamp` column.
    pub(super) fn with_header(lines: &Lines<'_>) -> Option<Self> {
        // A splitter is slow to set up, and most lines of a preamble need none.
        if !fold(lines.text()).contains("timestamp") {
            return None;
        }
        let header_line = lines.number();
        let readings = SEPARATORS.into_iter().filter_map(|separator| {
            let (mut splitter, mut header) = (Splitter::new(separator), Vec::new());
            let complete = splitter.split(lines.text(), &mut header);
            let timestamp_column = header.iter().position(|name| fold(name) == "timestamp")?;
            // Such as "Timestamp,2030-01-01".
            let is_title = width(&header) == 2 && header.iter().any(|cell| starts_a_number(cell));
            let table = Self { splitter, separator, header, header_line, timestamp_column };
            (complete && !is_title).then_some(table)
        });
        readings.max_by_key(|table| table.header.len())
    }

    /// A title may have a cell that says "timestamp", and then the real header follows it.
    pub(super) fn or_next_header(
        mut self,
        lines: &mut Lines<'_>,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        while lines.advance()? {
            match Self::with_header(lines) {
                Some(next) if width(&next.header) > width(&self.header) => {
                    warnings.title(self.header_line);
                    self = next;
                }
                _ if lines.text().trim().is_empty() => {}
                _ => {
                    lines.repeat();
                    break;
                }
            }
        }
        Ok(self)
    }

    /// Reads the row that starts on the current line. A quoted cell may run over several.
    fn split_row(&mut self, lines: &mut Lines<'_>, cells: &mut Vec<String>) -> Result<()> {
        let first_line = lines.number();
        let mut length = 0;
        cells.clear();
        while !self.splitter.split(lines.text(), cells) {
            length += lines.text().len() + 1;
            if length > LONGEST_ROW || !lines.advance()? {
                return Err(FormatError::new("a quote is never closed").on_line(first_line));
            }
        }
        Ok(())
    }

    fn holds_a_move(&self, cells: &[String]) -> bool {
        // A player's name may start with # too.
        let is_timed = cells.get(self.timestamp_column).is_some_and(|cell| starts_a_number(cell));
        let is_comment = cells[0].starts_with('#') && cells.len() != self.header.len() && !is_timed;
        let is_header = cells.len() == self.header.len()
            && cells.iter().zip(&self.header).all(|(cell, name)| cell.eq_ignore_ascii_case(name));
        !is_comment && !is_header && cells.iter().any(|cell| !cell.is_empty())
    }

    fn check_width(
        &self,
        cells: &[String],
        lines: &Lines<'_>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let named =
            self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let counts = || format!("the row has {} cells, but the header has {named}", cells.len());
        let remedy = if cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
            "put quotes around a cell that holds the separator, and use decimal points"
        } else if cells.len() >= named {
            return Ok(());
        } else if lines.is_unfinished() {
            "the log seems to be cut short, so remove its last line"
        } else {
            let line = lines.number();
            warnings.once("short row", || {
                format!("line {line}: {}; the last cells of such rows count as empty", counts())
            });
            return Ok(());
        };
        Err(FormatError::new(format!("{}; {remedy}", counts())).on_line(lines.number()))
    }
}

/// How many cells are not empty. A spreadsheet pads every row to the same length.
fn width(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

fn starts_a_number(cell: &str) -> bool {
    cell.starts_with(|letter: char| letter.is_ascii_digit())
}

impl Rows for Table {
    fn read(
        &mut self,
        lines: &mut Lines<'_>,
        row: &mut Row,
        warnings: &mut Warnings,
    ) -> Result<bool> {
        if row.names.is_empty() {
            row.names.clone_from(&self.header);
            (row.names_line, row.has_new_names) = (self.header_line, true);
        }
        while lines.advance()? {
            let line = lines.number();
            if lines.text().trim().is_empty() {
                continue;
            }
            self.split_row(lines, &mut row.cells)?;
            if self.holds_a_move(&row.cells) {
                self.check_width(&row.cells, lines, warnings)?;
                row.line = line;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn expects_decimal_commas(&self) -> bool {
        self.separator == b';'
    }
}

/// Cuts lines into trimmed cells.
struct Splitter {
    parser: csv_core::Reader,
    /// The cell being read.
    cell: Vec<u8>,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        Self { parser: ReaderBuilder::new().delimiter(separator).build(), cell: Vec::new() }
    }

    /// Adds a line's cells. False if the row goes on in the next line.
    fn split(&mut self, line: &str, cells: &mut Vec<String>) -> bool {
        let mut piece = [0; 256];
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (outcome, read, written) = self.parser.read_field(input, &mut piece);
                input = &input[read..];
                self.cell.extend(&piece[..written]);
                if let ReadFieldResult::Field { record_end } = outcome {
                    cells.push(tidy(&String::from_utf8_lossy(&self.cell)).to_owned());
                    self.cell.clear();
                    if record_end {
                        return true;
                    }
                }
            }
        }
        false
    }
}

/// A space before an opening quote hides the quotes from the parser, so they come off here.
fn tidy(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}
