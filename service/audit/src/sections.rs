//! The parts of a document that both editions have. Each sees only what it is handed.

use surefoot_proto::v1::CaseState;

use crate::context::{Case, Link, MatchPlayed, State};
use crate::document::{Block, Column, Entry, Fact, Plot, Section, Tone};
use crate::parts::{Table, Verdicts};
use crate::wording::{capitalised, count, counted, duration, how_many, percent, readable};

/// What a report comes to.
pub(crate) struct Outline<'a> {
    pub(crate) play_time: f64,
    pub(crate) verified_share: f64,
    pub(crate) verdicts: Verdicts,
    pub(crate) incidents: u64,
    pub(crate) held_incidents: u64,
    /// The decision on each of those that is listed.
    pub(crate) decisions: Vec<Option<State>>,
    pub(crate) case: Option<&'a Case>,
}

impl Outline<'_> {
    pub(crate) fn finding(&self) -> (String, Tone) {
        let played = duration(self.play_time);
        let cleared = self.decisions.iter().flatten().filter(|it| it.clears()).count() as u64;
        let is_confirmed = self.decisions.iter().flatten().any(|it| !it.clears());
        let (mut finding, mut tone) = match self.incidents {
            0 if self.verdicts.total() == 0 => ("No play is on record.".to_owned(), Tone::Open),
            0 if self.verdicts.violation > 0 && self.held_incidents == 0 => {
                let moves = counted(self.verdicts.violation, "move");
                let finding = format!(
                    "{moves} broke a rule, but the incidents have expired or began before this period."
                );
                (finding, Tone::Open)
            }
            0 if self.verified_share < 0.5 => {
                ("No incident stands, but most moves could not be verified.".to_owned(), Tone::Open)
            }
            0 => (format!("No incident stands in {played} of play."), Tone::For),
            all => {
                let found = format!("Found {} in {played} of play", counted(all, "incident"));
                let tone = if is_confirmed { Tone::Against } else { Tone::Open };
                match cleared {
                    0 => (format!("{found}."), tone),
                    _ if cleared == all => {
                        (format!("{found}; none stands after review."), Tone::For)
                    }
                    _ => (format!("{found}; review cleared {} of them.", count(cleared)), tone),
                }
            }
        };
        if self.case.is_some_and(|case| case.is_dormant) {
            finding += " The case has left the review queue, since nothing in it stands.";
        } else if let Some(Case { state, .. }) = self.case {
            let subject = match state.0 {
                CaseState::Upheld | CaseState::Overturned => "The decision was",
                CaseState::Confirmed | CaseState::Dismissed | CaseState::GameBug => "The case was",
                _ => "The case is",
            };
            finding += &if is_confirmed && state.clears() {
                " An earlier confirmation stands, whatever became of the others.".to_owned()
            } else {
                format!(" {subject} {state}.")
            };
            // The case may rest on play outside the period.
            if tone == Tone::For && !state.clears() {
                tone = Tone::Open;
            }
        }
        (finding, tone)
    }

    pub(crate) fn figures(&self) -> Vec<Fact> {
        vec![
            ("Played", duration(self.play_time)),
            ("Moves", count(self.verdicts.total())),
            ("Verified", percent(self.verified_share)),
            ("Incidents", count(self.incidents)),
        ]
    }
}

pub(crate) fn made(create_time: &Option<String>) -> String {
    create_time.as_ref().map_or("Unknown".to_owned(), |_| format!("{} UTC", readable(create_time)))
}

pub(crate) fn in_favour(points: &[String]) -> Section {
    let block = match points {
        [] => Block::Paragraph("The data of this period gives nothing to list here.".to_owned()),
        _ => Block::Points(points.to_vec()),
    };
    Section { heading: "What speaks for the player", blocks: vec![block] }
}

pub(crate) fn play(verdicts: Verdicts, matches: &[MatchPlayed]) -> Section {
    let [clean, desync, violation, unverified] = verdicts.cells();
    let mut blocks = vec![Block::Paragraph(format!(
        "{} by verdict: {clean} clean, {desync} desync, {violation} violation, {unverified} \
         unverified.",
        counted(verdicts.total(), "move")
    ))];
    if verdicts.total() > 0 {
        blocks.push(Block::Plot(Plot::Verdicts(verdicts)));
    }
    if matches.len() > 1 {
        let columns = matches.iter().map(|played| Column {
            began: readable(&played.start_time),
            play_time: played.play_time,
            verdicts: played.verdicts,
            incidents: played.incident_count,
        });
        blocks.push(Block::Plot(Plot::Matches(columns.collect())));
    }
    Section { heading: "Play", blocks }
}

