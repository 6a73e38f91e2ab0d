//! The API, as a game server or an analyst calls it.

use std::net::SocketAddr;

use surefoot_proto::v1::level_service_client::LevelServiceClient;
use surefoot_proto::v1::move_service_client::MoveServiceClient;
use surefoot_proto::v1::profile_service_client::ProfileServiceClient;
use surefoot_proto::v1::report_service_client::ReportServiceClient;
use surefoot_proto::v1::self_check_service_client::SelfCheckServiceClient;
use surefoot_proto::v1::upload_level_request::Part;
use surefoot_proto::v1::watch_service_client::WatchServiceClient;
use surefoot_proto::v1::*;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status, Streaming};

use super::{DEADLINE, eventually};

pub(crate) struct Client {
    pub(crate) channel: Channel,
    token: String,
}

impl Client {
    pub(crate) fn new(address: SocketAddr, token: &str) -> Self {
        let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
        Self::over(endpoint, token)
    }

    pub(crate) fn over(endpoint: Endpoint, token: &str) -> Self {
        Self { channel: endpoint.timeout(DEADLINE).connect_lazy(), token: token.to_owned() }
    }

    pub(crate) async fn submit(&self, batch: &MoveBatch) -> Result<BatchResult, Status> {
        let mut moves = MoveServiceClient::new(self.channel.clone());
        moves.submit_moves(self.signed(batch.clone())).await.map(Response::into_inner)
    }

    /// Sends a batch again for as long as the service says to try later.
    pub(crate) async fn insist(&self, batch: &MoveBatch) -> BatchResult {
        eventually("the batch is taken", async || match self.submit(batch).await {
            Err(status) if is_passing(&status) => None,
            outcome => Some(outcome.unwrap()),
        })
        .await
    }

    pub(crate) async fn play(&self, batches: &[MoveBatch]) -> Vec<BatchResult> {
        let mut results = Vec::new();
        for batch in batches {
            results.push(self.submit(batch).await.unwrap());
        }
        results
    }

    /// A match's durable and next sequence numbers.
    pub(crate) async fn progress(&self, match_id: &str) -> (u64, u64) {
        let question = MoveBatch { match_id: match_id.into(), ..Default::default() };
        let result = self.insist(&question).await;
        assert!(!result.duplicate);
        (result.durable_sequence, result.next_sequence)
    }

    pub(crate) async fn stream(&self) -> Stream {
        self.try_stream().await.unwrap()
    }

    pub(crate) async fn try_stream(&self) -> Result<Stream, Status> {
        let (batches, outgoing) = mpsc::unbounded_channel();
        let mut moves = MoveServiceClient::new(self.channel.clone());
        let results = moves.stream_moves(self.signed(UnboundedReceiverStream::new(outgoing))).await;
        Ok(Stream { batches, results: results?.into_inner() })
    }

    pub(crate) async fn upload_parts(
        &self,
        parts: Vec<Part>,
    ) -> Result<UploadLevelResponse, Status> {
        let parts = parts.into_iter().map(|part| UploadLevelRequest { part: Some(part) });
        let mut levels = LevelServiceClient::new(self.channel.clone());
        levels.upload_level(self.signed(tokio_stream::iter(parts))).await.map(Response::into_inner)
    }

    /// Uploads `file` in several chunks, and fills in its size.
    pub(crate) async fn upload_level(
        &self,
        header: LevelHeader,
        file: &[u8],
    ) -> Result<UploadLevelResponse, Status> {
        let header = Part::Header(LevelHeader { size: file.len() as u64, ..header });
        let chunks = file.chunks(file.len() / 3 + 1).map(|chunk| Part::Chunk(chunk.to_vec()));
        self.upload_parts([header].into_iter().chain(chunks).collect()).await
    }

    /// Returns the profile's hash.
    pub(crate) async fn upload_profile(&self, name: &str, toml: &str) -> Result<String, Status> {
        let request = UploadProfileRequest { name: name.into(), toml: toml.into() };
        let mut profiles = ProfileServiceClient::new(self.channel.clone());
        Ok(profiles.upload_profile(self.signed(request)).await?.into_inner().hash)
    }

    pub(crate) async fn report(&self, player: &str) -> Result<PlayerReport, Status> {
        self.report_by(GetPlayerReportRequest { player: player.into(), ..Default::default() }).await
    }

    pub(crate) async fn report_by(
        &self,
        request: GetPlayerReportRequest,
    ) -> Result<PlayerReport, Status> {
        let mut reports = ReportServiceClient::new(self.channel.clone());
        reports.get_player_report(self.signed(request)).await.map(Response::into_inner)
    }

