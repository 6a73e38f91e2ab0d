//! Checks the names that callers choose.

use surefoot_formats::check_name;
use surefoot_judge::{Cause, Rule};
use surefoot_sim::Mode;

use crate::server::error::Refusal;

/// Checks a name that may be empty.
pub(super) fn optional(field: &str, name: &str) -> Result<(), Refusal> {
    Ok(check_name(field, name, false)?)
}

pub(super) fn required(field: &str, name: &str) -> Result<(), Refusal> {
    Ok(check_name(field, name, true)?)
}

/// Reads a filter by movement mode, which may be empty.
pub(super) fn mode(name: &str) -> Result<Option<Mode>, Refusal> {
    optional("mode", name)?;
    let mode = (!name.is_empty()).then(|| name.parse());
    mode.transpose().map_err(|error| Refusal::invalid("mode", error))
}

pub(super) fn cause(name: &str) -> Result<Option<Cause>, Refusal> {
    one_of("cause", name, Cause::ALL, Cause::label)
}

pub(super) fn rule(name: &str) -> Result<Option<Rule>, Refusal> {
    one_of("rule", name, Rule::ALL, Rule::label)
}

/// Reads a filter by label, which may be empty. A misspelt one would pass for a clean record.
fn one_of<T: Copy>(
    field: &str,
    name: &str,
    all: &[T],
    label: fn(T) -> &'static str,
) -> Result<Option<T>, Refusal> {
    optional(field, name)?;
    let found = all.iter().copied().find(|&it| label(it) == name);
    if found.is_none() && !name.is_empty() {
        let known = Vec::from_iter(all.iter().copied().map(label)).join(", ");
        return Err(Refusal::invalid(field, format_args!("{name:?} is not one of {known}")));
    }
    Ok(found)
}
