//! Forwards batches to the replicas that own their matches.

use std::collections::HashMap;
use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use axum::http::uri::{Authority, PathAndQuery};
use prost::bytes::BufMut;
use surefoot_proto::v1::BatchResult;
use tonic::client::Grpc;
use tonic::codec::{BufferSettings, Codec, EncodeBuf, Encoder};
use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstDecoder;
use tracing::warn;

use super::caller::Caller;
use super::error::Refusal;
use super::metrics::Metrics;
use super::store::Store;
use super::telemetry;
use super::tls::Tls;

const SUBMIT_MOVES: &str = "/surefoot.v1.MoveService/SubmitMoves";

/// Marks a batch that must not be forwarded again.
pub(super) const FORWARDED_KEY: &str = "surefoot-forwarded";

/// How long a replica may take to accept a connection, or to answer a ping during a call.
const PATIENCE: Duration = Duration::from_secs(3);

/// Longer than an owner takes to load a level, or waits for the database.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Peers {
    tls: Option<Arc<Tls>>,
    metrics: Arc<Metrics>,
    by_address: Mutex<HashMap<String, Channel>>,
}

impl Peers {
    pub(super) fn new(tls: Option<Arc<Tls>>, metrics: Arc<Metrics>) -> Self {
        Self { tls, metrics, by_address: Mutex::default() }
    }

    /// It goes with the caller's own token, so forwarding gives nobody a right that they lack.
    pub(super) async fn forward(
        &self,
        address: &str,
        caller: &Caller,
        encoded_batch: &Arc<Vec<u8>>,
    ) -> Result<BatchResult, Refusal> {
        let mut metadata = MetadataMap::from_headers(telemetry::headers_of(&caller.trace));
        metadata.insert("authorization", caller.authorization.clone());
        metadata.insert(FORWARDED_KEY, MetadataValue::from_static("1"));
        let request = Request::from_parts(metadata, Default::default(), Arc::clone(encoded_batch));

        let channel = self.channel(address).map_err(|error| self.failed(address, &error))?;
        // The sender decides how large an answer it takes.
        let mut owner = Grpc::new(channel).max_decoding_message_size(usize::MAX);
        owner.ready().await.map_err(|error| self.failed(address, &error))?;
        match owner.unary(request, PathAndQuery::from_static(SUBMIT_MOVES), Verbatim).await {
            // Only a status that was made on this side has a source.
            Err(status) if status.source().is_some() || is_foreign(status.code()) => {
                Err(self.failed(address, &status))
            }
            answer => {
                self.metrics.forwarded_batches.add("answered", 1);
                answer.map(tonic::Response::into_inner).map_err(Refusal::Relayed)
            }
        }
    }

    /// Lets go of every connection, such as those to replicas that have gone.
    pub(super) fn hang_up(&self) {
        self.by_address().clear();
    }

    fn channel(&self, address: &str) -> Result<Channel, tonic::transport::Error> {
        let mut by_address = self.by_address();
        if let Some(channel) = by_address.get(address) {
            return Ok(channel.clone());
        }
        let endpoint = match &self.tls {
            Some(tls) => {
                Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls.to_peers())?
            }
            None => Endpoint::from_shared(format!("http://{address}"))?,
        };
        let endpoint = (endpoint.connect_timeout(PATIENCE).timeout(ANSWER_TIMEOUT))
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE);
        Ok(by_address.entry(address.to_owned()).or_insert(endpoint.connect_lazy()).clone())
    }

    fn failed(&self, address: &str, error: &(dyn Error + 'static)) -> Refusal {
        let cause = anyhow::Chain::new(error).next_back().map(ToString::to_string);
        warn!(address, cause, "cannot forward to the match's owner");
        self.metrics.forwarded_batches.add("failed", 1);
        Refusal::OwnerAway(address.to_owned())
    }

    fn by_address(&self) -> MutexGuard<'_, HashMap<String, Channel>> {
        self.by_address.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Sends a batch that is encoded already.
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Arc<Vec<u8>>;
    type Decode = BatchResult;
    type Encoder = Self;
    type Decoder = ProstDecoder<BatchResult>;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::default())
    }
}

impl Encoder for Verbatim {
    type Item = Arc<Vec<u8>>;
    type Error = Status;

    fn encode(&mut self, batch: Self::Item, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        out.put_slice(&batch);
        Ok(())
    }
}

/// Whether a code is none that a replica gives for a batch, so that something else has answered.
fn is_foreign(code: Code) -> bool {
    matches!(code, Code::Unknown | Code::Cancelled | Code::Unimplemented | Code::DeadlineExceeded)
}

/// The address at which other replicas are told to find this one, which has bound `listen`.
pub(super) async fn own_address(
    advertised: Option<&str>,
    listen: SocketAddr,
    store: &Store,
) -> anyhow::Result<String> {
    if let Some(address) = advertised {
        // A template that must suit IPv6 too puts brackets round any address.
        let unbracketed = address.replace(['[', ']'], "");
        let is_ipv4 = unbracketed.parse::<SocketAddr>().is_ok_and(|it| it.is_ipv4());
        let address = if is_ipv4 { &unbracketed } else { address };
        let authority = address.parse::<Authority>().ok().filter(|it| it.port().is_some());
        return authority
            .map(|it| it.to_string())
            .with_context(|| format!("--advertise is {address:?}, but must be like HOST:PORT"));
    }
    if !listen.ip().is_unspecified() {
        return Ok(listen.to_string());
    }
    let seen = store.own_ip().await?.and_then(|ip| ip.parse::<IpAddr>().ok());
    let ip = seen.filter(|ip| ip.is_ipv4() || listen.is_ipv6());
    Ok(SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), listen.port()).to_string())
}
