//! What `check`, `report` and `demo` all say about a player, as JSON and as text.

pub(super) use surefoot_audit::parts::{Incident, PlayerSummary, coordinates, list_incidents};
