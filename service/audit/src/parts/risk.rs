//! A risk score, term by term.

use serde::Serialize;
use surefoot_proto::v1;

use super::{Table, convert_all, counted};

/// One player's score, and the terms that add up to it.
#[derive(Serialize)]
pub(crate) struct Risk {
    pub(crate) score: f64,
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
    pub(crate) fn table(&self) -> Table<9> {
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
