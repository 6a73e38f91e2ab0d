//! Turns client moves into verdicts, incidents and correction episodes.
//!
//! Each claim is held against two *tracks*, the client's and the server's, and the corrections that
//! may be on their way. The *rules* measure what that leaves unexplained, and one *decision* stage
//! says when the evidence makes an incident. What cannot be known is unverified.
//!
//! The crate does no I/O and reads no clock. Start with [`Judge`].

mod advantage;
mod cusum;
mod decision;
mod dynamic_bodies;
mod episodes;
mod event;
mod findings;
mod incidents;
mod judge;
mod label;
mod link;
mod notes;
mod pawn;
mod player;
mod players;
mod profile;
mod reach;
mod record;
mod rules;
mod server_stall;
mod solo;
mod timeline;
mod tolerance;
mod tracks;
mod verdict;

pub use decision::{Context, Size, Vote};
pub use event::{Effects, ServerEvent, WorldEvent};
pub use findings::{Advantage, Episode, Findings, Incident, Note};
pub use judge::{CHECKPOINT_VERSION, Checkpoint, Judge, PlayerId, ResumeError};
pub use profile::Profile;
pub use rules::Rule;
pub use solo::{Headway, Sight, Totals};
pub use surefoot_sim::{ClientMove, CustomData, CustomValue, MoveKind, ServerOutcome};
pub use verdict::{Agreement, Cause, Judgement, Pattern, Reason, Verdict};
