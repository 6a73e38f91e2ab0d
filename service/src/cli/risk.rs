//! `surefoot risk`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, convert_all, count};
use surefoot_proto::v1;

use super::Outcome;
use super::client::Query;
use super::listing::{Listing, Paging};

#[derive(clap::Args)]
#[command(after_help = "\
`surefoot report PLAYER` explains a score term by term.

Examples:
  surefoot risk
  surefoot risk --limit 20 --json")]
pub(super) struct Options {
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    query: Query,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let (page_size, page_token) = options.paging.into_request();
    let request = v1::ListPlayersByRiskRequest { page_size, page_token };
    let page = options.query.target.connect().await?.players_by_risk(request).await?;
    let ranking = Ranking { players: convert_all(page.players) };
    options.query.output.print(&Listing::new(ranking, page.next_page_token))?;
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Ranking {
    players: Vec<Player>,
}

#[derive(Serialize)]
struct Player {
    player: String,
    score: f64,
    incidents: u64,
    matches: u64,
    rules: Vec<String>,
}

impl From<v1::PlayerRisk> for Player {
    fn from(v1::PlayerRisk { player, score, incidents, matches, rules }: v1::PlayerRisk) -> Self {
        Self { player, score, incidents, matches, rules }
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.players.is_empty() {
            return writeln!(out, "No player has a risk score");
        }
        let mut table = Table::new(b"<>>><");
        table.row(["Player", "Risk", "Incidents", "Matches", "Rules"]);
        for Player { player, score, incidents, matches, rules } in &self.players {
            let score = format!("{score:.2}");
            table.row([player, &score, &count(*incidents), &count(*matches), &rules.join(", ")]);
        }
        write!(out, "{table}")
    }
}
