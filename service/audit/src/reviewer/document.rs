//! Lays out the reviewer's edition.

use super::{HeldIncident, Note, Report, Step};
use crate::document::{Block, Document, Entry, Section, Tone};
use crate::parts::Incident;
use crate::sections::{self, HELD, Outline, STANDING, listing};
use crate::wording::{capitalised, counted, place, quantity};

const ABOUT_EDITION: &str =
    "This edition holds thresholds and the names of reviewers. Give the player their own edition.";

impl Report {
    pub(crate) fn document(&self) -> Document {
        let (verdicts, incidents) = (self.summary.verdicts, &self.summary.incidents);
        let decision = |incident: &Incident| incident.context?.decision;
        let outline = Outline {
            play_time: self.play_time,
            verified_share: self.verified_share,
            verdicts,
            incidents: self.incident_count,
            held_incidents: self.held_incident_count,
            decisions: incidents.iter().map(decision).collect(),
            case: self.case.as_ref(),
        };
        let (finding, tone) = outline.finding();
        let mut figures = outline.figures();
        figures.push(("Risk", format!("{:.2}", self.risk.score)));

        let mut play = sections::play(verdicts, &self.matches);
        if !self.summary.unverified.is_empty() {
            let reasons = self.summary.unverified_reasons();
            play.blocks.push(Block::Paragraph(format!("Why moves were unverified: {reasons}.")));
        }
        let standing = incidents.iter().map(|it| entry(it, sections::status(decision(it))));
        let shadows =
            self.shadow_incidents.iter().map(|it| entry(it, ("in shadow".to_owned(), Tone::Open)));
        let sections = [
            Some(play),
            listing("Incidents", STANDING, standing.collect(), self.incident_count, "incident"),
            Some(sections::in_favour(&self.in_favour)),
            self.held_back(),
            listing(
                "In shadow",
                " under rules that are on trial, and count against nobody.",
                shadows.collect(),
                self.shadow_incident_count,
                "incident",
            ),
            listing(
                "Notes",
                " on play that is legal move by move. A note accuses nobody.",
                self.notes.iter().map(Note::entry).collect(),
                self.note_count,
                "note",
            ),
            Some(self.corrections()),
            self.risk(),
            Some(self.history()),
            sections::matches(&self.matches),
            Some(sections::glossary(ABOUT_EDITION)),
        ];
        Document {
            player: self.summary.player.clone(),
            edition: "Reviewer's edition",
            period: self.period.to_string(),
            made: sections::made(&self.create_time),
            finding,
            tone,
            figures,
            sections: sections.into_iter().flatten().collect(),
        }
    }

    fn held_back(&self) -> Option<Section> {
        let held = |HeldIncident { incident, held_by }: &HeldIncident| {
            entry(incident, (format!("held back by fault {held_by}"), Tone::For))
        };
        let entries = self.held_incidents.iter().map(held).collect();
        let mut section =
            listing("Held back", HELD, entries, self.held_incident_count, "incident")?;
        let faults = self.faults.iter().map(|fault| {
            Vec::from_iter(fault.to_string().lines().map(|line| line.trim().trim_end_matches('.')))
                .join(". ")
        });
        section.blocks.insert(1, Block::Points(faults.collect()));
        Some(section)
    }

    fn corrections(&self) -> Section {
        let total = &self.corrections.total;
        let mut blocks = vec![sections::corrections_lead(total.episodes, total.per_minute)];
        if let Some(peers) = &self.peers {
            blocks.push(Block::Paragraph(peers.to_string()));
            blocks.extend(peers.plot().map(Block::Plot));
        }
        if !self.corrections.is_empty() {
            blocks.push(Block::Table(self.corrections.table_of_causes().into_grid()));
        }
        Section { heading: "Corrections", blocks }
    }

    fn risk(&self) -> Option<Section> {
        let about = "The score orders the review queue, and proves nothing. It is as of this \
                     report, whatever the period.";
        let table = Block::Table(self.risk.table().into_grid());
        let blocks = vec![Block::Paragraph(about.to_owned()), table];
        (self.risk.score > 0.0).then_some(Section { heading: "Risk", blocks })
    }

    pub(super) fn history(&self) -> Section {
        sections::history(self.steps.iter().map(Step::entry).collect())
    }
}

fn entry(incident: &Incident, status: (String, Tone)) -> Entry {
    let Incident { from, to, measured, limit, unit, .. } = incident;
    let advantage = incident.advantage.as_ref().map(ToString::to_string);
    let moves = counted(incident.moves.into(), "move");
    let at = incident.location.map(|at| format!(", at {}", place(at))).unwrap_or_default();
    let measure = format!("{}; limit {}", quantity(*measured, unit), quantity(*limit, unit));
    let mut facts = vec![
        ("Measured", measure),
        ("Advantage", advantage.unwrap_or("unknown: the server's outcome is not reported".into())),
        ("Extent", format!("{moves}, {from:.2} s to {to:.2} s on the client's clock{at}")),
    ];
    let network = incident.context.and_then(|context| context.network);
    facts.extend(sections::circumstances(network, incident.approximate_level));
    let match_id = incident.match_id.as_deref().unwrap_or_default();
    let number =
        incident.context.map(|it| format!(", as incident {}", it.number)).unwrap_or_default();
    Entry {
        title: capitalised(&incident.rule),
        whereabouts: sections::whereabouts(&incident.time, match_id) + &number,
        status: Some(status),
        sentence: incident.summary.clone(),
        facts,
        gauge: Some([*measured, *limit]),
    }
}

impl Note {
    fn entry(&self) -> Entry {
        Entry {
            title: capitalised(&self.pattern),
            whereabouts: sections::whereabouts(&self.time, &self.match_id),
            status: None,
            sentence: self.summary.clone(),
            facts: Vec::new(),
            gauge: None,
        }
    }
}

impl Step {
    fn entry(&self) -> Entry {
        let mut entry = sections::step(self.state, &self.time, self.incident_count);
        if !self.author.is_empty() {
            entry.whereabouts += &format!(", by {}", self.author);
        }
        Entry { sentence: self.reason.clone(), ..entry }
    }
}
