//! `surefoot report`.

use std::fmt;

use serde::Serialize;
use surefoot_proto::v1;

use super::Outcome;
use super::client::Target;
use super::summary::{PlayerSummary, Verdicts, list_incidents, utc};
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
}

#[derive(Serialize)]
struct Corrections {
    total: CorrectionGroup,
    by_cause: Vec<CorrectionGroup>,
    by_mode: Vec<CorrectionGroup>,
}

#[derive(Serialize)]
struct CorrectionGroup {
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    episodes: u64,
    per_minute: f64,
    snapped: u64,
    median_size: f64,
    p95_size: f64,
    max_size: f64,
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
        let corrections = report.corrections.unwrap_or_default();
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
            corrections: Corrections {
                total: corrections.total.unwrap_or_default().into(),
                by_cause: convert_all(corrections.by_cause),
                by_mode: convert_all(corrections.by_mode),
            },
            matches: convert_all(report.matches),
        }
    }
}

fn convert_all<T, U: From<T>>(messages: Vec<T>) -> Vec<U> {
    messages.into_iter().map(U::from).collect()
}

impl From<v1::CorrectionGroup> for CorrectionGroup {
    fn from(group: v1::CorrectionGroup) -> Self {
        let v1::CorrectionGroup {
            label,
            episodes,
            per_minute,
            snapped,
            median_size,
            p95_size,
            max_size,
        } = group;
        Self { label, episodes, per_minute, snapped, median_size, p95_size, max_size }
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

        match (summary.incidents.len() as u64, self.incident_count) {
            (_, 0) if summary.is_mostly_unverified() => {
                writeln!(out, "No incidents, but most moves could not be verified")?;
            }
            (_, 0) => writeln!(out, "No incidents")?,
            (listed, all) if listed < all => {
                writeln!(out, "The latest {} of {}", count(listed), counted(all, "incident"))?;
            }
            (_, all) => writeln!(out, "{}", counted(all, "incident"))?,
        }
        list_incidents(out, &summary.incidents)?;

        if self.corrections.total.episodes > 0 {
            write!(out, "\nCorrections that honest play explains\n{}", self.corrections.table())?;
        }
        write!(out, "\nMatches\n{}", self.match_table())
    }
}

impl Report {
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

impl Corrections {
    fn table(&self) -> Table<6> {
        let mut table = Table::new(b"<>>>>>").indented();
        table.row(["Cause", "Episodes", "Per minute", "Median", "95th", "Largest"]);
        let total = (self.by_cause.len() != 1).then_some(&self.total);
        for group in self.by_cause.iter().chain(total) {
            let label = if group.label.is_empty() { "all" } else { &group.label };
            let [median, p95, max] = &[group.median_size, group.p95_size, group.max_size]
                .map(|size| format!("{size:.1} cm"));
            let rate = format!("{:.2}", group.per_minute);
            table.row([label, &count(group.episodes), &rate, median, p95, max]);
        }
        table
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
