//! Checks the names that callers choose.

use surefoot_formats::check_name;

use crate::server::error::Refusal;

/// Checks a name that may be empty.
pub(super) fn optional(field: &str, name: &str) -> Result<(), Refusal> {
    Ok(check_name(field, name, false)?)
}

pub(super) fn required(field: &str, name: &str) -> Result<(), Refusal> {
    Ok(check_name(field, name, true)?)
}
