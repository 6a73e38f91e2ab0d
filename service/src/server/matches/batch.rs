//! A batch whose every field has been checked, and the answer to one.

use std::sync::Arc;

use surefoot_formats::{Action, Event};
use surefoot_judge::Judgement;
use surefoot_proto::v1::BatchResult;
use surefoot_runner::{PlayerLimits, Runner};

use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::store::{IncidentRow, MatchSetup, NoteRow};

pub(in crate::server) struct Batch {
    pub(in crate::server) caller: Caller,
    pub(in crate::server) match_id: String,
    /// From 1. A batch numbered 0 is empty, and only asks how far the match has come.
    pub(in crate::server) sequence: u64,
    /// Present only in batch 1.
    pub(in crate::server) setup: Option<MatchSetup>,
    pub(in crate::server) events: Vec<Event>,
    pub(in crate::server) last: bool,
    /// The `MoveBatch`, as it is forwarded, recorded, and kept to cut clips from.
    pub(in crate::server) encoded: Arc<Vec<u8>>,
}

impl Batch {
    /// Checks what depends on the match's state. Changes nothing.
    pub(super) fn check(&self, runner: &Runner) -> Result<(), Refusal> {
        let limits = PlayerLimits { at_once: limits::SLOTS, in_all: limits::PLAYERS };
        (runner.check(&self.events, limits))
            .map_err(|(index, error)| Refusal::from(error).in_event(index))
    }

    /// The profiles that its joins name.
    pub(super) fn profiles(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|event| match &event.action {
            Action::Join { profile, .. } => profile.as_deref(),
            _ => None,
        })
    }
}

/// What the judge made of a batch.
#[derive(Debug, Default)]
pub(in crate::server) struct Judged {
    /// One for each move, in order.
    pub(in crate::server) judgements: Vec<Judgement>,
    /// The latest state of each incident that began or grew.
    pub(in crate::server) incidents: Vec<IncidentRow>,
    /// Likewise for notes.
    pub(in crate::server) notes: Vec<NoteRow>,
    pub(in crate::server) warnings: Vec<String>,
    pub(in crate::server) approximate_level: bool,
    /// How many are in the match afterwards.
    pub(super) players: usize,
}

/// What became of a batch that was not refused.
pub(in crate::server) enum Reply {
    Ours(Answer),
    /// From the replica that it was forwarded to.
    Relayed(BatchResult),
}

/// This replica's answer to one.
#[derive(Debug)]
pub(in crate::server) struct Answer {
    pub(in crate::server) progress: Progress,
    /// `None` for a duplicate, and for a batch numbered 0.
    pub(in crate::server) judged: Option<Judged>,
}

/// How far a match has come.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::server) struct Progress {
    /// The last batch that was judged.
    pub(in crate::server) judged: u64,
    /// The last batch that is in the database.
    pub(in crate::server) durable: u64,
    pub(super) closed: bool,
}

impl Progress {
    /// Decides a batch by its number alone. `None` if it is the one to judge next.
    pub(super) fn preempt(self, sequence: u64) -> Option<Result<Answer, Refusal>> {
        let expected = self.judged + 1;
        if sequence < expected {
            Some(Ok(Answer { progress: self, judged: None }))
        } else if self.closed {
            Some(Err(Refusal::MatchClosed { last: self.judged }))
        } else if sequence > expected {
            Some(Err(Refusal::SequenceGap { expected, got: sequence }))
        } else {
            None
        }
    }
}
