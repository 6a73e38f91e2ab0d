//! Evidence: the play around an incident, cut out of its match so that it can be judged again.
//!
//! An [`Extraction`] replays a stretch of a match, and gives a [`Clip`] for each incident that it
//! was asked about. A clip holds one player, and is what the database stores. It can be drawn as a
//! replay, or sealed with the nearby collision into a signed [`Bundle`].
//!
//! The crate does no I/O and reads no clock. It serves the `surefoot` binary, and its items may
//! change in any release; the formats do not.

mod actions;
mod bodies;
mod bundle;
mod clip;
mod explanations;
mod extraction;
mod frames;
mod packing;
mod regions;
mod rerun;
mod solo;
mod take;
mod trimming;

pub use bundle::{Bundle, PublicKey, Sealed, Signer};
pub use clip::Clip;
pub use explanations::{Surrounding, explain};
pub use extraction::Extraction;
pub use frames::{Drawn, Geometry};
pub use rerun::Rerun;
pub use trimming::{Cut, WINDOW};

/// Why evidence cannot be made or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvidenceError {
    /// The file is something else.
    #[error("it is not an evidence bundle: export one from an incident's page")]
    NotABundle,
    /// A later version wrote it.
    #[error("its format has version {0}, which this build cannot read: upgrade Surefoot")]
    TooNew(u32),
    /// The signature does not fit the content.
    #[error("its signature does not match, so it was changed or cut short: export it again")]
    Altered,
    /// A key is malformed.
    #[error("a key is 64 hexadecimal digits")]
    NotAKey,
    /// The content is not what Surefoot writes.
    #[error("its content cannot be read: {0}")]
    Unreadable(String),
}

type Result<T> = std::result::Result<T, EvidenceError>;

fn unreadable(cause: impl ToString) -> EvidenceError {
    EvidenceError::Unreadable(cause.to_string())
}
