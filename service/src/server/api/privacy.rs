//! Holds and erasures.

use std::sync::Arc;

use surefoot_proto::v1::privacy_service_server::{PrivacyService, PrivacyServiceServer};
use surefoot_proto::v1::{
    CaseState, ErasePlayerRequest, ErasePlayerResponse, ListHoldsRequest, ListHoldsResponse,
    PlaceHoldRequest, PlaceHoldResponse, ReleaseHoldRequest, ReleaseHoldResponse,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tracing::info;

use super::{names, paging};
use crate::server::Shared;
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::store::Store;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(PrivacyServiceServer::new(Privacy(shared.reports.clone())))
}

/// Its log lines name no player, since no erasure reaches a log.
struct Privacy(Store);

#[tonic::async_trait]
impl PrivacyService for Privacy {
    async fn erase_player(
        &self,
        request: Request<ErasePlayerRequest>,
    ) -> Result<Response<ErasePlayerResponse>, Status> {
        let (caller, player) = (Caller::of(&request)?, request.into_inner().player);
        names::required("player", &player)?;
        let erased = self.0.erase_player(&player).await?;
        let erased = erased.map_err(|open_case| match open_case {
            None => Refusal::Held(player),
            Some(state) => Refusal::NotNow(format!(
                "the case of player {player:?} is {}, which keeps their data on hold: decide it first",
                if state == CaseState::Appealed { "under appeal" } else { "in review" }
            )),
        })?;
        info!(rows = erased.rows, by = caller.name(), "erased a player");
        Ok(Response::new(erased))
    }

    async fn place_hold(
        &self,
        request: Request<PlaceHoldRequest>,
    ) -> Result<Response<PlaceHoldResponse>, Status> {
        let (caller, PlaceHoldRequest { player, reason }) =
            (Caller::of(&request)?, request.get_ref());
        names::required("player", player)?;
        names::required("reason", reason)?;
        self.0.place_hold(player, reason, caller.name()).await?;
        Ok(Response::new(PlaceHoldResponse {}))
    }

    async fn list_holds(
        &self,
        request: Request<ListHoldsRequest>,
    ) -> Result<Response<ListHoldsResponse>, Status> {
        let ListHoldsRequest { page_size, page_token } = request.into_inner();
        let after = paging::after(&page_token, |player: &String| !player.contains('\0'))?;
        let page = self.0.list_holds(paging::size(page_size), after).await?;
        let (holds, next_page_token) = paging::split(page);
        Ok(Response::new(ListHoldsResponse { holds, next_page_token }))
    }

    async fn release_hold(
        &self,
        request: Request<ReleaseHoldRequest>,
    ) -> Result<Response<ReleaseHoldResponse>, Status> {
        let (caller, name) = (Caller::of(&request)?, request.into_inner().player);
        names::required("player", &name)?;
        if !self.0.release_hold(&name).await? {
            return Err(Refusal::NoSuch { what: "hold", name }.into());
        }
        info!(by = caller.name(), "released a hold");
        Ok(Response::new(ReleaseHoldResponse {}))
    }
}
