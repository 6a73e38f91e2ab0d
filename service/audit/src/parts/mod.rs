//! The pieces of a report that other `surefoot` commands print too. They may change at any time.

mod corrections;
mod escape;
mod fault;
mod risk;
mod summary;
mod table;

pub use self::corrections::Corrections;
pub use self::escape::{one_line, safe_json, safe_lines};
pub use self::fault::Fault;
pub(crate) use self::risk::Risk;
pub use self::summary::{Incident, PlayerSummary, Verdicts, coordinates, list_incidents, utc};
pub(crate) use self::table::Grid;
pub use self::table::Table;
pub use crate::context::{MatchPlayed, is_dormant, state_label};
pub use crate::reviewer::{HeldIncident, Report};
pub use crate::wording::{count, counted, place};

pub fn convert_all<T, U: From<T>>(messages: Vec<T>) -> Vec<U> {
    messages.into_iter().map(U::from).collect()
}
