//! Incidents in full, and signed bundles of them.

use std::sync::Arc;
use std::vec;

use surefoot_evidence::{Bundle, Clip, EvidenceError, Signer, explain};
use surefoot_formats::decode_level;
use surefoot_proto::v1::evidence_service_server::{EvidenceService, EvidenceServiceServer};
use surefoot_proto::v1::{
    ExportBundleRequest, ExportBundleResponse, GetIncidentRequest, GetIncidentResponse,
    GetSigningKeyRequest, GetSigningKeyResponse,
};
use tokio::sync::Mutex;
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use super::names;
use crate::server::error::Refusal;
use crate::server::store::IncidentFile;
use crate::server::workers::Workers;
use crate::server::{Shared, geometry, limits};

/// Well under gRPC's usual limit on a message.
const CHUNK_BYTES: usize = 1 << 20;

/// Replays that are drawn or sealed at one time.
const THREADS: usize = 2;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(EvidenceServiceServer::new(Evidence {
        shared: Arc::clone(shared),
        workers: Workers::new(THREADS, "the incident could not be replayed"),
        export_turn: Mutex::new(()),
    }))
}

struct Evidence {
    shared: Arc<Shared>,
    workers: Workers,
    /// An export unpacks its whole level, which can take a gigabyte, so they go one at a time.
    export_turn: Mutex<()>,
}

#[tonic::async_trait]
impl EvidenceService for Evidence {
    type ExportBundleStream =
        tokio_stream::Iter<vec::IntoIter<Result<ExportBundleResponse, Status>>>;

    async fn get_incident(
        &self,
        request: Request<GetIncidentRequest>,
    ) -> Result<Response<GetIncidentResponse>, Status> {
        let GetIncidentRequest { match_id, player, number } = request.into_inner();
        let mut file = self.find(&match_id, &player, number).await?;
        let is_whole = file.clip.as_ref().is_some_and(|clip| clip.is_whole);
        let replay_pending = file.is_live && !is_whole && number < limits::CLIPS;
        let network = file.clip.as_ref().map(|clip| clip.network);
        let drawn = match file.clip.take() {
            Some(clip) => {
                let level = self.shared.levels.get(file.level_hash.as_deref()).await?;
                let draw = move || Clip::from_bytes(&clip.content)?.draw(level, geometry::pack);
                let drawn = self.workers.run(draw).await?;
                drawn.map_err(|error| format!("The stored moves cannot be shown, since {error}."))
            }
            None => Err(why_unstored(&file)),
        };
        Ok(Response::new(GetIncidentResponse {
            explanations: explain(&file.incident, drawn.as_ref().ok(), file.surrounding),
            incident: Some(file.incident),
            level: file.level,
            build: file.build,
            profile: file.profile,
            missing_replay: drawn.as_ref().err().cloned().unwrap_or_default(),
            replay: drawn.ok().map(|drawn| drawn.replay),
            replay_pending,
            network,
        }))
    }

    async fn export_bundle(
        &self,
        request: Request<ExportBundleRequest>,
    ) -> Result<Response<Self::ExportBundleStream>, Status> {
        let ExportBundleRequest { match_id, player, number } = request.into_inner();
        let file = self.find(&match_id, &player, number).await?;
        let sealed = self.seal(file).await?;
        let part = |chunk: &[u8]| Ok(ExportBundleResponse { chunk: chunk.to_vec() });
        Ok(Response::new(tokio_stream::iter(Vec::from_iter(sealed.chunks(CHUNK_BYTES).map(part)))))
    }

    async fn get_signing_key(
        &self,
        _: Request<GetSigningKeyRequest>,
    ) -> Result<Response<GetSigningKeyResponse>, Status> {
        let public_key = self.signer().await?.public_key().to_string();
        Ok(Response::new(GetSigningKeyResponse { public_key }))
    }
}

impl Evidence {
    async fn find(
        &self,
        match_id: &str,
        player: &str,
        number: u32,
    ) -> Result<IncidentFile, Refusal> {
        names::required("match_id", match_id)?;
        names::required("player", player)?;
        let file = self.shared.reports.incident_file(match_id, player, number).await?;
        file.ok_or_else(|| Refusal::UnknownIncident { player: player.to_owned(), number })
    }

    async fn seal(&self, mut file: IncidentFile) -> Result<Vec<u8>, Refusal> {
        let stored = file.clip.take().ok_or_else(|| Refusal::NotNow(why_unstored(&file)))?;
        let signer = self.signer().await?;
        let _turn = self.export_turn.lock().await;
        let level = self.shared.levels.get(file.level_hash.as_deref()).await?;
        let encoded = match &file.level_hash {
            Some(hash) => self.shared.reports.level_content(hash).await?,
            None => Vec::new(),
        };
        let seal = move || {
            let clip = Clip::from_bytes(&stored.content)?;
            let collision = match level {
                Some(level) => clip.nearby_collision(&decode_level(&encoded)?, level)?,
                None => Vec::new(),
            };
            anyhow::Ok(signer.seal(&Bundle {
                incident: Some(file.incident),
                level: file.level,
                build: file.build,
                level_hash: file.level_hash.unwrap_or_default(),
                collision,
                clip: Some(clip),
            }))
        };
        self.workers.run(seal).await?.map_err(|error| match error.downcast_ref() {
            Some(EvidenceError::TooNew(_)) => {
                Refusal::NotNow(format!("the incident cannot be exported, since {error}"))
            }
            _ => Refusal::fault("the bundle could not be made", error),
        })
    }

    /// It is read each time, so that a key that an operator deletes is replaced on every replica.
    async fn signer(&self) -> Result<Signer, Refusal> {
        let mut fresh = [0; 32];
        getrandom::fill(&mut fresh)
            .map_err(|error| Refusal::fault("no key could be made", error))?;
        Signer::new(&self.shared.reports.signing_seed(&fresh).await?)
            .map_err(|error| Refusal::fault("the stored signing key is unusable", error))
    }
}

fn why_unstored(file: &IncidentFile) -> String {
    if file.incident.number >= limits::CLIPS {
        format!("Moves are kept for a player's first {} incidents in a match.", limits::CLIPS)
    } else if file.is_live {
        "The moves are stored about 10 s after an incident begins.".to_owned()
    } else {
        "No moves are stored for this incident. An earlier version found it, or else the service's \
         log says why."
            .to_owned()
    }
}
