//! `surefoot risk`, and the risk score in a report.

use std::fmt;

use serde::Serialize;
use surefoot_proto::v1;

use super::Outcome;
use super::client::Target;
use super::listing::{Listing, Paging, convert_all};
use super::table::{Table, count, counted};
use super::terminal::Output;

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
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let (page_size, page_token) = options.paging.into_request();
    let request = v1::ListPlayersByRiskRequest { page_size, page_token };
    let page = options.target.connect().await?.players_by_risk(request).await?;
    let ranking = Ranking { players: convert_all(page.players) };
    options.output.print(&Listing::new(ranking, page.next_page_token))?;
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

/// One player's score, and the terms that add up to it.
#[derive(Serialize)]
pub(super) struct Risk {
    pub(super) score: f64,
    terms: Vec<Term>,
    other_points: f64,
}

#[derive(Serialize)]
struct Term {
    match_id: String,
    rule: String,
    incidents: u64,
    moves: u64,
    outcome: String,
    age_days: u32,
    weight: f64,
    extent: f64,
    decay: f64,
    points: f64,
}

impl From<v1::Risk> for Risk {
    fn from(v1::Risk { score, terms, other_points }: v1::Risk) -> Self {
        Self { score, terms: convert_all(terms), other_points }
    }
}

impl From<v1::RiskTerm> for Term {
    fn from(term: v1::RiskTerm) -> Self {
        let v1::RiskTerm { incidents, moves, age_days, weight, extent, decay, points, .. } = term;
        let v1::RiskTerm { match_id, rule, outcome, .. } = term;
        Self { match_id, rule, incidents, moves, outcome, age_days, weight, extent, decay, points }
    }
}

impl Risk {
    pub(super) fn table(&self) -> Table<9> {
        let mut table = Table::new(b"<<<<>>>>>").indented();
        table.row([
            "Match", "Rule", "Evidence", "Outcome", "Age", "Weight", "Extent", "Decay", "Points",
        ]);
        for term in &self.terms {
            table.row([
                &term.match_id,
                &term.rule,
                &format!(
                    "{}, {}",
                    counted(term.incidents, "incident"),
                    counted(term.moves, "move")
                ),
                &term.outcome,
                &format!("{} d", term.age_days),
                &term.weight.to_string(),
                &format!("× {:.2}", term.extent),
                &format!("× {:.3}", term.decay),
                &format!("{:.2}", term.points),
            ]);
        }
        let rest = (self.other_points > 0.0).then_some(("Smaller terms", self.other_points));
        for (label, points) in rest.into_iter().chain([("Score", self.score)]) {
            table.row([label, "", "", "", "", "", "", "", &format!("{points:.2}")]);
        }
        table
    }
}
