//! Agreement and faults.

use std::sync::Arc;

use surefoot_proto::v1::self_check_service_server::SelfCheckService;
use surefoot_proto::v1::{
    AgreementStatistics, DecideFaultRequest, Fault, FaultDecision, GetAgreementRequest,
    ListFaultsRequest, ListFaultsResponse, ReviewFaultsRequest, ReviewFaultsResponse,
};
use tonic::{Request, Response, Status};
use tracing::info;

use super::{names, paging};
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::time::Time;
use crate::server::{Shared, self_checks};

pub(super) struct SelfChecks {
    shared: Arc<Shared>,
}

impl SelfChecks {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared }
    }
}

#[tonic::async_trait]
impl SelfCheckService for SelfChecks {
    async fn get_agreement(
        &self,
        request: Request<GetAgreementRequest>,
    ) -> Result<Response<AgreementStatistics>, Status> {
        let GetAgreementRequest { level, build, mode, since } = request.into_inner();
        names::optional("level", &level)?;
        names::optional("build", &build)?;
        let since = since.map_or(Some(Time::MIN), Time::from_proto).ok_or_else(|| {
            Refusal::invalid("since", "is not a time between the years 1 and 9999")
        })?;
        let groups =
            self.shared.reports.agreement(&level, &build, names::mode(&mode)?, since).await;
        Ok(Response::new(AgreementStatistics { groups: groups.map_err(Refusal::from)? }))
    }

    async fn list_faults(
        &self,
        request: Request<ListFaultsRequest>,
    ) -> Result<Response<ListFaultsResponse>, Status> {
        let ListFaultsRequest { level, build, page_size, page_token } = request.into_inner();
        names::optional("level", &level)?;
        names::optional("build", &build)?;
        let (size, after) = (paging::size(page_size), paging::after(&page_token, |_| true)?);
        let page = self.shared.reports.list_faults(&level, &build, size, after).await;
        let (faults, next_page_token) = paging::split(page.map_err(Refusal::from)?);
        Ok(Response::new(ListFaultsResponse { faults, next_page_token }))
    }

    async fn review_faults(
        &self,
        _: Request<ReviewFaultsRequest>,
    ) -> Result<Response<ReviewFaultsResponse>, Status> {
        self_checks::review(&self.shared).await.map_err(Refusal::from)?;
        Ok(Response::new(ReviewFaultsResponse {}))
    }

    async fn decide_fault(
        &self,
        request: Request<DecideFaultRequest>,
    ) -> Result<Response<Fault>, Status> {
        let (caller, request) = (Caller::of(&request)?, request.into_inner());
        let DecideFaultRequest { id, ref comment, .. } = request;
        names::optional("comment", comment)?;
        let decision = match request.decision() {
            FaultDecision::Confirm => Some("confirmed"),
            FaultDecision::Dismiss => Some("dismissed"),
            FaultDecision::Withdraw => None,
            FaultDecision::Unspecified => {
                let problem = "must be CONFIRM, DISMISS or WITHDRAW";
                return Err(Refusal::invalid("decision", problem).into());
            }
        };
        let fault = self.shared.reports.decide_fault(id.cast_signed(), decision, comment).await;
        let fault = fault.map_err(Refusal::from)?.ok_or(Refusal::UnknownFault(id))?;
        let decision = decision.unwrap_or("withdrawn");
        info!(fault = id, decision, comment, by = caller.name(), "decided on a fault");
        Ok(Response::new(fault))
    }
}
