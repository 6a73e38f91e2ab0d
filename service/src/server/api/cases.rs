//! Cases, and the review queue.

use std::sync::Arc;

use surefoot_audit::parts::state_label;
use surefoot_proto::v1::case_service_server::{CaseService, CaseServiceServer};
use surefoot_proto::v1::{
    AdvanceCaseRequest, AdvanceCaseResponse, CaseState, GetCaseRequest, GetCaseResponse,
    GetDismissalRatesRequest, GetDismissalRatesResponse, ListCasesRequest, ListCasesResponse,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tracing::info;

use super::{names, paging};
use crate::server::Shared;
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::store::Store;
use crate::server::store::cases::{CaseFilter, CaseKey, Obstacle, Step};

/// Bytes in the reason for a step.
const REASON_BYTES: usize = 2_000;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(CaseServiceServer::new(Cases(shared.reports.clone())))
}

/// Its log lines name no player and give no reason, since no erasure reaches a log.
struct Cases(Store);

#[tonic::async_trait]
impl CaseService for Cases {
    async fn list_cases(
        &self,
        request: Request<ListCasesRequest>,
    ) -> Result<Response<ListCasesResponse>, Status> {
        let request = request.get_ref();
        let is_sound = |(risk, player): &CaseKey| *risk >= 0 && !player.contains('\0');
        let after = paging::after(&request.page_token, is_sound)?;
        let (page, total) =
            self.0.list_cases(&filter(request)?, paging::size(request.page_size), after).await?;
        let (cases, next_page_token) = paging::split(page);
        Ok(Response::new(ListCasesResponse { cases, next_page_token, total }))
    }

    async fn get_case(
        &self,
        request: Request<GetCaseRequest>,
    ) -> Result<Response<GetCaseResponse>, Status> {
        let player = &request.get_ref().player;
        names::required("player", player)?;
        let found = self.0.case(player).await?;
        let (case, steps) = found.ok_or_else(|| no_case(player))?;
        Ok(Response::new(GetCaseResponse { case: Some(case), steps }))
    }

    async fn advance_case(
        &self,
        request: Request<AdvanceCaseRequest>,
    ) -> Result<Response<AdvanceCaseResponse>, Status> {
        let caller = Caller::of(&request)?;
        let AdvanceCaseRequest { player, state, reason, last_step, incidents } = request.get_ref();
        names::required("player", player)?;
        let step = Step {
            player,
            state: known_state("state", *state)?,
            author: caller.name(),
            reason: sound_reason(reason)?,
            after: Some(*last_step).filter(|&number| number > 0),
            incidents_seen: Some(*incidents).filter(|&count| count > 0),
        };
        let advanced = self.0.advance_case(&step).await?;
        let (case, steps) = advanced.map_err(|obstacle| refusal(obstacle, &step))?;
        info!(state = state_label(step.state), by = caller.name(), "advanced a case");
        Ok(Response::new(AdvanceCaseResponse { case: Some(case), steps }))
    }

    async fn get_dismissal_rates(
        &self,
        _: Request<GetDismissalRatesRequest>,
    ) -> Result<Response<GetDismissalRatesResponse>, Status> {
        let rules = self.0.dismissal_rates().await?;
        Ok(Response::new(GetDismissalRatesResponse { rules }))
    }
}

fn filter(request: &ListCasesRequest) -> Result<CaseFilter<'_>, Refusal> {
    let ListCasesRequest { search, states, rule, min_risk, .. } = request;
    names::optional("search", search)?;
    if !(0.0..f64::INFINITY).contains(min_risk) {
        return Err(Refusal::invalid("min_risk", "must be a number of points, 0 or more"));
    }
    let states = states.iter().map(|&state| known_state("states", state));
    let mut states = states.collect::<Result<Vec<_>, _>>()?;
    states.sort_unstable();
    states.dedup();
    Ok(CaseFilter { search, states, rule: names::rule(rule)?, min_risk: *min_risk })
}

fn known_state(field: &str, number: i32) -> Result<CaseState, Refusal> {
    let state = CaseState::try_from(number).ok().filter(|&state| state != CaseState::Unspecified);
    state.ok_or_else(|| Refusal::invalid(field, "must be a case's state, such as IN_REVIEW"))
}

fn sound_reason(reason: &str) -> Result<&str, Refusal> {
    let (reason, length) = (reason.trim(), reason.len());
    let problem = if reason.is_empty() {
        "is empty; say why, for whoever reads the log".to_owned()
    } else if length > REASON_BYTES {
        format!("is {length} bytes long; use at most {REASON_BYTES}")
    } else if reason.contains('\0') {
        "holds a NUL character; send it without the terminator".to_owned()
    } else {
        return Ok(reason);
    };
    Err(Refusal::invalid("reason", problem))
}

fn no_case(player: &str) -> Refusal {
    Refusal::NoSuch { what: "case", name: player.to_owned() }
}

fn refusal(obstacle: Obstacle, step: &Step<'_>) -> Refusal {
    let words = |state| state_label(state).replace('_', " ");
    match obstacle {
        Obstacle::NoCase => no_case(step.player),
        Obstacle::Overtaken(case) => Refusal::Overtaken(format!(
            "the case has changed, and is at step {} ({}) with {} incidents: look at it again",
            case.last_step,
            words(case.state()),
            case.incidents
        )),
        Obstacle::NoWay(case) => {
            let remedy = match Vec::from_iter(case.next_states().map(words)).join(" or ") {
                ways if ways.is_empty() => {
                    "it is closed until the player has another incident".into()
                }
                ways => format!("it can go to {ways}"),
            };
            let (from, to) = (words(case.state()), words(step.state));
            Refusal::NotNow(format!("the case cannot go from {from} to {to}: {remedy}"))
        }
    }
}
