//! The reviewer's edition, which has everything.

mod document;
mod peers;
mod text;

use serde::Serialize;
use surefoot_proto::v1;

use self::peers::Peers;
use crate::context::{Case, Contexts, MatchPlayed, Period, State};
use crate::parts::{Corrections, Fault, Incident, PlayerSummary, Risk, convert_all, utc};

/// The audit report on one player. Times are in seconds and sizes in cm.
#[derive(Serialize)]
pub struct Report {
    /// What `surefoot check` says of a player too.
    #[serde(flatten)]
    pub summary: PlayerSummary,
    /// More than are listed, if the player has very many.
    incident_count: u64,
    play_time: f64,
    verified_share: f64,
    corrections: Corrections,
    /// Oldest first.
    pub matches: Vec<MatchPlayed>,
    risk: Risk,
    /// Oldest first.
    pub held_incidents: Vec<HeldIncident>,
    held_incident_count: u64,
    /// Those that `held_incidents` name.
    faults: Vec<Fault>,
    shadow_incidents: Vec<Incident>,
    shadow_incident_count: u64,
    notes: Vec<Note>,
    note_count: u64,
    edition: &'static str,
    period: Period,
    create_time: Option<String>,
    peers: Option<Peers>,
    in_favour: Vec<String>,
    case: Option<Case>,
    steps: Vec<Step>,
}

/// An incident that a fault holds back.
#[derive(Serialize)]
pub struct HeldIncident {
    /// What the judge found.
    #[serde(flatten)]
    pub incident: Incident,
    /// A fault's id.
    held_by: u64,
}

#[derive(Serialize)]
struct Note {
    pattern: String,
    from: f32,
    to: f32,
    count: u32,
    summary: String,
    match_id: String,
    time: Option<String>,
}

#[derive(Serialize)]
struct Step {
    number: u32,
    state: State,
    /// Empty if the service took it.
    author: String,
    reason: String,
    time: Option<String>,
    incident_count: u64,
}

impl Report {
    pub(crate) fn new(mut audit: v1::GetAuditResponse, period: v1::Period) -> Self {
        let report = audit.report.take().unwrap_or_default();
        let contexts = Contexts::new(&audit);
        let in_context = |incident: v1::Incident| {
            let context = Some(contexts.of(&incident));
            Incident { context, ..incident.into() }
        };
        let held =
            |it: v1::Incident| HeldIncident { held_by: it.held_by, incident: in_context(it) };
        Self {
            summary: PlayerSummary {
                player: report.player,
                moves: report.moves,
                verdicts: report.verdicts.into(),
                unverified: report.unverified.into_iter().map(|it| (it.reason, it.moves)).collect(),
                incidents: report.incidents.into_iter().map(in_context).collect(),
            },
            incident_count: report.incident_count,
            play_time: report.play_time,
            verified_share: report.verified_share,
            corrections: report.corrections.unwrap_or_default().into(),
            matches: convert_all(report.matches),
            risk: report.risk.unwrap_or_default().into(),
            held_incidents: report.held_incidents.into_iter().map(held).collect(),
            held_incident_count: report.held_incident_count,
            faults: convert_all(report.faults),
            shadow_incidents: report.shadow_incidents.into_iter().map(in_context).collect(),
            shadow_incident_count: report.shadow_incident_count,
            notes: convert_all(report.notes),
            note_count: report.note_count,
            edition: "reviewer",
            period: period.into(),
            create_time: audit.create_time.and_then(utc),
            peers: audit.peers.map(Peers::from),
            case: audit.case.as_ref().map(Case::from),
            in_favour: audit.in_favour,
            steps: convert_all(audit.steps),
        }
    }
}

impl From<v1::PlayerReport> for Report {
    /// For all time, and with nothing to put it in context.
    fn from(report: v1::PlayerReport) -> Self {
        let audit = v1::GetAuditResponse { report: Some(report), ..Default::default() };
        Self::new(audit, v1::Period::default())
    }
}

impl From<v1::Note> for Note {
    fn from(note: v1::Note) -> Self {
        Self {
            pattern: note.pattern,
            from: note.from_timestamp,
            to: note.to_timestamp,
            count: note.count,
            summary: note.summary,
            match_id: note.match_id,
            time: note.time.and_then(utc),
        }
    }
}

impl From<v1::CaseStep> for Step {
    fn from(step: v1::CaseStep) -> Self {
        Self {
            number: step.number,
            state: State(step.state()),
            author: step.author,
            reason: step.reason,
            time: step.time.and_then(utc),
            incident_count: step.incidents,
        }
    }
}
