//! Gathers breaches into incidents: one for each cause, not one for each move.

use serde::{Deserialize, Serialize};

use crate::overdraft::Strayed;
use crate::rules::Breach;
use crate::{Advantage, Incident, Rule};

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
    /// At its origin.
    #[serde(default)]
    strayed: Strayed,
}

/// What holds at the time of a breach.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Booking<'a> {
    pub(crate) player: &'a str,
    /// On the client's clock, in seconds.
    pub(crate) now: f32,
    pub(crate) shadow: bool,
    /// `None` unless the server reports its outcomes.
    pub(crate) strayed: Option<Strayed>,
}

/// A share of a cheat that the server kept is taken for none or all when it is this near to that.
/// The rest is the difference between its physics and ours.
const NOISE: f64 = 0.1;

impl Open {
    fn weigh(&mut self, breach: &Breach, now: Strayed) {
        let then = self.strayed;
        let (client, server) = if breach.is_in_false_mode {
            (now.aloft - then.aloft, now.aloft_accepted - then.aloft_accepted)
        } else {
            (now.client - then.client, now.server - then.server)
        };
        let share = match server / client {
            share if share > 1.0 - NOISE && client > 0.0 => 1.0,
            share if share > NOISE && client > 0.0 => share,
            _ => 0.0,
        };
        let (attempted, unit) =
            breach.worth.map_or((client.max(0.0), "cm"), |it| (it.attempted, breach.unit));
        let gained = breach
            .worth
            .and_then(|it| it.gained)
            .unwrap_or(attempted * share)
            .clamp(0.0, attempted.max(0.0));
        let advantage = &mut self.incident.advantage;
        if advantage.as_ref().is_none_or(|it| it.unit == unit && attempted >= it.attempted) {
            *advantage = Some(Advantage { attempted, gained, unit: unit.to_owned() });
        }
    }
}

/// Long enough to span a cheater's pause at a wall, or between two jumps, in seconds.
const PAUSE: f32 = 3.0;

/// After this long without a breach, the next one has a new cause, in seconds of play.
fn closes_after(rule: Rule) -> f32 {
    match rule {
        Rule::Teleport => 0.5,
        // A slight cheat passes its limit only now and then.
        Rule::Clock | Rule::Creep => 30.0,
        // One in bursts does not pass it in every burst.
        Rule::Speed => 2.5 * PAUSE,
        _ => PAUSE,
    }
}

/// Whether a breach of `rule` is another face of an open incident under `open`.
fn has_same_cause(open: Rule, rule: Rule) -> bool {
    use Rule::{
        Ability, Climb, Clock, Creep, Flight, Input, Mode, Noclip, Speed, StepUp, Teleport,
        Timestamp, WallRun,
    };
    // Flying brushes slopes and ledges, climbing them leaves the ground, and a correction throws a
    // fast runner a long way back. A false mode or ability is there to gain speed or height.
    open == rule
        || matches!(
            (open, rule),
            (Flight | Noclip, StepUp)
                | (StepUp | Noclip, Flight)
                | (StepUp, Noclip)
                | (Speed, Teleport | Creep)
                | (Creep, Speed)
                | (Timestamp, Clock)
                | (Input, WallRun | Climb)
                | (Mode | Ability | WallRun | Climb, Speed | Flight | StepUp | Creep)
        )
}

impl Incidents {
    /// The rule of the latest cheat that moves the player, if one is in progress.
    pub(crate) fn offence(&self) -> Option<Rule> {
        let moves = |open: &&Open| {
            !matches!(open.incident.rule, Rule::Clock | Rule::Timestamp | Rule::Input)
                && open.quiet <= PAUSE
        };
        self.open
            .iter()
            .filter(moves)
            .min_by(|a, b| a.quiet.total_cmp(&b.quiet))
            .map(|open| open.incident.rule)
    }

    /// Books a breach, and returns the rule of the incident that took it.
    pub(crate) fn record(&mut self, booking: Booking<'_>, breach: Breach) -> Rule {
        let Breach { rule, origin, measured, limit, unit, .. } = breach;
        let takes_it = |open: &Open| {
            open.incident.shadow == booking.shadow
                && has_same_cause(open.incident.rule, rule)
                && (rule != Rule::Teleport || open.quiet <= PAUSE)
        };
        let place = self.open.iter().position(takes_it).unwrap_or_else(|| {
            let incident = Incident {
                player: booking.player.to_owned(),
                number: self.begun,
                rule,
                from: origin.timestamp,
                to: booking.now,
                moves: 0,
                location: origin.location,
                measured,
                limit,
                unit: unit.to_owned(),
                summary: String::new(),
                shadow: booking.shadow,
                advantage: None,
            };
            self.begun = self.begun.saturating_add(1);
            self.open.push(Open { incident, quiet: 0.0, changed: true, strayed: origin.strayed });
            self.open.len() - 1
        });

        let open = &mut self.open[place];
        (open.quiet, open.changed) = (0.0, true);
        if let Some(strayed) = booking.strayed.filter(|_| rule == open.incident.rule) {
            open.weigh(&breach, strayed);
        }
        let incident = &mut open.incident;
        (incident.to, incident.moves) = (booking.now, incident.moves.saturating_add(1));
        // Within 1% the later one is taken, since its sentence covers more of the incident.
        let is_worse =
            (measured - limit).abs() >= 0.99 * (incident.measured - incident.limit).abs();
        if rule == incident.rule && unit == incident.unit && is_worse {
            (incident.measured, incident.limit, incident.summary) =
                (measured, limit, breach.summary);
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
