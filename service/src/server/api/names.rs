//! Checks the names that callers choose.

use surefoot_formats::check_name;
use surefoot_judge::Cause;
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

/// Reads a filter by cause, which may be empty. A misspelt one would pass for a clean record.
pub(super) fn cause(name: &str) -> Result<Option<Cause>, Refusal> {
    optional("cause", name)?;
    let unknown = || {
        let known = Vec::from_iter(Cause::ALL.iter().map(|cause| cause.label())).join(", ");
        Refusal::invalid("cause", format_args!("{name:?} is not one of {known}"))
    };
    (!name.is_empty()).then(|| Cause::from_label(name).ok_or_else(unknown)).transpose()
}
