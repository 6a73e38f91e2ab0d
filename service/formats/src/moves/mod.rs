//! Move logs: CSV and JSON Lines, read a row at a time.

mod cells;
mod columns;
mod json_lines;
mod lines;
mod outcome;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use surefoot_judge::ClientMove;
use surefoot_sim::Settings;

use self::columns::Columns;
use self::json_lines::JsonLines;
use self::lines::Lines;
use self::table::Table;
use crate::error::{FormatError, Result, refuse};
use crate::numbers::Numbers;

/// Most lines of titles and comments above a header.
const LONGEST_PREAMBLE: usize = 100;

/// One row of a move log.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LoggedMove<'a> {
    /// The line that the row starts on, counted from 1.
    pub line: u64,
    /// Whose move it is, if the log says.
    pub player: Option<&'a str>,
    /// The move. Outside its outcome, its numbers are as logged, so they may be NaN or infinite.
    pub client_move: ClientMove<'a>,
}

/// A move log that is ready to be read.
pub struct MoveLog<'a> {
    name: PathBuf,
    input: Box<dyn Read + 'a>,
}

impl<'a> MoveLog<'a> {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self, FormatError> {
        let file =
            File::open(path).map_err(|error| FormatError::unreadable(error).in_file(path))?;
        Ok(Self::new(path, file))
    }

    /// Takes any stream. Errors call it by `name`.
    pub fn new(name: impl Into<PathBuf>, input: impl Read + 'a) -> Self {
        Self { name: name.into(), input: Box::new(input) }
    }

    /// Gives each move to `visit`, in constant memory, and returns warnings about the log.
    ///
    /// Custom data is named as `settings` spell it, whatever the letter case of its column.
    /// Reading stops at the first error, the log's or `visit`'s. A log with no moves is an error.
    pub fn for_each<E: From<FormatError>>(
        self,
        settings: &Settings,
        mut visit: impl FnMut(LoggedMove<'_>) -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        let in_log = |error: FormatError| error.in_file(&self.name);
        let mut warnings = Warnings::default();
        let mut lines = Lines::new(self.input).map_err(in_log)?;
        let mut rows = find_rows(&mut lines, &mut warnings).map_err(in_log)?;
        let mut numbers = Numbers::new(rows.expects_decimal_commas());
        let mut columns = Columns::default();
        let mut row = Row::default();

        while rows.read(&mut lines, &mut row, &mut warnings).map_err(in_log)? {
            if std::mem::take(&mut row.has_new_names) {
                columns = Columns::new(&row.names, settings, &mut warnings)
                    .map_err(|error| in_log(error.on_line(row.names_line)))?;
            }
            let mut custom = Vec::new();
            let logged = columns.read(&row, &mut numbers, &mut custom);
            visit(logged.map_err(|error| in_log(error.on_line(row.line)))?)?;
        }
        if row.line == 0 {
            return Err(in_log(FormatError::new("the log has a header but no moves")).into());
        }
        numbers.finish().map_err(in_log)?;
        Ok(warnings.0.into_iter().map(|(_, warning)| warning).collect())
    }
}

/// One move as text, whichever format it came from.
#[derive(Default)]
struct Row {
    line: u64,
    /// There may be fewer cells than names.
    cells: Vec<String>,
    names: Vec<String>,
    names_line: u64,
    /// Whether `names` differ from the last row's.
    has_new_names: bool,
}

/// A format that a log can be in.
trait Rows {
    /// Overwrites `row` with the next one. False at the end of the log.
    fn read(
        &mut self,
        lines: &mut Lines<'_>,
        row: &mut Row,
        warnings: &mut Warnings,
    ) -> Result<bool>;

    fn expects_decimal_commas(&self) -> bool {
        false
    }
}

/// Skips to the header or the first JSON object, and so learns the format.
fn find_rows(lines: &mut Lines<'_>, warnings: &mut Warnings) -> Result<Box<dyn Rows>> {
    let mut skipped = 0;
    while skipped < LONGEST_PREAMBLE && lines.advance()? {
        let text = lines.text().trim();
        let lacks_quotes = text.starts_with('{') && text.contains("timestamp:");
        if opens(text, '{', &['"', '\'', '}']) || lacks_quotes {
            lines.repeat();
            return Ok(Box::new(JsonLines));
        }
        if opens(text, '[', &['{']) {
            refuse!("this is a JSON array; write one object on each line, as `jq -c '.[]'` does");
        }
        if let Some(table) = Table::with_header(lines) {
            return Ok(Box::new(table.or_next_header(lines, warnings)?));
        }
        if text.contains(char::is_alphanumeric) {
            skipped += 1;
            warnings.title(lines.number());
        }
    }
    refuse!(
        "found no header with a \"timestamp\" column; a move log is CSV that starts with a line \
         such as timestamp,accel_x,accel_y,x,y,z, or JSON Lines with the same keys"
    )
}

/// Whether a line starts JSON with this bracket. A title may start with one too.
fn opens(line: &str, bracket: char, followers: &[char]) -> bool {
    let rest = line.strip_prefix(bracket).map(str::trim_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(followers))
}

/// The first warning on each of a few topics.
#[derive(Default)]
struct Warnings(Vec<(String, String)>);

impl Warnings {
    fn title(&mut self, line: u64) {
        self.once("title", || format!("line {line}: skipped what comes before the header"));
    }

    fn once(&mut self, topic: &str, warning: impl FnOnce() -> String) {
        const MOST: usize = 10;
        if self.0.len() < MOST && self.0.iter().all(|(known, _)| known != topic) {
            self.0.push((topic.to_owned(), warning()));
        }
    }
}
