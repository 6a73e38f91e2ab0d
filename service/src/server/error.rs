//! Why a request was refused, and the gRPC status that says so.

use surefoot_formats::FieldError;
use surefoot_runner::EventError;
use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

use super::caller::Role;
use super::store::{Fenced, StoreError};

const EXPECTED_SEQUENCE_KEY: &str = "surefoot-expected-sequence";
const REASON_KEY: &str = "surefoot-reason";
/// gRPC's own way to tell a client when to try again.
const PUSHBACK_KEY: &str = "grpc-retry-pushback-ms";
const PUSHBACK_MS: u32 = 1_000;

/// Every label that [`Refusal::reason`] gives.
pub(super) const REASONS: [&str; 11] = [
    "unauthenticated",
    "forbidden",
    "invalid",
    "over_limit",
    "not_found",
    "sequence",
    "moved",
    "database",
    "backlog",
    "stopping",
    "fault",
];

/// Why a request was refused. It says nothing about cheating, which is a verdict.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error(
        "the request has no token: send the metadata `authorization: Bearer TOKEN`; the first \
         token is in the file admin-token in the service's data directory"
    )]
    NoToken,
    #[error("the token is unknown or revoked: have an admin run `surefoot token create`")]
    WrongToken,
    #[error("this call needs a token with the role {needed}, and this one has the role {held}")]
    WrongRole { needed: Role, held: Role },
    #[error("the match belongs to another sender: use a match_id of your own")]
    OthersMatch,

    #[error("{field}: {problem}")]
    Invalid { field: String, problem: String },
    #[error("too many {what}: the limit is {limit}")]
    OverLimit { what: String, limit: usize },
    #[error("too many {what} a second from this token: the limit is {limit}; try again shortly")]
    OverRate { what: &'static str, limit: u32 },
    #[error("there is already a {what} named {name:?}: choose another name")]
    NameTaken { what: &'static str, name: String },
    #[error("there is no {what} for {name:?}: list them to see which there are")]
    NoSuch { what: &'static str, name: String },
    #[error("player {0:?} has a hold: release it first")]
    Held(String),
    /// What was asked for cannot be done as things stand.
    #[error("{0}")]
    NotNow(String),
    /// Somebody else changed it first.
    #[error("{0}")]
    Overtaken(String),
    #[error("position {after} is not in the feed, which has {oldest} to {latest}: start from 0")]
    OutsideFeed { after: u64, oldest: u64, latest: u64 },
    #[error("profile {0:?} is neither built in nor uploaded: upload it, then send the batch again")]
    UnknownProfile(String),
    #[error("player {0:?} has never been seen: check the id, or wait about 10 s for a live match")]
    UnknownPlayer(String),
    #[error("player {player:?} has no incident {number} in that match: their report lists them")]
    UnknownIncident { player: String, number: u32 },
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
    #[error("the replica that owns the match, at {0}, cannot be reached: try again shortly")]
    OwnerAway(String),
    /// The owner's own refusal of a batch that was forwarded.
    #[error("{}", .0.message())]
    Relayed(Status),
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
    #[error("the database is away, busy or failing: try again shortly")]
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

impl From<EventError> for Refusal {
    fn from(error: EventError) -> Self {
        match error {
            EventError::OverLimit { what, limit } => Self::over_limit(what, limit),
            EventError::UnboundSlot(_) | EventError::SlotTaken(..) => Self::invalid("slot", error),
            EventError::InAnotherSlot(..) => Self::invalid("join.player", error),
            other => Self::invalid("kind", other),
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
        self.classify().0
    }

    /// A fixed label, for metrics and for programs.
    pub(super) fn reason(&self) -> &'static str {
        self.classify().1
    }

    fn classify(&self) -> (Code, &'static str) {
        match self {
            Self::NoToken | Self::WrongToken => (Code::Unauthenticated, "unauthenticated"),
            Self::WrongRole { .. } | Self::OthersMatch => (Code::PermissionDenied, "forbidden"),
            Self::Invalid { .. } => (Code::InvalidArgument, "invalid"),
            Self::NameTaken { .. } => (Code::AlreadyExists, "invalid"),
            Self::Held(_) | Self::NotNow(_) => (Code::FailedPrecondition, "invalid"),
            Self::Overtaken(_) => (Code::Aborted, "invalid"),
            Self::OverLimit { .. } | Self::OverRate { .. } => {
                (Code::ResourceExhausted, "over_limit")
            }
            Self::StalledUpload(_) => (Code::DeadlineExceeded, "over_limit"),
            Self::UnknownProfile(_)
            | Self::UnknownPlayer(_)
            | Self::UnknownIncident { .. }
            | Self::UnknownFault(_)
            | Self::NoSuch { .. } => (Code::NotFound, "not_found"),
            Self::SequenceGap { .. } | Self::OutsideFeed { .. } => (Code::OutOfRange, "sequence"),
            Self::MatchClosed { .. } => (Code::FailedPrecondition, "sequence"),
            Self::OwnedElsewhere(_) | Self::OwnerAway(_) | Self::Fenced | Self::NewerCheckpoint => {
                (Code::Unavailable, "moved")
            }
            Self::CannotOpen | Self::EndNotDurable | Self::Database(_) => {
                (Code::Unavailable, "database")
            }
            Self::Backlogged => (Code::Unavailable, "backlog"),
            Self::Stopping => (Code::Unavailable, "stopping"),
            Self::Fault(_) => (Code::Internal, "fault"),
            Self::Relayed(status) => (status.code(), reason_in(status).unwrap_or("moved")),
        }
    }

    /// Whether the replica that gave it no longer has the match.
    pub(super) fn means_owner_has_gone(&self) -> bool {
        matches!(self.reason(), "moved" | "stopping")
    }

    /// The batch to resend from, if batches are missing.
    pub(super) fn expected_sequence(&self) -> Option<u64> {
        match self {
            Self::SequenceGap { expected, .. } => Some(*expected),
            Self::Relayed(status) => {
                status.metadata().get(EXPECTED_SEQUENCE_KEY)?.to_str().ok()?.parse().ok()
            }
            _ => None,
        }
    }
}

/// The reason of a status that was made from a refusal.
pub(super) fn reason_in(status: &Status) -> Option<&'static str> {
    let reason = status.metadata().get(REASON_KEY)?;
    REASONS.into_iter().find(|known| reason == known)
}

impl From<Fenced> for Refusal {
    fn from(_: Fenced) -> Self {
        Self::Fenced
    }
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        Refusal::from(error).into()
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let mut status = Self::new(refusal.code(), refusal.to_string());
        let metadata = status.metadata_mut();
        metadata.insert(REASON_KEY, MetadataValue::from_static(refusal.reason()));
        if let Some(expected) = refusal.expected_sequence() {
            metadata.insert(EXPECTED_SEQUENCE_KEY, expected.into());
        }
        if refusal.code() == Code::Unavailable || matches!(refusal, Refusal::OverRate { .. }) {
            metadata.insert(PUSHBACK_KEY, PUSHBACK_MS.into());
        }
        status
    }
}

/// tonic answers an oversized message with OUT_OF_RANGE, which in this API would tell the sender
/// to resend it. This gives the refusal to use in place of such a status.
pub(super) fn oversized_message(status: &Status) -> Option<Refusal> {
    (status.code() == Code::OutOfRange && reason_in(status).is_none())
        .then(|| Refusal::over_limit("bytes in one message", super::limits::MESSAGE_BYTES))
}
