//! Turns client moves into verdicts, incidents and correction episodes.

mod event;
mod findings;
mod label;
mod profile;
mod verdict;

pub use event::{ClientMove, CustomData, CustomValue, Effects, MoveKind, ServerEvent};
pub use findings::{Episode, Findings, Incident};
pub use profile::Profile;
pub use verdict::{Cause, Judgement, Reason, Rule, Verdict};
