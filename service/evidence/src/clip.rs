//! The stored form of one player's play around one incident.

use std::collections::BTreeMap;

use prost::{Message, Oneof};
use surefoot_judge::{Checkpoint, Incident, Verdict};
use surefoot_proto::v1 as wire;

use crate::packing::{pack, unpack};
use crate::{EvidenceError, Result, unreadable};

/// Fields are added without raising this. It rises only if an older reader would be misled.
pub(crate) const VERSION: u32 = 1;

/// All that is needed to judge a few seconds of one player again, except the level.
///
/// Other players appear only as capsules, under the numbers that the match gave their bodies.
#[derive(Clone, PartialEq, Message)]
pub struct Clip {
    #[prost(uint32, tag = "1")]
    pub(crate) version: u32,
    /// The version of Surefoot that judged it.
    #[prost(string, tag = "2")]
    pub validator: String,
    #[prost(string, tag = "3")]
    pub(crate) player: String,
    #[prost(bool, tag = "4")]
    pub(crate) reports_all_effects: bool,
    /// Canonical TOML by name.
    #[prost(btree_map = "string, string", tag = "5")]
    pub(crate) profiles: BTreeMap<String, String>,
    /// The name of the player's profile at the start.
    #[prost(string, tag = "6")]
    pub(crate) profile: String,
    /// The judge's checkpoint at the start, in JSON.
    #[prost(string, tag = "7")]
    pub(crate) start: String,
    #[prost(message, repeated, tag = "8")]
    pub(crate) steps: Vec<Step>,
    /// The place in `steps` of the incident's first violation.
    #[prost(uint32, tag = "9")]
    pub(crate) breach: u32,
    /// The incident as it stood after the last step, in JSON.
    #[prost(string, tag = "10")]
    pub(crate) incident: String,
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct Step {
    #[prost(oneof = "StepKind", tags = "1, 2, 3")]
    pub(crate) kind: Option<StepKind>,
    /// What the live judge said of a move.
    #[prost(enumeration = "wire::Verdict", tag = "4")]
    pub(crate) verdict: i32,
    #[prost(string, tag = "5")]
    pub(crate) label: String,
}

#[derive(Clone, PartialEq, Oneof)]
pub(crate) enum StepKind {
    /// The player's own event or the world's, as it was sent.
    #[prost(message, boxed, tag = "1")]
    Event(Box<wire::Event>),
    /// Other players' pawns that came near, moved or went: a JSON list of ids and bodies.
    #[prost(string, tag = "2")]
    Pawns(String),
    /// The game server froze for this many seconds.
    #[prost(double, tag = "3")]
    Freeze(f64),
}

impl Clip {
    /// As the database stores it.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    /// Reads what [`Self::to_bytes`] wrote, in this version or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let clip: Self = unpack(bytes)?;
        if clip.version > VERSION { Err(EvidenceError::TooNew(clip.version)) } else { Ok(clip) }
    }

    /// The incident as the live judge had it after the clip's last move.
    pub fn recorded_incident(&self) -> Result<Incident> {
        serde_json::from_str(&self.incident).map_err(unreadable)
    }

    /// Whether an earlier judge recorded it. This one cannot read all of that judge's state, so it
    /// takes the pawn up afresh, and its result neither confirms nor overturns the recorded one.
    pub fn is_from_earlier_judge(&self) -> Result<bool> {
        Ok(self.start()?.is_from_earlier_judge())
    }

    pub(crate) fn start(&self) -> Result<Checkpoint> {
        serde_json::from_str(&self.start).map_err(unreadable)
    }
}

impl Step {
    pub(crate) fn of(kind: StepKind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }

    pub(crate) fn record(&mut self, verdict: Verdict) {
        let (verdict, label) = labelled(verdict);
        (self.verdict, self.label) = (verdict.into(), label.to_owned());
    }

    pub(crate) fn had(&self, verdict: Verdict) -> bool {
        labelled(verdict) == (self.verdict(), &*self.label)
    }

    pub(crate) fn event(&self) -> Option<&wire::Event> {
        match &self.kind {
            Some(StepKind::Event(event)) => Some(event),
            _ => None,
        }
    }

    pub(crate) fn is_leave(&self) -> bool {
        self.event().is_some_and(|it| matches!(it.kind, Some(wire::event::Kind::Leave(_))))
    }

    pub(crate) fn sent_move(&self) -> Option<&wire::Move> {
        match &self.event()?.kind {
            Some(wire::event::Kind::Move(sent)) => Some(sent),
            _ => None,
        }
    }
}

fn labelled(verdict: Verdict) -> (wire::Verdict, &'static str) {
    let (verdict, label) = surefoot_formats::encode_verdict(verdict);
    (verdict, label.unwrap_or_default())
}
