//! Calls to a running service.

mod reports;
mod target;
mod uploads;

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use surefoot_proto::v1;
use tokio_stream::Stream;
use tonic::client::Grpc;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status, Streaming};
use tonic_prost::ProstCodec;

pub(super) use self::target::{Query, Target};
use super::terminal::one_line;

/// How long a service may take to accept a connection, or to answer a ping during a call.
const PATIENCE: Duration = Duration::from_secs(10);

const TOKEN_HINT: &str = "set SUREFOOT_TOKEN to one from `surefoot token create`, or to the \
                          content of admin-token, which the service writes to its data directory \
                          when it first starts";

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
