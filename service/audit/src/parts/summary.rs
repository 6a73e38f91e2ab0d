//! What `check`, `report` and `demo` all say about a player, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use surefoot_judge::{Advantage, Verdict};
use surefoot_proto::v1;

use super::{Table, count};
use crate::context::Context;

#[derive(Default, Serialize)]
pub struct PlayerSummary {
    pub player: String,
    pub moves: u64,
    pub verdicts: Verdicts,
    /// How many moves were unverified, by reason.
    pub unverified: BTreeMap<String, u64>,
    pub incidents: Vec<Incident>,
}

impl PlayerSummary {
    pub fn count(&mut self, verdict: Verdict) {
        self.moves += 1;
        match verdict {
            Verdict::Clean => self.verdicts.clean += 1,
            Verdict::Desync(_) => self.verdicts.desync += 1,
            Verdict::Violation(_) => self.verdicts.violation += 1,
            Verdict::Unverified(reason) => {
                self.verdicts.unverified += 1;
                *self.unverified.entry(reason.to_string()).or_default() += 1;
            }
        }
    }

    /// Whether so little was checked that the lack of incidents says nothing.
    pub fn is_mostly_unverified(&self) -> bool {
        self.verdicts.unverified > self.moves / 2
    }

    /// Such as "no_claim (1,200), joining (1)", commonest first.
    pub fn unverified_reasons(&self) -> String {
        let mut reasons: Vec<_> = self.unverified.iter().collect();
        reasons.sort_by_key(|&(_, moves)| std::cmp::Reverse(moves));
        let reasons =
            reasons.iter().map(|&(reason, &moves)| format!("{reason} ({})", count(moves)));
        reasons.collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Verdicts {
    pub clean: u64,
    pub desync: u64,
    pub violation: u64,
    pub unverified: u64,
}

impl Verdicts {
    pub fn total(&self) -> u64 {
        self.clean + self.desync + self.violation + self.unverified
    }

    /// The counts as text, in the order of the fields.
    pub fn cells(&self) -> [String; 4] {
        [self.clean, self.desync, self.violation, self.unverified].map(count)
    }
}

impl From<Option<v1::VerdictCounts>> for Verdicts {
    fn from(counts: Option<v1::VerdictCounts>) -> Self {
        let v1::VerdictCounts { clean, desync, violation, unverified } = counts.unwrap_or_default();
        Self { clean, desync, violation, unverified }
    }
}

#[derive(Clone, Serialize)]
pub struct Incident {
    pub rule: String,
    /// Client timestamps stay in f32, so that they print as they were typed.
    pub(crate) from: f32,
    pub(crate) to: f32,
    pub(crate) measured: f64,
    pub(crate) limit: f64,
    pub(crate) unit: String,
    pub summary: String,
    pub(crate) moves: u32,
    pub(crate) location: Option<[f64; 3]>,
    /// Null unless the match reports the server's outcomes.
    pub(crate) advantage: Option<Worth>,
    /// Whether the level was made from render meshes.
    pub approximate_level: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time: Option<String>,
    /// Only in an audit report.
    #[serde(flatten)]
    pub(crate) context: Option<Context>,
}

/// What a cheat asked for, and how much of that the game server let it keep.
#[derive(Clone, Serialize)]
pub(crate) struct Worth {
    attempted: f64,
    gained: f64,
    unit: String,
}

impl From<Advantage> for Worth {
    fn from(Advantage { attempted, gained, unit, .. }: Advantage) -> Self {
        Self { attempted, gained, unit }
    }
}

impl fmt::Display for Worth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { attempted, gained, unit } = self;
        if *gained > 0.0 {
            write!(out, "gained {gained:.1} {unit} of the {attempted:.1} {unit} attempted")
        } else if *attempted == 0.0 {
            write!(out, "no advantage that can be measured")
        } else {
            write!(out, "attempted {attempted:.1} {unit}, and the server corrected all of it")
        }
    }
}

impl From<surefoot_judge::Incident> for Incident {
    fn from(found: surefoot_judge::Incident) -> Self {
        let surefoot_judge::Incident { from, to, measured, limit, unit, summary, moves, .. } =
            found;
        let (rule, location) = (found.rule.to_string(), found.location.map(|at| at.to_array()));
        Self {
            rule,
            from,
            to,
            measured,
            limit,
            unit,
            summary,
            moves,
            location,
            advantage: found.advantage.map(Worth::from),
            approximate_level: false,
            match_id: None,
            time: None,
            context: None,
        }
    }
}

impl From<v1::Incident> for Incident {
    fn from(stored: v1::Incident) -> Self {
        Self {
            rule: stored.rule,
            from: stored.from_timestamp,
            to: stored.to_timestamp,
            measured: stored.measured,
            limit: stored.limit,
            unit: stored.unit,
            summary: stored.summary,
            moves: stored.moves,
            location: stored.location.map(coordinates),
            advantage: stored.advantage.map(|v1::Advantage { attempted, gained, unit }| Worth {
                attempted,
                gained,
                unit,
            }),
            approximate_level: stored.approximate_level,
            match_id: Some(stored.match_id),
            time: stored.time.and_then(utc),
            context: None,
        }
    }
}

pub fn coordinates(vector: v1::Vector) -> [f64; 3] {
    [vector.x, vector.y, vector.z]
}

/// A time in RFC 3339, to the second.
pub fn utc(time: prost_types::Timestamp) -> Option<String> {
    jiff::Timestamp::from_second(time.seconds).ok().map(|time| time.to_string())
}

/// Incidents, each with its sentence and then its whereabouts.
pub fn list_incidents(out: &mut fmt::Formatter<'_>, incidents: &[Incident]) -> fmt::Result {
    let mut table = Table::new(b"<<").indented();
    for incident in incidents {
        let Incident { from, to, .. } = incident;
        let mut whereabouts = vec![format!("{from:.2} s to {to:.2} s on the client's clock")];
        whereabouts
            .extend(incident.location.map(|[x, y, z]| format!("at ({x:.0}, {y:.0}, {z:.0})")));
        whereabouts.extend(incident.match_id.as_ref().map(|id| format!("in {id}")));
        table.row([&incident.rule, &incident.summary]);
        table.row(["", &whereabouts.join(", ")]);
        if let Some(advantage) = &incident.advantage {
            table.row(["", &advantage.to_string()]);
        }
        if incident.approximate_level {
            table.row(["", "on an approximate level, made from render meshes"]);
        }
        if let Some(context) = &incident.context {
            context.network.iter().for_each(|link| table.row(["", &format!("link: {link}")]));
            context.decision.iter().for_each(|it| table.row(["", &format!("review: {it}")]));
        }
    }
    write!(out, "{table}")
}
