//! Reports, corrections and risk.

use std::sync::Arc;

use surefoot_proto::v1::report_service_server::{ReportService, ReportServiceServer};
use surefoot_proto::v1::{
    self as wire, CorrectionStatistics, GetCorrectionStatisticsRequest, GetPlayerReportRequest,
    ListCorrectionsRequest, ListCorrectionsResponse, ListPlayersByRiskRequest,
    ListPlayersByRiskResponse, PlayerReport,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use super::{names, paging};
use crate::server::error::Refusal;
use crate::server::store::{EpisodeFilter, Filter, Period, Store};
use crate::server::time::Time;
use crate::server::{Shared, limits};

const DEFAULT_INCIDENTS: u32 = 1_000;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    let service = ReportServiceServer::new(Reports { store: shared.reports.clone() });
    routes.add_service(service.max_decoding_message_size(limits::MESSAGE_BYTES))
}

struct Reports {
    store: Store,
}

#[tonic::async_trait]
impl ReportService for Reports {
    async fn get_player_report(
        &self,
        request: Request<GetPlayerReportRequest>,
    ) -> Result<Response<PlayerReport>, Status> {
        let request = request.into_inner();
        names::required("player", &request.player)?;
        let most = most_incidents(request.max_incidents);
        let report =
            self.store.player_report(&request.player, period(request.period)?, most).await?;
        Ok(Response::new(report.ok_or(Refusal::UnknownPlayer(request.player))?))
    }

    async fn get_correction_statistics(
        &self,
        request: Request<GetCorrectionStatisticsRequest>,
    ) -> Result<Response<CorrectionStatistics>, Status> {
        Ok(Response::new(self.store.correction_statistics(&episodes(request.get_ref())?).await?))
    }

    async fn list_corrections(
        &self,
        request: Request<ListCorrectionsRequest>,
    ) -> Result<Response<ListCorrectionsResponse>, Status> {
        let ListCorrectionsRequest { filter, page_size, page_token } = request.into_inner();
        let (filter, size) = (filter.unwrap_or_default(), paging::size(page_size));
        let after = paging::after(&page_token, |(time, _, _, player): &(Time, _, _, String)| {
            time.is_valid() && !player.contains('\0')
        })?;
        let page = self.store.list_corrections(&episodes(&filter)?, size, after).await?;
        let (corrections, next_page_token) = paging::split(page);
        Ok(Response::new(ListCorrectionsResponse { corrections, next_page_token }))
    }

    async fn list_players_by_risk(
        &self,
        request: Request<ListPlayersByRiskRequest>,
    ) -> Result<Response<ListPlayersByRiskResponse>, Status> {
        let ListPlayersByRiskRequest { page_size, page_token } = request.into_inner();
        let after = paging::after(&page_token, |(time, _, player): &(Time, _, String)| {
            time.is_valid() && !player.contains('\0')
        })?;
        let page = self.store.players_by_risk(paging::size(page_size), after).await?;
        let (players, next_page_token) = paging::split(page);
        Ok(Response::new(ListPlayersByRiskResponse { players, next_page_token }))
    }
}

pub(super) fn episodes(
    request: &GetCorrectionStatisticsRequest,
) -> Result<EpisodeFilter<'_>, Refusal> {
    let GetCorrectionStatisticsRequest { player, match_id, level, build, mode, cause, .. } =
        request;
    names::optional("player", player)?;
    names::optional("match_id", match_id)?;
    names::optional("level", level)?;
    names::optional("build", build)?;
    let play = Filter { player, match_id, level, build, period: period(request.period)? };
    Ok(EpisodeFilter { play, mode: names::mode(mode)?, cause: names::cause(cause)? })
}

pub(super) fn most_incidents(asked: u32) -> u32 {
    match asked {
        0 => DEFAULT_INCIDENTS,
        _ => asked.min(limits::REPORT_INCIDENTS),
    }
}

pub(super) fn time_or(
    field: &str,
    sent: Option<prost_types::Timestamp>,
    absent: Time,
) -> Result<Time, Refusal> {
    sent.map_or(Some(absent), Time::from_proto)
        .ok_or_else(|| Refusal::invalid(field, "is not a time between the years 1 and 9999"))
}

pub(super) fn period(period: Option<wire::Period>) -> Result<Period, Refusal> {
    let wire::Period { since, until } = period.unwrap_or_default();
    let since = time_or("period.since", since, Time::MIN)?;
    let until = time_or("period.until", until, Time::MAX)?;
    if until < since {
        return Err(Refusal::invalid("period", "ends before it starts; swap since and until"));
    }
    Ok(Period { since: since.floor_to_minute(), until: until.ceil_to_minute() })
}
