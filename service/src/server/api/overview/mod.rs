//! The service at a glance, and what it holds.

mod concerns;
mod costly;

use std::ops::RangeInclusive;
use std::sync::Arc;

use surefoot_formats::{BUILTIN_PROFILES, builtin_profile, canonical_profile};
use surefoot_proto::v1::overview_service_server::{OverviewService, OverviewServiceServer};
use surefoot_proto::v1::{
    GetCallerRequest, GetCallerResponse, GetCorrectionMapRequest, GetCorrectionMapResponse,
    GetLevelPreviewRequest, GetLevelPreviewResponse, GetMatchRequest, GetMatchResponse,
    GetOverviewRequest, GetOverviewResponse, GetProfileRequest, GetProfileResponse,
    ListLevelsRequest, ListLevelsResponse, ListMatchesRequest, ListMatchesResponse,
    ListProfilesRequest, ListProfilesResponse, ProfileSummary, Triangles,
};
use surefoot_sim::Level;
use tokio::sync::Mutex;
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use self::concerns::concerns;
use self::costly::Costly;
use super::{names, paging, reports};
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::geometry::to_wire;
use crate::server::store::overview::{LONGEST_PERIOD, MatchFilter};
use crate::server::time::Time;
use crate::server::workers::Workers;
use crate::server::{Shared, geometry};

const DEFAULT_MINUTES: u32 = 60;

/// In cm.
const DEFAULT_CELL_SIZE: f64 = 200.0;
const CELL_SIZES: RangeInclusive<f64> = 1.0..=1e7;

const DEFAULT_TRIANGLES: u32 = 40_000;
/// A preview then fits a gRPC client's usual 4 MiB.
const MOST_TRIANGLES: u32 = 100_000;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(OverviewServiceServer::new(Overview {
        shared: Arc::clone(shared),
        overviews: Costly::default(),
        previews: Costly::default(),
        preview_turn: Mutex::new(()),
        sketcher: Workers::new(1, "the level could not be drawn"),
    }))
}

struct Overview {
    shared: Arc<Shared>,
    /// By their minutes.
    overviews: Costly<u32, GetOverviewResponse>,
    /// By their level's hash, and most triangles.
    previews: Costly<(String, u32), GetLevelPreviewResponse>,
    /// A preview may have to load its level, which can take a gigabyte, so they go one at a time.
    preview_turn: Mutex<()>,
    sketcher: Workers,
}

