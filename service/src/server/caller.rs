//! Who is calling, and how much more they may ask for.

use std::fmt;
use std::num::NonZero;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use opentelemetry::Context;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tonic::Request;
use tonic::metadata::AsciiMetadataValue;

use super::error::Refusal;
use super::metrics::{Metrics, Share};
use super::options::Quotas;
use super::store::TokenRecord;

/// How many seconds' worth of calls may come at once.
const CALL_BURST: NonZero<u32> = NonZero::new(10).unwrap();

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Ingest,
    Analyst,
    Admin,
}

impl Role {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Ingest => "ingest",
            Self::Analyst => "analyst",
            Self::Admin => "admin",
        }
    }
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(label: String) -> Result<Self, String> {
        let mut roles = [Self::Ingest, Self::Analyst, Self::Admin].into_iter();
        roles.find(|role| role.label() == label).ok_or(label)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.label())
    }
}

/// A token in force, and what all its callers together have used of this replica.
pub(super) struct Bearer {
    pub(super) token: TokenRecord,
    pub(super) revoked: CancellationToken,
    quotas: Quotas,
    batches: DefaultDirectRateLimiter,
    calls: DefaultDirectRateLimiter,
    streams: Arc<Semaphore>,
}

impl Bearer {
    pub(super) fn new(token: TokenRecord, quotas: Quotas) -> Self {
        let calls = Quota::per_second(quotas.max_call_rate)
            .allow_burst(quotas.max_call_rate.saturating_mul(CALL_BURST));
        Self {
            token,
            revoked: CancellationToken::new(),
            quotas,
            batches: RateLimiter::direct(Quota::per_second(quotas.max_batch_rate)),
            calls: RateLimiter::direct(calls),
            streams: Arc::new(Semaphore::new(quotas.max_streams.get() as usize)),
        }
    }

    pub(super) fn check_role(&self, needed: Role) -> Result<(), Refusal> {
        match self.token.role {
            held if held == needed || held == Role::Admin => Ok(()),
            held => Err(Refusal::WrongRole { needed, held }),
        }
    }

    pub(super) fn count_batch(&self) -> Result<(), Refusal> {
        let limit = self.quotas.max_batch_rate.get();
        self.batches.check().map_err(|_| Refusal::OverRate { what: "batches", limit })
    }

    pub(super) fn count_call(&self) -> Result<(), Refusal> {
        let limit = self.quotas.max_call_rate.get();
        self.calls.check().map_err(|_| Refusal::OverRate { what: "calls", limit })
    }
}

/// One request's origin. It has no `Debug`, so that nothing can log its token.
#[derive(Clone)]
pub(super) struct Caller {
    pub(super) bearer: Arc<Bearer>,
    /// As it was sent. A replica that is forwarded to checks it for itself.
    pub(super) authorization: AsciiMetadataValue,
    pub(super) is_forwarded: bool,
    pub(super) trace: Context,
}

/// Counts a stream as open until it is dropped.
pub(super) struct OpenStream {
    _permit: OwnedSemaphorePermit,
    _counted: Share,
}

impl Caller {
    pub(super) fn of<T>(request: &Request<T>) -> Result<Self, Refusal> {
        request.extensions().get().cloned().ok_or(Refusal::NoToken)
    }

    /// Its token's name.
    pub(super) fn name(&self) -> &str {
        &self.bearer.token.name
    }

    /// Checks that it may send a match that belongs to `sender`.
    pub(super) fn check_sender(&self, sender: Option<&str>) -> Result<(), Refusal> {
        let token = &self.bearer.token;
        let may_send = token.role == Role::Admin || sender == Some(&token.sender);
        if may_send { Ok(()) } else { Err(Refusal::OthersMatch) }
    }

    pub(super) fn open_stream(&self, metrics: &Metrics) -> Result<OpenStream, Refusal> {
        let limit = self.bearer.quotas.max_streams.get() as usize;
        let permit = Arc::clone(&self.bearer.streams)
            .try_acquire_owned()
            .map_err(|_| Refusal::over_limit("open streams of this token", limit))?;
        Ok(OpenStream { _permit: permit, _counted: Share::of(&metrics.open_streams, 1) })
    }
}
