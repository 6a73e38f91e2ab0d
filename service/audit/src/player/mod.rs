//! The player's edition, which is an allow-list: every format is made from [`Statement`] alone.
//!
//! Leave out whatever would help to tune a cheat. That is more than the limits: the measure of an
//! incident that only just counts is its limit, the sizes of corrections show what is forgiven, and
//! the reasons for unverified moves show where a cheat can hide.

mod document;

use serde::Serialize;
use surefoot_proto::v1;

use crate::context::{Case, Contexts, Link, MatchPlayed, Period, State};
use crate::favour;
use crate::parts::{Verdicts, convert_all, utc};

/// Times are in seconds.
#[derive(Serialize)]
pub(crate) struct Statement {
    player: String,
    edition: &'static str,
    period: Period,
    create_time: Option<String>,
    play_time: f64,
    moves: u64,
    verdicts: Verdicts,
    verified_share: f64,
    incidents: Vec<Incident>,
    incident_count: u64,
    held_incidents: Vec<Incident>,
    held_incident_count: u64,
    corrections: Corrections,
    matches: Vec<MatchPlayed>,
    in_favour: Vec<String>,
    case: Option<Case>,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Incident {
    rule: String,
    /// What the rule is about. The judge's own sentence quotes the limit.
    description: &'static str,
    /// It has no number, since the gaps would show the incidents that are in shadow.
    match_id: String,
    time: Option<String>,
    moves: u32,
    outcome: Outcome,
    /// Whole metres, rounded down, which is too coarse to show a limit. Null unless a distance was
    /// at stake: a lead in time is the rule's own measure.
    attempted_metres: Option<u64>,
    gained_metres: Option<u64>,
    approximate_level: bool,
    network: Option<Link>,
    decision: Option<State>,
}

/// As in a risk score's terms.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Gained,
    Attempted,
    Unknown,
}

#[derive(Serialize)]
struct Corrections {
    total: Rate,
    by_cause: Vec<Rate>,
}

#[derive(Serialize)]
struct Rate {
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    episodes: u64,
    per_minute: f64,
}

#[derive(Serialize)]
struct Step {
    number: u32,
    state: State,
    time: Option<String>,
    incident_count: u64,
}

impl Statement {
    pub(crate) fn new(mut audit: v1::GetAuditResponse, period: v1::Period) -> Self {
        let in_favour = favour::of_the_player_alone(&audit);
        let report = audit.report.take().unwrap_or_default();
        let contexts = Contexts::new(&audit);
        let incident = |found| Incident::new(found, &contexts);
        let corrections = report.corrections.unwrap_or_default();
        Self {
            player: report.player,
            edition: "player",
            period: period.into(),
            create_time: audit.create_time.and_then(utc),
            play_time: report.play_time,
            moves: report.moves,
            verdicts: report.verdicts.into(),
            verified_share: report.verified_share,
            incidents: report.incidents.into_iter().map(incident).collect(),
            incident_count: report.incident_count,
            held_incidents: report.held_incidents.into_iter().map(incident).collect(),
            held_incident_count: report.held_incident_count,
            corrections: Corrections {
                total: corrections.total.unwrap_or_default().into(),
                by_cause: convert_all(corrections.by_cause),
            },
            matches: convert_all(report.matches),
            in_favour,
            case: audit.case.as_ref().map(Case::from),
            steps: convert_all(audit.steps),
        }
    }
}

impl Incident {
    fn new(found: v1::Incident, contexts: &Contexts) -> Self {
        let context = contexts.of(&found);
        let worth = found.advantage.filter(|it| it.attempted > 0.0);
        let outcome = match &worth {
            Some(it) if it.gained > 0.0 => Outcome::Gained,
            Some(_) => Outcome::Attempted,
            None => Outcome::Unknown,
        };
        let distance = worth.filter(|it| it.unit == "cm");
        let metres = |centimetres: f64| (centimetres / 100.0) as u64;
        Self {
            description: description(&found.rule),
            rule: found.rule,
            match_id: found.match_id,
            time: found.time.and_then(utc),
            moves: found.moves,
            outcome,
            attempted_metres: distance.as_ref().map(|it| metres(it.attempted)),
            gained_metres: distance.as_ref().map(|it| metres(it.gained)),
            approximate_level: found.approximate_level,
            network: context.network,
            decision: context.decision,
        }
    }
}

/// A rule needs no sentence of its own, and a newer service may name one that this version lacks.
fn description(rule: &str) -> &'static str {
    match rule {
        "speed" => "The character covered more ground than the game lets it.",
        "creep" => "The character kept edging ahead of where any input could have taken it.",
        "teleport" => "The character appeared at a place that it could not have reached in time.",
        "flight" => "The character stayed higher than gravity allows.",
        "step_up" => "The character walked up a ledge or a slope that cannot be walked up.",
        "noclip" => "The character passed through a solid surface.",
        "wall_run" => "The character ran along a wall where, or for longer than, the game lets it.",
        "climb" => "The character climbed where, or faster than, the game lets it.",
        "ability" => "The character used an ability beyond what the game grants.",
        "mode" => "The game client claimed a way of moving that the server had not given it.",
        "impulse" => "The character did not take a launch or a push that the server applied.",
        "handling" => "The character turned, stopped or fell faster than the game lets it.",
        "clock" => "The game client's clock ran ahead of real time.",
        "timestamp" => "The game client sent moves with times that no clock could have shown.",
        "input" => "The game client sent input that the game cannot produce.",
        _ => "The character moved in a way that the game does not allow.",
    }
}

impl From<v1::CorrectionGroup> for Rate {
    fn from(v1::CorrectionGroup { label, episodes, per_minute, .. }: v1::CorrectionGroup) -> Self {
        Self { label, episodes, per_minute }
    }
}

impl From<v1::CaseStep> for Step {
    fn from(step: v1::CaseStep) -> Self {
        let (state, time) = (State(step.state()), step.time.and_then(utc));
        Self { number: step.number, state, time, incident_count: step.incidents }
    }
}

#[cfg(test)]
mod tests {
    use surefoot_judge::Rule;

    use super::*;

    #[test]
    fn every_rule_has_a_description_with_no_number_in_it() {
        for rule in Rule::ALL.iter().map(|rule| rule.label()).chain(["a later rule"]) {
            let description = description(rule);
            assert!(
                description.ends_with('.') && !description.contains(char::is_numeric),
                "{rule}"
            );
        }
        // Rules are numbered in the order that they were added, and later ones may do without.
        for rule in Rule::ALL.iter().filter(|&&rule| rule <= Rule::Handling) {
            assert_ne!(description(rule.label()), description("a later rule"));
        }
    }
}
