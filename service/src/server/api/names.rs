//! Checks the names that callers choose.

use crate::server::error::Refusal;
use crate::server::limits;

/// Checks a name that may be empty.
pub(super) fn optional(field: &str, name: &str) -> Result<(), Refusal> {
    if name.len() > limits::NAME_BYTES {
        let (length, most) = (name.len(), limits::NAME_BYTES);
        Err(Refusal::invalid(field, format_args!("is {length} bytes long; use at most {most}")))
    } else if name.contains('\0') {
        Err(Refusal::invalid(field, "holds a NUL character; send it without the terminator"))
    } else {
        Ok(())
    }
}

pub(super) fn required(field: &str, name: &str) -> Result<(), Refusal> {
    if name.is_empty() {
        return Err(Refusal::invalid(field, "is empty; give a name"));
    }
    optional(field, name)
}
