//! Why a request was refused, and the gRPC status that says so.

use surefoot_formats::FieldError;
use tonic::{Code, Status};

use super::store::{Fenced, StoreError};

const EXPECTED_SEQUENCE_KEY: &str = "surefoot-expected-sequence";

/// Why a request was refused. It says nothing about cheating, which is a verdict.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error(
        "the request has no token: send the metadata `authorization: Bearer TOKEN`; the first \
         token is in the file admin-token in the service's data directory"
    )]
    NoToken,
    #[error("the token is unknown or revoked: use the one in the service's admin-token file")]
    WrongToken,

    #[error("{field}: {problem}")]
    Invalid { field: String, problem: String },
    #[error("too many {what}: the limit is {limit}")]
    OverLimit { what: String, limit: usize },
    #[error("profile {0:?} is neither built in nor uploaded: upload it, then send the batch again")]
    UnknownProfile(String),
    #[error("player {0:?} has never been seen: check the id, or wait about 10 s for a live match")]
    UnknownPlayer(String),
    #[error("there is no fault {0}: list the faults for their ids")]
    UnknownFault(u64),
    #[error("no part of the upload came for {0} s: send it again")]
    StalledUpload(u64),

    #[error("expected batch {expected}, got {got}: resend from {expected}")]
    SequenceGap { expected: u64, got: u64 },
    #[error("the match was closed after batch {last}: start another under a new match_id")]
    MatchClosed { last: u64 },
    #[error("another replica owns the match, at {0}: send there, or try again in a few seconds")]
    OwnedElsewhere(String),
    #[error("the match has passed to another replica: try again, from the durable sequence")]
    Fenced,
    #[error("the match was saved by a newer version of Surefoot: send it to an upgraded replica")]
    NewerCheckpoint,
    #[error(
        "the database is away, and the match holds all the findings that it can: keep the batch \
         and try again shortly"
    )]
    Backlogged,
    #[error("the match cannot be opened until the database is back: try again shortly")]
    CannotOpen,
    #[error("the match cannot end until the database is back: send its last batch again shortly")]
    EndNotDurable,
    #[error("the database is away or failing: try again shortly")]
    Database(#[from] StoreError),
    #[error("the service is stopping: reconnect, and resend what is not durable")]
    Stopping,

    #[error("{0}: this is a fault in Surefoot, and the service's log has the details")]
    Fault(&'static str),
}

impl From<FieldError> for Refusal {
    fn from(error: FieldError) -> Self {
        match error {
            FieldError::Invalid { field, problem } => Self::Invalid { field, problem },
            FieldError::OverLimit { what, limit } => Self::over_limit(what, limit),
            other => Self::invalid("event", other),
        }
    }
}

impl Refusal {
    pub(super) fn invalid(field: impl Into<String>, problem: impl ToString) -> Self {
        Self::Invalid { field: field.into(), problem: problem.to_string() }
    }

    pub(super) fn over_limit(what: impl Into<String>, limit: usize) -> Self {
        Self::OverLimit { what: what.into(), limit }
    }

    /// Logs a fault of ours. The caller is told only what failed.
    pub(super) fn fault(what: &'static str, cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "{what}");
        Self::Fault(what)
    }

    /// Says which event of a batch the refusal is about.
    pub(super) fn in_event(self, index: usize) -> Self {
        match self {
            Self::Invalid { field, problem } => {
                Self::invalid(format!("events[{index}].{field}"), problem)
            }
            Self::OverLimit { what, limit } => {
                Self::over_limit(format!("{what}, at events[{index}]"), limit)
            }
            other => other,
        }
    }

    pub(super) fn code(&self) -> Code {
        match self {
            Self::NoToken | Self::WrongToken => Code::Unauthenticated,
            Self::Invalid { .. } => Code::InvalidArgument,
            Self::OverLimit { .. } => Code::ResourceExhausted,
            Self::UnknownProfile(_) | Self::UnknownPlayer(_) | Self::UnknownFault(_) => {
                Code::NotFound
            }
            Self::StalledUpload(_) => Code::DeadlineExceeded,
            Self::SequenceGap { .. } => Code::OutOfRange,
            Self::MatchClosed { .. } => Code::FailedPrecondition,
            Self::OwnedElsewhere(_)
            | Self::Fenced
            | Self::NewerCheckpoint
            | Self::Backlogged
            | Self::CannotOpen
            | Self::EndNotDurable
            | Self::Database(_)
            | Self::Stopping => Code::Unavailable,
            Self::Fault(_) => Code::Internal,
        }
    }

    /// The batch to resend from, if batches are missing.
    pub(super) fn expected_sequence(&self) -> Option<u64> {
        match self {
            Self::SequenceGap { expected, .. } => Some(*expected),
            _ => None,
        }
    }
}

impl From<Fenced> for Refusal {
    fn from(_: Fenced) -> Self {
        Self::Fenced
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let mut status = Self::new(refusal.code(), refusal.to_string());
        if let Some(expected) = refusal.expected_sequence() {
            status.metadata_mut().insert(EXPECTED_SEQUENCE_KEY, expected.into());
        }
        status
    }
}

/// tonic answers an oversized message with OUT_OF_RANGE, which in this API would tell the sender
/// to resend it. This gives the refusal to use in place of such a status.
pub(super) fn oversized_message(status: &Status) -> Option<Refusal> {
    (status.code() == Code::OutOfRange && !status.metadata().contains_key(EXPECTED_SEQUENCE_KEY))
        .then(|| Refusal::over_limit("bytes in one message", super::limits::MESSAGE_BYTES))
}
