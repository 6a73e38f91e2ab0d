//! What `surefoot case` prints.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, convert_all, count, counted, is_dormant, state_label, utc};
use surefoot_proto::v1;

use crate::cli::terminal::one_line;

#[derive(Serialize)]
pub(super) struct Case {
    player: String,
    state: String,
    risk: f64,
    incidents: u64,
    matches: u64,
    rules: Vec<String>,
    last_incident_time: Option<String>,
    change_time: Option<String>,
    last_step: u32,
    next_states: Vec<String>,
    #[serde(skip)]
    is_dormant: bool,
}

impl From<v1::Case> for Case {
    fn from(case: v1::Case) -> Self {
        Self {
            is_dormant: is_dormant(&case),
            state: state_label(case.state()),
            next_states: case.next_states().map(state_label).collect(),
            player: case.player,
            risk: case.risk,
            incidents: case.incidents,
            matches: case.matches,
            rules: case.rules,
            last_incident_time: case.last_incident_time.and_then(utc),
            change_time: case.change_time.and_then(utc),
            last_step: case.last_step,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Queue {
    pub(super) cases: Vec<Case>,
    pub(super) total: u64,
}

impl fmt::Display for Queue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.cases.is_empty() {
            return writeln!(out, "No cases");
        }
        let mut table = Table::new(b"<<>>><<");
        table.row(["Player", "State", "Risk", "Incidents", "Matches", "Latest", "Rules"]);
        for case in &self.cases {
            table.row([
                &case.player,
                &case.state,
                &format!("{:.2}", case.risk),
                &count(case.incidents),
                &count(case.matches),
                case.last_incident_time.as_deref().unwrap_or_default(),
                &case.rules.join(", "),
            ]);
        }
        writeln!(
            out,
            "{table}\n{} of {}",
            count(self.cases.len() as u64),
            counted(self.total, "case")
        )
    }
}

/// A case and its log.
#[derive(Serialize)]
pub(super) struct File {
    #[serde(flatten)]
    case: Case,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    number: u32,
    state: String,
    /// `None` for the service.
    author: Option<String>,
    reason: String,
    time: Option<String>,
    incidents: u64,
}

impl File {
    pub(super) fn new(case: Option<v1::Case>, steps: Vec<v1::CaseStep>) -> Self {
        Self { case: case.unwrap_or_default().into(), steps: convert_all(steps) }
    }
}

impl From<v1::CaseStep> for Step {
    fn from(step: v1::CaseStep) -> Self {
        Self {
            number: step.number,
            state: state_label(step.state()),
            author: Some(step.author).filter(|author| !author.is_empty()),
            reason: step.reason,
            time: step.time.and_then(utc),
            incidents: step.incidents,
        }
    }
}

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Case { player, state, risk, incidents, rules, next_states, .. } = &self.case;
        let state = if self.case.is_dormant { "out of the queue" } else { state };
        write!(out, "{}: {state}, risk {risk:.2}, ", one_line(player))?;
        match incidents {
            0 => writeln!(out, "no incident stands")?,
            _ => writeln!(out, "{} ({})", counted(*incidents, "incident"), rules.join(", "))?,
        }
        let mut table = Table::new(b"><<<><").indented();
        table.row(["Step", "Time", "State", "By", "Decided", "Reason"]);
        for step in &self.steps {
            table.row([
                &step.number.to_string(),
                step.time.as_deref().unwrap_or_default(),
                &step.state,
                step.author.as_deref().unwrap_or("(the service)"),
                &if step.incidents > 0 { count(step.incidents) } else { String::new() },
                &step.reason,
            ]);
        }
        write!(out, "\n{table}")?;
        if !next_states.is_empty() {
            writeln!(out, "\nIt can go to: {}", next_states.join(", "))?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub(super) struct Rates {
    pub(super) rules: Vec<Rate>,
}

#[derive(Serialize)]
pub(super) struct Rate {
    rule: String,
    decided: u64,
    dismissed: u64,
    game_bugs: u64,
    rate: f64,
}

impl From<v1::DismissalRate> for Rate {
    fn from(counts: v1::DismissalRate) -> Self {
        let v1::DismissalRate { rule, decided, dismissed, game_bugs, rate } = counts;
        Self { rule, decided, dismissed, game_bugs, rate }
    }
}

impl fmt::Display for Rates {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rules.is_empty() {
            return writeln!(out, "No incident has been decided");
        }
        let mut table = Table::new(b"<>>>>");
        table.row(["Rule", "Decided", "Dismissed", "Game bugs", "Rate"]);
        for Rate { rule, decided, dismissed, game_bugs, rate } in &self.rules {
            let rate = format!("{:.1}%", 100.0 * rate);
            table.row([rule, &count(*decided), &count(*dismissed), &count(*game_bugs), &rate]);
        }
        table.fmt(out)
    }
}