/// `entries` are the latest of `all`.
pub(crate) fn listing(
    heading: &'static str,
    about: &str,
    entries: Vec<Entry>,
    all: u64,
    thing: &str,
) -> Option<Section> {
    let lead = format!("{}{about}", how_many(entries.len(), all, thing));
    let lead = (all > 1 || about != STANDING).then_some(Block::Paragraph(lead));
    let blocks = lead.into_iter().chain([Block::Entries(entries)]).collect();
    (all > 0).then_some(Section { heading, blocks })
}

pub(crate) const STANDING: &str = ", in order of time.";
pub(crate) const HELD: &str = " held back. A fault in the level or in the movement settings may be \
                               the cause, so nothing here counts against the player.";

pub(crate) fn status(decision: Option<State>) -> (String, Tone) {
    match decision {
        None => ("not yet decided".to_owned(), Tone::Open),
        Some(it) => (it.to_string(), if it.clears() { Tone::For } else { Tone::Against }),
    }
}

pub(crate) fn whereabouts(time: &Option<String>, match_id: &str) -> String {
    format!("{} UTC, in {match_id}", readable(time))
}

pub(crate) fn circumstances(network: Option<Link>, approximate_level: bool) -> Vec<Fact> {
    let link = network.map_or("not recorded".to_owned(), |link| link.to_string());
    let level = approximate_level.then(|| ("Level", "an approximate copy".to_owned()));
    [("Network", link)].into_iter().chain(level).collect()
}

pub(crate) fn corrections_lead(episodes: u64, per_minute: f64) -> Block {
    let found = match episodes {
        0 => "There were none.".to_owned(),
        1 => format!("There was 1, which is {per_minute:.2} a minute."),
        _ => format!("There were {}, which is {per_minute:.2} a minute.", count(episodes)),
    };
    Block::Paragraph(format!(
        "A correction is a disagreement with the server that honest play explains. {found}"
    ))
}

/// One step of a case's log, without its author or reason.
pub(crate) fn step(state: State, time: &Option<String>, incidents: u64) -> Entry {
    let title = match state.0 {
        CaseState::New => "Opened".to_owned(),
        CaseState::InReview => "Taken into review".to_owned(),
        CaseState::Appealed => "Appealed".to_owned(),
        _ => capitalised(&state.to_string()),
    };
    let decided = || (counted(incidents, "incident"), status(Some(state)).1);
    Entry {
        title,
        whereabouts: format!("{} UTC", readable(time)),
        status: (incidents > 0).then(decided),
        sentence: String::new(),
        facts: Vec::new(),
        gauge: None,
    }
}

pub(crate) fn history(steps: Vec<Entry>) -> Section {
    let block = if steps.is_empty() {
        Block::Paragraph("No case has been opened on this player.".to_owned())
    } else {
        Block::Timeline(steps)
    };
    Section { heading: "Review history", blocks: vec![block] }
}

pub(crate) fn matches(matches: &[MatchPlayed]) -> Option<Section> {
    /// As many as the service lists.
    const MOST: usize = 100;
    let mut table = Table::new(b"<<<<>>").indented();
    table.row(["Match", "Began (UTC)", "Level", "Build", "Played", "Incidents"]);
    for played in matches {
        table.row([
            &played.match_id,
            &readable(&played.start_time),
            &played.level,
            &played.build,
            &duration(played.play_time),
            &count(played.incident_count),
        ]);
    }
    let cut = (matches.len() >= MOST).then(|| Block::Paragraph(format!("The latest {MOST}.")));
    let blocks = cut.into_iter().chain([Block::Table(table.into_grid())]).collect();
    (!matches.is_empty()).then_some(Section { heading: "Matches", blocks })
}

pub(crate) fn glossary(about_edition: &str) -> Section {
    let terms = [
        ("Clean", "A move that agrees with a replay of the player's own input."),
        ("Desync", "It differs, but honest play explains that, as when packets are lost."),
        ("Violation", "No legal input could have made it, or it claims something false."),
        ("Unverified", "Something needed to check it is missing. It counts neither way."),
        ("Incident", "One cause of violations, however many moves it lasted."),
        ("Advantage", "What was attempted, and how much of it the game server let stand."),
        ("Network", "The player's connection in the seconds around an incident."),
    ];
    let lead = format!(
        "Surefoot replays each move against the level and the game's movement settings. It can be \
         wrong, and it bans nobody: people decide. {about_edition}"
    );
    let terms = terms.map(|(term, meaning)| (term, meaning.to_owned()));
    Section {
        heading: "How to read this report",
        blocks: vec![Block::Paragraph(lead), Block::Terms(terms.into())],
    }
}
