//! Gathers breaches into incidents: one for each cause, not one for each move.

use serde::{Deserialize, Serialize};

use crate::rules::Breach;
use crate::{Incident, Rule};

/// One player's incidents that may still grow.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Incidents {
    open: Vec<Open>,
    begun: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Open {
    incident: Incident,
    /// Seconds of play since its last breach.
    quiet: f32,
    /// Whether it has changed since it was last handed out.
    changed: bool,
}

/// After this long without a breach, the next one has a new cause, in seconds of play.
fn closes_after(rule: Rule) -> f32 {
    match rule {
        Rule::Teleport => 0.5,
        // A slightly fast clock passes its limit only when a packet happens to be quick.
        Rule::Clock => 30.0,
        // Long enough to span a cheater's pause at a wall, or between two jumps.
        _ => 3.0,
    }
}

/// Whether a breach of `rule` is another face of an open incident under `open`.
fn has_same_cause(open: Rule, rule: Rule) -> bool {
    // Flying brushes slopes and ledges, climbing them leaves the ground, and a correction throws a
    // fast runner a long way back. A false mode is there to gain speed or height.
    open == rule
        || matches!(
            (open, rule),
            (Rule::Flight, Rule::StepUp)
                | (Rule::StepUp, Rule::Flight)
                | (Rule::Speed, Rule::Teleport)
                | (Rule::Mode, Rule::Speed | Rule::Flight)
        )
}

impl Incidents {
    /// Whether a cheat that moves the player is in progress.
    pub(crate) fn concern_movement(&self) -> bool {
        self.open.iter().any(|open| !matches!(open.incident.rule, Rule::Clock | Rule::Timestamp))
    }

    /// Books a breach at client time `now`, and returns the rule of the incident that took it.
    pub(crate) fn record(&mut self, player: &str, now: f32, breach: Breach) -> Rule {
        let Breach { rule, origin, measured, limit, unit, summary, .. } = breach;
        let Some(open) = self.open.iter_mut().find(|open| has_same_cause(open.incident.rule, rule))
        else {
            let incident = Incident {
                player: player.to_owned(),
                number: self.begun,
                rule,
                from: origin.timestamp,
                to: now,
                moves: 1,
                location: origin.location,
                measured,
                limit,
                unit: unit.to_owned(),
                summary,
                shadow: false,
                advantage: None,
            };
            self.begun = self.begun.saturating_add(1);
            self.open.push(Open { incident, quiet: 0.0, changed: true });
            return rule;
        };

        (open.quiet, open.changed) = (0.0, true);
        let incident = &mut open.incident;
        (incident.to, incident.moves) = (now, incident.moves.saturating_add(1));
        // Within 1% the later one is taken, since its sentence covers more of the incident.
        let is_worse =
            (measured - limit).abs() >= 0.99 * (incident.measured - incident.limit).abs();
        if rule == incident.rule && unit == incident.unit && is_worse {
            (incident.measured, incident.limit, incident.summary) = (measured, limit, summary);
        }
        incident.rule
    }

    /// Lets `seconds` of play pass. Incidents that close with news still untold go to `out`.
    pub(crate) fn age(&mut self, seconds: f32, out: &mut Vec<Incident>) {
        self.open.retain_mut(|open| {
            open.quiet += seconds;
            let stays = open.quiet <= closes_after(open.incident.rule);
            if !stays && open.changed {
                out.push(open.incident.clone());
            }
            stays
        });
    }

    /// Hands out the open incidents that have changed.
    pub(crate) fn report(&mut self, out: &mut Vec<Incident>) {
        for open in self.open.iter_mut().filter(|open| open.changed) {
            open.changed = false;
            out.push(open.incident.clone());
        }
    }
}
