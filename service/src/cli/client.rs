//! Calls to a running service.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use surefoot_proto::v1::audit_service_client::AuditServiceClient;
use surefoot_proto::v1::level_service_client::LevelServiceClient;
use surefoot_proto::v1::profile_service_client::ProfileServiceClient;
use surefoot_proto::v1::report_service_client::ReportServiceClient;
use surefoot_proto::v1::self_check_service_client::SelfCheckServiceClient;
use surefoot_proto::v1::upload_level_request::Part;
use surefoot_proto::v1::{self, LevelFormat, LevelHeader, UploadLevelRequest};
use tokio_stream::{Stream, StreamExt};
use tonic::client::Grpc;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Request, Status, Streaming};
use tonic_prost::ProstCodec;

use super::terminal::{self, Output, one_line};
use crate::server::read_pem;

/// A level is sent in pieces of this many bytes, well under gRPC's usual limit of 4 MiB.
const CHUNK: usize = 1 << 20;
/// How long a service may take to accept a connection, or to answer a ping during a call.
const PATIENCE: Duration = Duration::from_secs(10);

const PEM_START: &[u8] = b"-----BEGIN ";

const TOKEN_HINT: &str = "set SUREFOOT_TOKEN to one from `surefoot token create`, or to the \
                          content of admin-token, which the service writes to its data directory \
                          when it first starts";

/// Which service to call.
#[derive(clap::Args)]
pub(super) struct Target {
    /// The service's address. The token comes from SUREFOOT_TOKEN.
    #[arg(
        long,
        env = "SUREFOOT_SERVER",
        value_name = "URL",
        default_value = "http://127.0.0.1:50051"
    )]
    server: String,
    /// For an https address: the authorities to trust, in PEM [default: the system's].
    #[arg(long, env = "SUREFOOT_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// The certificate to show to a service that asks for one, in PEM.
    #[arg(long, env = "SUREFOOT_CLIENT_CERT", value_name = "FILE", requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// That certificate's private key.
    #[arg(long, env = "SUREFOOT_CLIENT_KEY", value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
}

/// What a command that prints a service's answer needs.
#[derive(clap::Args)]
pub(super) struct Query {
    #[command(flatten)]
    pub(super) target: Target,
    #[command(flatten)]
    pub(super) output: Output,
}

impl Target {
    pub(super) async fn connect(&self) -> anyhow::Result<Client> {
        let token = std::env::var("SUREFOOT_TOKEN").unwrap_or_default();
        if token.trim().is_empty() {
            bail!("no token was given; {TOKEN_HINT}");
        }
        Client::open(&self.server, token.trim(), self.tls()?).await
    }

    /// `None` unless the address is an https one.
    fn tls(&self) -> anyhow::Result<Option<ClientTlsConfig>> {
        if !self.server.starts_with("https://") {
            // The token would go in the clear while seeming not to.
            let is_plain = self.ca.is_none() && self.client_cert.is_none();
            ensure!(is_plain, "--ca and --client-cert need a --server like https://HOST:PORT");
            return Ok(None);
        }
        let read = |path: &Path| {
            let pem = read_pem(path).with_context(|| format!("cannot read {}", path.display()))?;
            let is_pem = pem.windows(PEM_START.len()).any(|bytes| bytes == PEM_START);
            ensure!(is_pem, "{} is not in PEM, which begins with -----BEGIN", path.display());
            Ok(pem)
        };
        let tls = match &self.ca {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        Ok(Some(match self.client_cert.as_ref().zip(self.client_key.as_ref()) {
            Some((chain, key)) => tls.identity(Identity::from_pem(read(chain)?, read(key)?)),
            None => tls,
        }))
    }
}

pub(super) struct Client {
    url: String,
    channel: Channel,
    authorization: AsciiMetadataValue,
}

impl Client {
    /// Without TLS.
    pub(super) async fn connect(server: &str, token: &str) -> anyhow::Result<Self> {
        Self::open(server, token, None).await
    }

