//! What the statements that write many rows at once share.

use std::fmt::Display;

/// Postgres's code for a row that fits no partition, among other failed checks.
const CHECK_VIOLATION: &str = "23514";

pub(super) fn is_unpartitioned(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|it| it.code()).is_some_and(|code| code == CHECK_VIOLATION)
}

/// One field of every row, as an array for `unnest`.
pub(super) fn column<'a, Row, T>(rows: &'a [Row], field: impl Fn(&'a Row) -> T) -> Vec<T> {
    rows.iter().map(field).collect()
}

/// An array as text, for a column of arrays, which `unnest` cannot yield. No item may need quotes.
pub(super) fn literal(items: &[impl Display]) -> String {
    format!("{{{}}}", Vec::from_iter(items.iter().map(ToString::to_string)).join(","))
}
