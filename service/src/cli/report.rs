//! `surefoot report`.

use std::fmt;

use serde::Serialize;
use surefoot_proto::v1;

use super::Outcome;
use super::client::Target;
use super::corrections::Corrections;
use super::faults::Fault;
use super::listing::convert_all;
use super::risk::Risk;
use super::summary::{Incident, PlayerSummary, Verdicts, list_incidents, utc};
use super::table::{Table, count, counted};
use super::terminal::{Output, one_line};

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 0 whether or not the player has incidents.

Examples:
  surefoot report 76561198000000042
  surefoot report alice --server http://surefoot.internal:50051 --json")]
pub(super) struct Options {
    /// The player's account id.
    player: String,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let report = options.target.connect().await?.player_report(&options.player).await?;
    options.output.print(&Report::from(report))?;
    Ok(Outcome::Done)
}

/// The audit report on one player. Times are in seconds and sizes in cm.
#[derive(Serialize)]
pub(super) struct Report {
    #[serde(flatten)]
    pub(super) summary: PlayerSummary,
    /// More than are listed, if the player has very many.
    incident_count: u64,
    play_time: f64,
    verified_share: f64,
    corrections: Corrections,
    pub(super) matches: Vec<MatchPlayed>,
    risk: Risk,
    pub(super) held_incidents: Vec<HeldIncident>,
    held_incident_count: u64,
    /// Those that `held_incidents` name.
    faults: Vec<Fault>,
    shadow_incidents: Vec<Incident>,
    shadow_incident_count: u64,
    notes: Vec<Note>,
    note_count: u64,
}

#[derive(Serialize)]
pub(super) struct HeldIncident {
    #[serde(flatten)]
    pub(super) incident: Incident,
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
pub(super) struct MatchPlayed {
    pub(super) match_id: String,
    level: String,
    build: String,
    start_time: Option<String>,
    play_time: f64,
    pub(super) verdicts: Verdicts,
    incident_count: u64,
}

impl From<v1::PlayerReport> for Report {
    fn from(report: v1::PlayerReport) -> Self {
        Self {
            summary: PlayerSummary {
                player: report.player,
                moves: report.moves,
                verdicts: report.verdicts.into(),
                unverified: report
                    .unverified
                    .into_iter()
                    .map(|why| (why.reason, why.moves))
                    .collect(),
                incidents: convert_all(report.incidents),
            },
            incident_count: report.incident_count,
            play_time: report.play_time,
            verified_share: report.verified_share,
            corrections: report.corrections.unwrap_or_default().into(),
            matches: convert_all(report.matches),
            risk: report.risk.unwrap_or_default().into(),
            held_incidents: convert_all(report.held_incidents),
            held_incident_count: report.held_incident_count,
            faults: convert_all(report.faults),
            shadow_incidents: convert_all(report.shadow_incidents),
            shadow_incident_count: report.shadow_incident_count,
            notes: convert_all(report.notes),
            note_count: report.note_count,
        }
    }
}

impl From<v1::Incident> for HeldIncident {
    fn from(incident: v1::Incident) -> Self {
        Self { held_by: incident.held_by, incident: incident.into() }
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

impl From<v1::MatchPlayed> for MatchPlayed {
    fn from(played: v1::MatchPlayed) -> Self {
        Self {
            match_id: played.match_id,
            level: played.level,
            build: played.build,
            start_time: played.start_time.and_then(utc),
            play_time: played.play_time,
            verdicts: played.verdicts.into(),
            incident_count: played.incident_count,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = &self.summary;
        writeln!(out, "Audit report on {}\n{}", one_line(&summary.player), self.overview())?;

        match self.incident_count {
            0 if summary.is_mostly_unverified() => {
                writeln!(out, "No incidents, but most moves could not be verified")?;
            }
            0 => writeln!(out, "No incidents")?,
            all => writeln!(out, "{}", how_many(&summary.incidents, all, "incident"))?,
        }
        list_incidents(out, &summary.incidents)?;
        if self.risk.score > 0.0 {
            write!(out, "\nRisk\n{}", self.risk.table())?;
        }
        self.list_what_does_not_count(out)?;

        if !self.corrections.is_empty() {
            let table = self.corrections.table_of_causes();
            write!(out, "\nCorrections that honest play explains\n{table}")?;
        }
        write!(out, "\nMatches\n{}", self.match_table())
    }
}

impl Report {
    fn list_what_does_not_count(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.held_incident_count > 0 {
            let held = how_many(&self.held_incidents, self.held_incident_count, "incident");
            writeln!(out, "\n{held} held back, since the fault may be Surefoot's")?;
        }
        for fault in &self.faults {
            write!(out, "{fault}")?;
            let held = self.held_incidents.iter().filter(|held| held.held_by == fault.id);
            list_incidents(out, &Vec::from_iter(held.map(|held| held.incident.clone())))?;
        }
        if self.shadow_incident_count > 0 {
            let shadows = how_many(&self.shadow_incidents, self.shadow_incident_count, "incident");
            writeln!(out, "\n{shadows} in shadow, counting against nobody")?;
            list_incidents(out, &self.shadow_incidents)?;
        }
        if self.note_count > 0 {
            let mut table = Table::new(b"<<").indented();
            for Note { pattern, from, to, summary, match_id, .. } in &self.notes {
                let when = format!("{from:.2} s to {to:.2} s on the client's clock, in {match_id}");
                table.row([pattern, summary]);
                table.row(["", &when]);
            }
            write!(
                out,
                "\n{} for review\n{table}",
                how_many(&self.notes, self.note_count, "note")
            )?;
        }
        Ok(())
    }

    fn overview(&self) -> Table<2> {
        let summary = &self.summary;
        let [clean, desync, violation, unverified] = summary.verdicts.cells();
        let verdicts = format!(
            "{clean} clean, {desync} desync, {violation} violation, {unverified} unverified"
        );
        let played = format!("{} in {}", counted(summary.moves, "move"), duration(self.play_time));

        let mut table = Table::new(b"<<").indented();
        table.row(["Played", &played]);
        table.row(["Verdicts", &verdicts]);
        table.row(["Verified", &format!("{:.1}% of moves", self.verified_share * 100.0)]);
        if !summary.unverified.is_empty() {
            table.row(["Unverified", &summary.unverified_reasons()]);
        }
        table.row(["Risk", &format!("{:.2}", self.risk.score)]);
        table
    }

    fn match_table(&self) -> Table<6> {
        let mut table = Table::new(b"<<<<>>").indented();
        table.row(["Match", "Began", "Level", "Build", "Played", "Incidents"]);
        for played in &self.matches {
            table.row([
                &played.match_id,
                played.start_time.as_deref().unwrap_or_default(),
                &played.level,
                &played.build,
                &duration(played.play_time),
                &count(played.incident_count),
            ]);
        }
        table
    }
}

/// Such as "3 notes", or "The latest 200 of 950 notes".
fn how_many<T>(listed: &[T], all: u64, thing: &str) -> String {
    match listed.len() as u64 {
        listed if listed < all => {
            format!("The latest {} of {}", count(listed), counted(all, thing))
        }
        _ => counted(all, thing),
    }
}

/// Such as "42 s", "3 min 5 s" or "2 h 10 min".
fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}
