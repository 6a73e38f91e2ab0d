//! `surefoot agreement`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, convert_all, count};
use surefoot_proto::v1;

use super::Outcome;
use super::client::Query;
use super::listing::{Venue, parse_time};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  surefoot agreement --since 7d
  surefoot agreement --level dock --mode falling --json")]
pub(super) struct Options {
    #[command(flatten)]
    venue: Venue,
    /// Only in this movement mode, such as falling or custom:1.
    #[arg(long)]
    mode: Option<String>,
    /// Only matches since this time: 2030-01-07, 2030-01-07T18:00Z, or how long ago, as in 7d.
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<prost_types::Timestamp>,
    #[command(flatten)]
    query: Query,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let (level, build) = options.venue.into_request();
    let request = v1::GetAgreementRequest {
        level,
        build,
        mode: options.mode.unwrap_or_default(),
        since: options.since,
    };
    let statistics = options.query.target.connect().await?.agreement(request).await?;
    options.query.output.print(&Agreement { groups: convert_all(statistics.groups) })?;
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Agreement {
    groups: Vec<Group>,
}

/// Errors are in cm.
#[derive(Serialize)]
struct Group {
    level: String,
    build: String,
    profile: String,
    mode: String,
    players: u64,
    moves: u64,
    disagreed: u64,
    mean_error: f64,
    max_error: f64,
}

impl From<v1::AgreementGroup> for Group {
    fn from(group: v1::AgreementGroup) -> Self {
        let v1::AgreementGroup { players, moves, disagreed, mean_error, max_error, .. } = group;
        let v1::AgreementGroup { level, build, profile, mode, .. } = group;
        Self { level, build, profile, mode, players, moves, disagreed, mean_error, max_error }
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.groups.is_empty() {
            return write!(out, "Nothing to compare: no such moves came with the server's outcome");
        }
        let mut table = Table::new(b"<<<<>>>>>");
        table.row([
            "Level", "Build", "Profile", "Mode", "Players", "Moves", "Agree", "Mean", "Largest",
        ]);
        for group in &self.groups {
            let share = 1.0 - group.disagreed as f64 / group.moves as f64;
            table.row([
                &group.level,
                &group.build,
                &group.profile,
                &group.mode,
                &count(group.players),
                &count(group.moves),
                &format!("{:.2}%", share * 100.0),
                &format!("{:.2} cm", group.mean_error),
                &format!("{:.1} cm", group.max_error),
            ]);
        }
        write!(out, "{table}")
    }
}