    async fn open(server: &str, token: &str, tls: Option<ClientTlsConfig>) -> anyhow::Result<Self> {
        let Ok(authorization) = format!("Bearer {token}").parse() else {
            bail!("the token has characters that no token has; {TOKEN_HINT}");
        };
        let url =
            if server.contains("://") { server.to_owned() } else { format!("http://{server}") };
        let mut endpoint = (Endpoint::from_shared(url.clone()).ok())
            .filter(|_| url.starts_with("http://") || tls.is_some())
            .with_context(|| {
                format!("--server is {server:?}, but must be like http://HOST:PORT or https://…")
            })?;
        if let Some(tls) = tls {
            endpoint = endpoint.tls_config(tls).context("cannot use the certificates")?;
        }
        let channel = endpoint
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE)
            .connect()
            .await
            .map_err(|error| out_of_reach(&url, anyhow!(error).root_cause()))?;
        Ok(Self { url, channel, authorization })
    }

    /// Uploads a level that is in the binary form.
    pub(super) async fn upload_level(
        &self,
        name: &str,
        build: &str,
        encoded: Vec<u8>,
        approximate: bool,
    ) -> anyhow::Result<v1::UploadLevelResponse> {
        let size = encoded.len();
        let header = Part::Header(LevelHeader {
            name: name.to_owned(),
            build: build.to_owned(),
            format: LevelFormat::NativeBinary.into(),
            size: size as u64,
            approximate,
            ..Default::default()
        });
        let bar = terminal::progress("Uploading the level", size as u64);
        let sent = bar.clone();
        let chunks = (0..size).step_by(CHUNK).map(move |start| {
            sent.set_position(start as u64);
            Part::Chunk(encoded[start..size.min(start + CHUNK)].to_vec())
        });
        let parts = [header].into_iter().chain(chunks);
        let request = tokio_stream::iter(parts).map(|part| UploadLevelRequest { part: Some(part) });

        let mut levels = LevelServiceClient::new(self.channel.clone());
        let answer = levels.upload_level(self.signed(request)).await;
        bar.finish_and_clear();
        self.unpack(answer)
    }

    /// Uploads a profile's text, and returns its hash.
    pub(super) async fn upload_profile(&self, name: &str, toml: String) -> anyhow::Result<String> {
        let request = self.signed(v1::UploadProfileRequest { name: name.to_owned(), toml });
        let mut profiles = ProfileServiceClient::new(self.channel.clone());
        Ok(self.unpack(profiles.upload_profile(request).await)?.hash)
    }

