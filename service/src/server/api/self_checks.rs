//! Agreement and faults.

use std::sync::Arc;

use surefoot_proto::v1::self_check_service_server::{SelfCheckService, SelfCheckServiceServer};
use surefoot_proto::v1::{
    AgreementStatistics, DecideFaultRequest, Fault, FaultDecision, GetAgreementRequest,
    ListFaultsRequest, ListFaultsResponse, ReviewFaultsRequest, ReviewFaultsResponse,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tracing::info;

use super::{names, paging, reports};
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::time::Time;
use crate::server::{Shared, limits, self_checks};

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    let service = SelfCheckServiceServer::new(SelfChecks { shared: Arc::clone(shared) });
    routes.add_service(service.max_decoding_message_size(limits::MESSAGE_BYTES))
}

struct SelfChecks {
    shared: Arc<Shared>,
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
        let since = reports::time_or("since", since, Time::MIN)?;
        let groups =
            self.shared.reports.agreement(&level, &build, names::mode(&mode)?, since).await?;
        Ok(Response::new(AgreementStatistics { groups }))
    }

    async fn list_faults(
        &self,
        request: Request<ListFaultsRequest>,
    ) -> Result<Response<ListFaultsResponse>, Status> {
        let ListFaultsRequest { level, build, page_size, page_token } = request.into_inner();
        names::optional("level", &level)?;
        names::optional("build", &build)?;
        let (size, after) = (paging::size(page_size), paging::after(&page_token, |_| true)?);
        let page = self.shared.reports.list_faults(&level, &build, size, after).await?;
        let (faults, next_page_token) = paging::split(page);
        Ok(Response::new(ListFaultsResponse { faults, next_page_token }))
    }

    async fn review_faults(
        &self,
        _: Request<ReviewFaultsRequest>,
    ) -> Result<Response<ReviewFaultsResponse>, Status> {
        self_checks::review(&self.shared).await?;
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
        let fault = self.shared.reports.decide_fault(id.cast_signed(), decision, comment).await?;
        let fault = fault.ok_or(Refusal::UnknownFault(id))?;
        let decision = decision.unwrap_or("withdrawn");
        info!(fault = id, decision, comment, by = caller.name(), "decided on a fault");
        Ok(Response::new(fault))
    }
}