#[tonic::async_trait]
impl OverviewService for Overview {
    async fn get_caller(
        &self,
        request: Request<GetCallerRequest>,
    ) -> Result<Response<GetCallerResponse>, Status> {
        let caller = Caller::of(&request)?;
        Ok(Response::new(GetCallerResponse {
            name: caller.name().to_owned(),
            role: caller.bearer.token.role.to_string(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }))
    }

    async fn get_overview(
        &self,
        request: Request<GetOverviewRequest>,
    ) -> Result<Response<GetOverviewResponse>, Status> {
        let minutes = match request.get_ref().minutes {
            0 => DEFAULT_MINUTES,
            asked @ ..=LONGEST_PERIOD => asked,
            _ => {
                Err(Refusal::invalid("minutes", format_args!("must be at most {LONGEST_PERIOD}")))?
            }
        };
        let store = self.shared.reports.clone();
        let overview = self.overviews.poll(minutes, async move {
            let (recent, rates) = (store.recent(minutes).await?, store.dismissal_rates().await?);
            Ok(GetOverviewResponse { concerns: concerns(&recent, &rates), ..recent.overview })
        });
        Ok(Response::new(overview.await?))
    }

    async fn get_correction_map(
        &self,
        request: Request<GetCorrectionMapRequest>,
    ) -> Result<Response<GetCorrectionMapResponse>, Status> {
        let GetCorrectionMapRequest { filter, cell_size } = request.into_inner();
        let filter = filter.unwrap_or_default();
        names::required("filter.level", &filter.level)?;
        let cell_size = if cell_size == 0.0 { DEFAULT_CELL_SIZE } else { cell_size };
        if !CELL_SIZES.contains(&cell_size) {
            let (least, most) = CELL_SIZES.into_inner();
            Err(Refusal::invalid("cell_size", format!("must be from {least} to {most} cm")))?;
        }
        let map =
            self.shared.reports.correction_map(&reports::episodes(&filter)?, cell_size).await?;
        Ok(Response::new(map))
    }

    async fn list_matches(
        &self,
        request: Request<ListMatchesRequest>,
    ) -> Result<Response<ListMatchesResponse>, Status> {
        let ListMatchesRequest { search, level, build, page_size, page_token } = request.get_ref();
        names::optional("search", search)?;
        names::optional("level", level)?;
        names::optional("build", build)?;
        let after = paging::after(page_token, |(time, _): &(Time, _)| time.is_valid())?;
        let filter = MatchFilter { search, level, build };
        let page =
            self.shared.reports.list_matches(&filter, paging::size(*page_size), after).await?;
        let (matches, next_page_token) = paging::split(page);
        Ok(Response::new(ListMatchesResponse { matches, next_page_token }))
    }

    async fn get_match(
        &self,
        request: Request<GetMatchRequest>,
    ) -> Result<Response<GetMatchResponse>, Status> {
        let GetMatchRequest { match_id } = request.into_inner();
        names::required("match_id", &match_id)?;
        let found = self.shared.reports.match_in_full(&match_id).await?;
        Ok(Response::new(found.ok_or(Refusal::NoSuch { what: "match", name: match_id })?))
    }

    async fn list_levels(
        &self,
        request: Request<ListLevelsRequest>,
    ) -> Result<Response<ListLevelsResponse>, Status> {
        let ListLevelsRequest { page_size, page_token } = request.into_inner();
        let after = paging::after(&page_token, |(name, build): &(String, String)| {
            !name.contains('\0') && !build.contains('\0')
        })?;
        let page = self.shared.reports.list_levels(paging::size(page_size), after).await?;
        let (levels, next_page_token) = paging::split(page);
        Ok(Response::new(ListLevelsResponse { levels, next_page_token }))
    }

    async fn get_level_preview(
        &self,
        request: Request<GetLevelPreviewRequest>,
    ) -> Result<Response<GetLevelPreviewResponse>, Status> {
        let GetLevelPreviewRequest { hash, max_triangles } = request.into_inner();
        names::required("hash", &hash)?;
        if !self.shared.reports.has_level(&hash).await? {
            return Err(Refusal::NoSuch { what: "level", name: hash }.into());
        }
        let most = match max_triangles {
            0 => DEFAULT_TRIANGLES,
            asked => asked.min(MOST_TRIANGLES),
        };
        let _turn = self.preview_turn.lock().await;
        let preview = self.previews.get((hash.clone(), most), async {
            let level = self.shared.levels.get_once(&hash).await?;
            self.sketcher.run(move || preview(&level, most as usize)).await
        });
        Ok(Response::new(preview.await?))
    }

    async fn list_profiles(
        &self,
        request: Request<ListProfilesRequest>,
    ) -> Result<Response<ListProfilesResponse>, Status> {
        let ListProfilesRequest { page_size, page_token } = request.into_inner();
        let after = paging::after(&page_token, |name: &String| !name.contains('\0'))?;
        let size = paging::size(page_size);
        let page = self.shared.reports.list_profiles(BUILTIN_PROFILES, size, after).await?;
        let (profiles, next_page_token) = paging::split(page);
        Ok(Response::new(ListProfilesResponse { profiles, next_page_token }))
    }

    async fn get_profile(
        &self,
        request: Request<GetProfileRequest>,
    ) -> Result<Response<GetProfileResponse>, Status> {
        let GetProfileRequest { name } = request.into_inner();
        names::required("name", &name)?;
        if let Some(profile) = builtin_profile(&name) {
            let toml = canonical_profile(&profile)
                .map_err(|error| Refusal::fault("a built-in profile cannot be written", error))?;
            let summary = Some(ProfileSummary { name, ..Default::default() });
            return Ok(Response::new(GetProfileResponse { summary, toml }));
        }
        let found = self.shared.reports.uploaded_profile(&name).await?;
        Ok(Response::new(found.ok_or(Refusal::NoSuch { what: "profile", name })?))
    }
}

fn preview(level: &Level, most: usize) -> GetLevelPreviewResponse {
    let sketch = level.sketch(most);
    let triangles = geometry::pack(&sketch.triangles, most);
    GetLevelPreviewResponse {
        triangles: Some(Triangles { simplified: sketch.is_simplified, ..triangles }),
        bounds_min: Some(to_wire(level.bounds().min)),
        bounds_max: Some(to_wire(level.bounds().max)),
        triangle_count: level.triangle_count(),
        instances: level.instance_count() as u64,
    }
}