    /// A `Batch` is anything that encodes as a `MoveBatch` does.
    pub(super) async fn stream_moves<Batch: prost::Message + 'static>(
        &self,
        batches: impl Stream<Item = Batch> + Send + 'static,
    ) -> anyhow::Result<Streaming<v1::BatchResult>> {
        let mut grpc = Grpc::new(self.channel.clone());
        grpc.ready().await.map_err(|error| out_of_reach(&self.url, anyhow!(error).root_cause()))?;
        let method = "/surefoot.v1.MoveService/StreamMoves".parse()?;
        self.unpack(grpc.streaming(self.signed(batches), method, ProstCodec::default()).await)
    }

    pub(super) async fn player_report(&self, player: &str) -> anyhow::Result<v1::PlayerReport> {
        let request =
            v1::GetPlayerReportRequest { player: player.to_owned(), ..Default::default() };
        self.unpack(self.reports().get_player_report(self.signed(request)).await)
    }

    /// A service from before audits gives the report, with nothing to put it in context.
    pub(super) async fn audit(
        &self,
        request: v1::GetAuditRequest,
    ) -> anyhow::Result<v1::GetAuditResponse> {
        let v1::GetAuditRequest { player, period, max_incidents } = request.clone();
        match AuditServiceClient::new(self.channel()).get_audit(self.signed(request)).await {
            // Its gate keeps a call that it does not know for admins.
            Err(status)
                if matches!(status.code(), Code::Unimplemented | Code::PermissionDenied) =>
            {
                let request = v1::GetPlayerReportRequest { player, period, max_incidents };
                let report = self.reports().get_player_report(self.signed(request)).await;
                Ok(v1::GetAuditResponse {
                    report: Some(self.unpack(report)?),
                    ..Default::default()
                })
            }
            answer => self.unpack(answer),
        }
    }

    pub(super) async fn correction_statistics(
        &self,
        request: v1::GetCorrectionStatisticsRequest,
    ) -> anyhow::Result<v1::CorrectionStatistics> {
        self.unpack(self.reports().get_correction_statistics(self.signed(request)).await)
    }

    pub(super) async fn list_corrections(
        &self,
        request: v1::ListCorrectionsRequest,
    ) -> anyhow::Result<v1::ListCorrectionsResponse> {
        self.unpack(self.reports().list_corrections(self.signed(request)).await)
    }

    pub(super) async fn players_by_risk(
        &self,
        request: v1::ListPlayersByRiskRequest,
    ) -> anyhow::Result<v1::ListPlayersByRiskResponse> {
        self.unpack(self.reports().list_players_by_risk(self.signed(request)).await)
    }

    pub(super) async fn agreement(
        &self,
        request: v1::GetAgreementRequest,
    ) -> anyhow::Result<v1::AgreementStatistics> {
        self.unpack(self.checks().get_agreement(self.signed(request)).await)
    }

    pub(super) async fn faults(
        &self,
        request: v1::ListFaultsRequest,
    ) -> anyhow::Result<v1::ListFaultsResponse> {
        self.unpack(self.checks().list_faults(self.signed(request)).await)
    }

    pub(super) async fn decide_fault(
        &self,
        request: v1::DecideFaultRequest,
    ) -> anyhow::Result<v1::Fault> {
        self.unpack(self.checks().decide_fault(self.signed(request)).await)
    }

    pub(super) async fn review_faults(&self) -> anyhow::Result<()> {
        let request = self.signed(v1::ReviewFaultsRequest {});
        self.unpack(self.checks().review_faults(request).await).map(drop)
    }

    /// A failed call, in words for the person at the keyboard.
    pub(super) fn explain(&self, status: &Status) -> anyhow::Error {
        let message = one_line(status.message());
        match status.code() {
            Code::Unauthenticated => anyhow!("{} refused the token; {TOKEN_HINT}", self.url),
            // Only a status that was made on this side, from a transport error, has a source.
            _ if std::error::Error::source(status).is_some() => out_of_reach(&self.url, message),
            Code::Unimplemented => {
                anyhow!("{} does not offer this call; is it Surefoot's --listen address?", self.url)
            }
            code if message.is_empty() => anyhow!("{} answered: {code}", self.url),
            _ => anyhow!(message),
        }
    }

    fn reports(&self) -> ReportServiceClient<Channel> {
        ReportServiceClient::new(self.channel.clone())
    }

    fn checks(&self) -> SelfCheckServiceClient<Channel> {
        SelfCheckServiceClient::new(self.channel.clone())
    }

    pub(super) fn channel(&self) -> Channel {
        self.channel.clone()
    }

    pub(super) fn signed<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.metadata_mut().insert("authorization", self.authorization.clone());
        request
    }

    pub(super) fn unpack<T>(
        &self,
        answer: Result<tonic::Response<T>, Status>,
    ) -> anyhow::Result<T> {
        answer.map(tonic::Response::into_inner).map_err(|status| self.explain(&status))
    }
}

fn out_of_reach(url: &str, cause: impl std::fmt::Display) -> anyhow::Error {
    let remedy = if url.starts_with("https") {
        "check --server and --ca, and give --client-cert if it asks for one"
    } else {
        "start it with `surefoot serve`, or give its address with --server"
    };
    anyhow!("cannot reach the service at {url}: {cause}; {remedy}")
}