    pub(crate) async fn statistics(
        &self,
        request: GetCorrectionStatisticsRequest,
    ) -> Result<CorrectionStatistics, Status> {
        let mut reports = ReportServiceClient::new(self.channel.clone());
        reports.get_correction_statistics(self.signed(request)).await.map(Response::into_inner)
    }

    pub(crate) async fn corrections(
        &self,
        request: ListCorrectionsRequest,
    ) -> Result<ListCorrectionsResponse, Status> {
        let mut service = ReportServiceClient::new(self.channel.clone());
        service.list_corrections(self.signed(request)).await.map(Response::into_inner)
    }

    pub(crate) async fn ranking(
        &self,
        request: ListPlayersByRiskRequest,
    ) -> Result<ListPlayersByRiskResponse, Status> {
        let mut service = ReportServiceClient::new(self.channel.clone());
        service.list_players_by_risk(self.signed(request)).await.map(Response::into_inner)
    }

    pub(crate) async fn agreement(
        &self,
        request: GetAgreementRequest,
    ) -> Result<AgreementStatistics, Status> {
        let mut service = SelfCheckServiceClient::new(self.channel.clone());
        service.get_agreement(self.signed(request)).await.map(Response::into_inner)
    }

    pub(crate) async fn faults(
        &self,
        request: ListFaultsRequest,
    ) -> Result<ListFaultsResponse, Status> {
        let mut service = SelfCheckServiceClient::new(self.channel.clone());
        service.list_faults(self.signed(request)).await.map(Response::into_inner)
    }

    pub(crate) async fn decide(&self, request: DecideFaultRequest) -> Result<Fault, Status> {
        let mut service = SelfCheckServiceClient::new(self.channel.clone());
        service.decide_fault(self.signed(request)).await.map(Response::into_inner)
    }

    /// The faults after a review, newest first.
    pub(crate) async fn review(&self) -> Vec<Fault> {
        let mut service = SelfCheckServiceClient::new(self.channel.clone());
        service.review_faults(self.signed(ReviewFaultsRequest {})).await.unwrap();
        self.faults(Default::default()).await.unwrap().faults
    }

    pub(crate) async fn watch(&self, after: Option<u64>, all: bool) -> Result<Watch, Status> {
        let mut service = WatchServiceClient::new(self.channel.clone());
        let request = self.signed(WatchIncidentsRequest { after, all });
        Ok(Watch(service.watch_incidents(request).await?.into_inner()))
    }

    /// The feed's first incidents that count.
    pub(crate) async fn fed_incidents(&self, count: usize) -> Vec<Incident> {
        let (mut watch, mut incidents) = (self.watch(Some(0), false).await.unwrap(), Vec::new());
        while incidents.len() < count {
            incidents.push(watch.incident().await.1);
        }
        incidents
    }

    pub(crate) fn signed<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        let authorization = format!("Bearer {}", self.token).parse().unwrap();
        request.metadata_mut().insert("authorization", authorization);
        request
    }
}

/// Whether the service says to try later, or the connection has failed.
fn is_passing(status: &Status) -> bool {
    status.code() == Code::Unavailable || std::error::Error::source(status).is_some()
}

/// An open `StreamMoves` call.
pub(crate) struct Stream {
    batches: mpsc::UnboundedSender<MoveBatch>,
    results: Streaming<BatchResult>,
}

impl Stream {
    pub(crate) fn send(&self, batch: &MoveBatch) {
        // If the call has broken, `next` says so.
        let _ = self.batches.send(batch.clone());
    }

    pub(crate) async fn next(&mut self) -> Result<BatchResult, Status> {
        let result = tokio::time::timeout(DEADLINE, self.results.message()).await.unwrap();
        Ok(result?.expect("the stream has ended"))
    }

    /// Sends all the batches without waiting, and then reads their answers.
    pub(crate) async fn play(&mut self, batches: &[MoveBatch]) -> Vec<BatchResult> {
        batches.iter().for_each(|batch| self.send(batch));
        let mut results = Vec::new();
        for _ in batches {
            results.push(self.next().await.unwrap());
        }
        results
    }
}

/// An open `WatchIncidents` call.
#[derive(Debug)]
pub(crate) struct Watch(Streaming<WatchIncidentsResponse>);

impl Watch {
    pub(crate) async fn next(&mut self) -> Result<WatchIncidentsResponse, Status> {
        let response = tokio::time::timeout(DEADLINE, self.0.message()).await.unwrap();
        Ok(response?.expect("the stream has ended"))
    }

    /// The next incident, and its position.
    pub(crate) async fn incident(&mut self) -> (u64, Incident) {
        loop {
            let WatchIncidentsResponse { position, incident } = self.next().await.unwrap();
            if let Some(incident) = incident {
                return (position, incident);
            }
        }
    }
}
