//! Runs a match's events through the judge.
//!
//! A [`Runner`] binds slots to players, hands each event to its [`Judge`](surefoot_judge::Judge),
//! and gives every finding its time in the match. The live service, `surefoot check`, evidence, the
//! evaluation and the fuzzer all judge through it, so they cannot differ.
//!
//! The crate does no I/O and reads no clock. A *match time* is in seconds since the match's start:
//! by the events' `server_time`, or by the time played where they have none.

mod admission;
mod checkpoint;
mod clock;
mod config;
mod findings;
mod player;
mod runner;
mod slots;

pub use admission::PlayerLimits;
pub use checkpoint::{Checkpoint, CheckpointError};
pub use clock::MatchClock;
pub use config::MatchConfig;
pub use findings::{Circumstances, TimedEpisode, TimedFindings, TimedIncident, TimedNote};
pub use player::{OpenIncident, PlayerState};
pub use runner::{Applied, Player, Runner};
pub use slots::Slots;

/// Why an event cannot be applied. It has then changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EventError {
    /// It needs a player, and its slot has none.
    #[error("no player is bound to slot {0}; send a join for it first")]
    UnboundSlot(u32),
    /// It is a join for this slot, which has this other player.
    #[error("slot {0} is bound to {1:?}; send a leave for it first")]
    SlotTaken(u32, String),
    /// It is a join of this player, who has this other slot.
    #[error("{0:?} is in slot {1}; send a leave for that first")]
    InAnotherSlot(String, u32),
    /// It is a join with a profile that the match lacks.
    #[error("the match has no profile {0:?}")]
    UnknownProfile(String),
    /// It is a join beyond one of the [`PlayerLimits`].
    #[error("too many {what}: the limit is {limit}")]
    OverLimit {
        /// What is counted.
        what: &'static str,
        /// The most that there may be.
        limit: usize,
    },
    /// It is of a kind that this version does not judge.
    #[error("this kind of event needs a newer Surefoot")]
    UnknownKind,
}
