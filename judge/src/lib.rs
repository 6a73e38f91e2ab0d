//! Turns client moves into verdicts, incidents and correction episodes.
//!
//! Each claim meets two tests. The *replay* asks whether it matches the reference simulation. If
//! not, the *reach* asks whether any legal input could have got there. Only what is out of reach, or
//! a false claim about the level, is a violation; what cannot be known is unverified.
//!
//! The crate does no I/O and reads no clock. Start with [`Judge`].

mod allowance;
mod dynamic_bodies;
mod episodes;
mod event;
mod findings;
mod incidents;
mod judge;
mod label;
mod notes;
mod overdraft;
mod pawn;
mod player;
mod players;
mod profile;
mod reach;
mod record;
mod replay;
mod rules;
mod server_stall;
mod solo;
mod timeline;
mod verdict;

pub use event::{Effects, ServerEvent, WorldEvent};
pub use findings::{Advantage, Episode, Findings, Incident, Note};
pub use judge::{CHECKPOINT_VERSION, Checkpoint, Judge, PlayerId, ResumeError};
pub use profile::Profile;
pub use rules::Rule;
pub use solo::{Headway, Sight, Totals};
pub use surefoot_sim::{ClientMove, CustomData, CustomValue, MoveKind, ServerOutcome};
pub use verdict::{Agreement, Cause, Judgement, Pattern, Reason, Verdict};
