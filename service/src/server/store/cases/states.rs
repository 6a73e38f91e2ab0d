//! The states of a case, and the ways between them.

use surefoot_proto::v1::CaseState::{
    self, Appealed, Confirmed, Dismissed, GameBug, InReview, New, Overturned, Upheld,
};

pub(in crate::server::store) fn state_from(label: &str) -> CaseState {
    CaseState::from_str_name(&format!("CASE_STATE_{}", label.to_uppercase())).unwrap_or_default()
}

/// Where a person can take a case, given whether it has incidents that are undecided and ones that
/// are confirmed. A confirmation stays open to appeal whatever becomes of later incidents.
pub(super) fn next(state: CaseState, has_undecided: bool, has_confirmed: bool) -> Vec<CaseState> {
    let appeal = has_confirmed.then_some(Appealed);
    match state {
        New => [InReview].into_iter().chain(appeal).collect(),
        InReview if has_undecided => vec![Confirmed, Dismissed, GameBug],
        // A fault has taken the evidence away meanwhile.
        InReview => vec![Dismissed, GameBug],
        Appealed => vec![Upheld, Overturned],
        _ => Vec::from_iter(appeal),
    }
}
