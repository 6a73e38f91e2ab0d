//! Uploads of levels and profiles.

use std::cmp::Ordering;
use std::sync::Arc;
use std::time::Duration;

use surefoot_formats::{
    Axes, ImportOptions, LevelFormat, builtin_profile, canonical_profile, parse_profile,
    profile_hash,
};
use surefoot_proto::v1::level_service_server::{LevelService, LevelServiceServer};
use surefoot_proto::v1::profile_service_server::{ProfileService, ProfileServiceServer};
use surefoot_proto::v1::upload_level_request::Part;
use surefoot_proto::v1::{
    self as wire, LevelHeader, UploadLevelRequest, UploadLevelResponse, UploadProfileRequest,
    UploadProfileResponse,
};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};
use tracing::info;

use super::names;
use crate::server::error::Refusal;
use crate::server::geometry::to_wire;
use crate::server::levels::{LevelFile, StoredLevel};
use crate::server::store::NamedProfile;
use crate::server::{Shared, limits};

/// Level files held in memory at one time. Further uploads wait their turn.
const CONCURRENT_UPLOADS: usize = 4;

/// An upload that sends nothing for this long gives up its turn.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    let upload_turns = Semaphore::new(CONCURRENT_UPLOADS);
    let assets = Arc::new(Assets { shared: Arc::clone(shared), upload_turns });
    let levels = LevelServiceServer::from_arc(Arc::clone(&assets));
    let profiles = ProfileServiceServer::from_arc(assets);
    routes
        .add_service(levels.max_decoding_message_size(limits::MESSAGE_BYTES))
        .add_service(profiles.max_decoding_message_size(limits::MESSAGE_BYTES))
}

struct Assets {
    shared: Arc<Shared>,
    upload_turns: Semaphore,
}

#[tonic::async_trait]
impl LevelService for Assets {
    async fn upload_level(
        &self,
        request: Request<Streaming<UploadLevelRequest>>,
    ) -> Result<Response<UploadLevelResponse>, Status> {
        let mut parts = request.into_inner();
        let Some(Part::Header(header)) = next_part(&mut parts).await? else {
            return Err(Refusal::invalid("header", "is missing; send it before the chunks").into());
        };
        let (format, options) = check_header(&header)?;
        let _turn = self.upload_turns.acquire().await;
        let file = LevelFile {
            bytes: receive(&mut parts, header.size).await?,
            format,
            options,
            is_approximate: header.approximate,
        };

        let StoredLevel { hash, triangles, instances, bounds, warnings, is_approximate } =
            self.shared.levels.put(&header.name, &header.build, file).await?;
        info!(name = header.name, build = header.build, hash, "stored a level");
        Ok(Response::new(UploadLevelResponse {
            hash,
            triangles,
            instances: instances as u64,
            bounds_min: Some(to_wire(bounds.min)),
            bounds_max: Some(to_wire(bounds.max)),
            warnings,
            approximate: is_approximate,
        }))
    }
}

#[tonic::async_trait]
impl ProfileService for Assets {
    async fn upload_profile(
        &self,
        request: Request<UploadProfileRequest>,
    ) -> Result<Response<UploadProfileResponse>, Status> {
        let profile = check_profile(request.into_inner())?;
        self.shared.store.put_profile(&profile).await?;
        info!(name = profile.name, hash = profile.hash, "stored a profile");
        Ok(Response::new(UploadProfileResponse { hash: profile.hash }))
    }
}

fn check_header(header: &LevelHeader) -> Result<(LevelFormat, ImportOptions), Refusal> {
    names::required("header.name", &header.name)?;
    names::optional("header.build", &header.build)?;
    if header.size > limits::LEVEL_BYTES as u64 {
        return Err(Refusal::over_limit("bytes in a level file", limits::LEVEL_BYTES));
    }
    let format = match header.format() {
        wire::LevelFormat::Gltf => LevelFormat::Gltf,
        wire::LevelFormat::Obj => LevelFormat::Obj,
        wire::LevelFormat::NativeJson => LevelFormat::NativeJson,
        wire::LevelFormat::NativeBinary => LevelFormat::NativeBinary,
        wire::LevelFormat::Unspecified => {
            return Err(Refusal::invalid("header.format", "is missing or unknown; name a format"));
        }
    };
    let axes = match wire::Axes::try_from(header.axes) {
        Ok(wire::Axes::Unspecified) => None,
        Ok(wire::Axes::YUpM) => Some(Axes::YUpMetres),
        Ok(wire::Axes::Unreal) => Some(Axes::Unreal),
        Ok(wire::Axes::UnrealObj) => Some(Axes::UnrealObj),
        Ok(wire::Axes::UnrealNavmesh) => Some(Axes::UnrealNavmesh),
        Err(unknown) => return Err(Refusal::invalid("header.axes", unknown)),
    };
    let scale = if header.scale == 0.0 { 1.0 } else { header.scale };
    Ok((format, ImportOptions::new(axes, scale)))
}

/// The rest of an upload, which must be exactly `size` bytes of chunks.
async fn receive(parts: &mut Streaming<UploadLevelRequest>, size: u64) -> Result<Vec<u8>, Status> {
    // Memory is only spent as bytes come, and growing by steps would need twice as much of it.
    let mut bytes = Vec::with_capacity(size as usize);
    while bytes.len() as u64 <= size
        && let Some(part) = next_part(parts).await?
    {
        match part {
            Part::Chunk(chunk) => bytes.extend(chunk),
            Part::Header(_) => return Err(Refusal::invalid("header", "came twice").into()),
        }
    }
    let problem = match (bytes.len() as u64).cmp(&size) {
        Ordering::Equal => return Ok(bytes),
        Ordering::Less => format!("is {size}, but the upload ended after {} bytes", bytes.len()),
        Ordering::Greater => format!("is {size}, but more bytes came"),
    };
    Err(Refusal::invalid("header.size", format_args!("{problem}; send the file again")).into())
}

async fn next_part(parts: &mut Streaming<UploadLevelRequest>) -> Result<Option<Part>, Status> {
    let stalled = Refusal::StalledUpload(STALL_TIMEOUT.as_secs());
    match timeout(STALL_TIMEOUT, parts.message()).await.map_err(|_| stalled)?? {
        Some(UploadLevelRequest { part: None }) => {
            Err(Refusal::invalid("part", "is missing; send a header or a chunk").into())
        }
        request => Ok(request.and_then(|request| request.part)),
    }
}

fn check_profile(request: UploadProfileRequest) -> Result<NamedProfile, Refusal> {
    let UploadProfileRequest { name, toml } = request;
    names::required("name", &name)?;
    if builtin_profile(&name).is_some() {
        return Err(Refusal::invalid("name", format_args!("{name:?} is built in; choose another")));
    }
    if toml.len() > limits::PROFILE_BYTES {
        return Err(Refusal::over_limit("bytes in a profile", limits::PROFILE_BYTES));
    }
    let content = parse_profile(&toml).and_then(|profile| canonical_profile(&profile));
    let content = content.map_err(|error| Refusal::invalid("toml", error))?;
    Ok(NamedProfile { name, hash: profile_hash(&content), content })
}
