//! Lays out the player's edition.

use super::{Incident, Outcome, Statement};
use crate::document::{Bar, Block, Document, Entry, Plot, Section, Tone};
use crate::sections::{self, HELD, Outline, STANDING, listing};
use crate::wording::{capitalised, count, counted};

const ABOUT_EDITION: &str = "This edition leaves out exact measures and limits, which would help \
                             others to cheat, and all that concerns other people.";

impl Statement {
    pub(crate) fn document(&self) -> Document {
        let outline = Outline {
            play_time: self.play_time,
            verified_share: self.verified_share,
            verdicts: self.verdicts,
            incidents: self.incident_count,
            held_incidents: self.held_incident_count,
            decisions: self.incidents.iter().map(|incident| incident.decision).collect(),
            case: self.case.as_ref(),
        };
        let (finding, tone) = outline.finding();
        let standing = self.incidents.iter().map(|it| it.entry(sections::status(it.decision)));
        let held = self.held_incidents.iter().map(|it| it.entry(("held back".into(), Tone::For)));
        let steps = self
            .steps
            .iter()
            .map(|step| sections::step(step.state, &step.time, step.incident_count));
        let sections = [
            Some(sections::play(self.verdicts, &self.matches)),
            listing("Incidents", STANDING, standing.collect(), self.incident_count, "incident"),
            Some(sections::in_favour(&self.in_favour)),
            listing("Held back", HELD, held.collect(), self.held_incident_count, "incident"),
            Some(self.corrections()),
            Some(sections::history(steps.collect())),
            sections::matches(&self.matches),
            Some(sections::glossary(ABOUT_EDITION)),
        ];
        Document {
            player: self.player.clone(),
            edition: "Player's edition",
            period: self.period.to_string(),
            made: sections::made(&self.create_time),
            finding,
            tone,
            figures: outline.figures(),
            sections: sections.into_iter().flatten().collect(),
        }
    }

    fn corrections(&self) -> Section {
        let (total, causes) = (&self.corrections.total, &self.corrections.by_cause);
        let mut blocks = vec![sections::corrections_lead(total.episodes, total.per_minute)];
        if !causes.is_empty() {
            let counts = causes
                .iter()
                .map(|it| format!("{} ({})", it.label.replace('_', " "), count(it.episodes)));
            let counts = Vec::from_iter(counts).join(", ");
            blocks.push(Block::Paragraph(format!("Likely causes: {counts}.")));
        }
        if causes.len() > 1 {
            let bars = causes.iter().map(|cause| Bar {
                label: capitalised(&cause.label),
                value: cause.per_minute,
                is_the_players: true,
            });
            let caption = "Corrections a minute, by likely cause";
            blocks.push(Block::Plot(Plot::Bars { caption, bars: bars.collect() }));
        }
        Section { heading: "Corrections", blocks }
    }
}

impl Incident {
    fn entry(&self, status: (String, Tone)) -> Entry {
        let mut facts =
            vec![("Advantage", self.advantage()), ("Extent", counted(self.moves.into(), "move"))];
        facts.extend(sections::circumstances(self.network, self.approximate_level));
        Entry {
            title: capitalised(&self.rule),
            whereabouts: sections::whereabouts(&self.time, &self.match_id),
            status: Some(status),
            sentence: self.description.to_owned(),
            facts,
            gauge: None,
        }
    }

    fn advantage(&self) -> String {
        let distance = |metres| match metres {
            0 => "under 1 m".to_owned(),
            _ => format!("{} m", count(metres)),
        };
        match (self.outcome, self.attempted_metres.map(distance), self.gained_metres.map(distance))
        {
            (Outcome::Gained, Some(attempted), Some(gained)) if attempted == gained => {
                format!("gained {gained}")
            }
            (Outcome::Gained, Some(attempted), Some(gained)) => {
                format!("gained {gained} of the {attempted} attempted")
            }
            (Outcome::Gained, ..) => "the server let some or all of it stand".to_owned(),
            (Outcome::Attempted, Some(attempted), _) => {
                format!("attempted {attempted}, and the server corrected all of it")
            }
            (Outcome::Attempted, ..) => "attempted, and the server corrected all of it".to_owned(),
            (Outcome::Unknown, ..) => "none was measured".to_owned(),
        }
    }
}
