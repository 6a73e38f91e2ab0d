//! Plain-text layout: aligned columns and counts.

pub(super) use surefoot_audit::parts::{Table, count, counted};
