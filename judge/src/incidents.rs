//! Gathers breaches into incidents: one for each cause, not one for each move.

use serde::{Deserialize, Serialize};

use crate::advantage::{self, Distances};
use crate::decision::Breach;
use crate::rules::Residual;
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
    /// At its origin.
    #[serde(default, rename = "strayed")]
    distances: Distances,
    /// Whether it took more than one vote.
    #[serde(default)]
    is_accumulated: bool,
}

/// What holds at the time of a breach.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Booking<'a> {
    pub(crate) player: &'a str,
    /// On the client's clock, in seconds.
    pub(crate) now: f32,
    pub(crate) shadow: bool,
    /// `None` unless the server reports its outcomes.
    pub(crate) distances: Option<Distances>,
}

/// Long enough to span a cheater's pause at a wall, or between two jumps, in seconds of play.
const PAUSE: f32 = 3.0;

/// After this long without a breach, the next one has a new cause, in seconds of play. A slight
/// cheat passes its limit only now and then.
const CLOSES_AFTER: f32 = 20.0;
const SLIGHT_CLOSES_AFTER: f32 = 90.0;

impl Open {
    fn is_slight(&self) -> bool {
        self.is_accumulated
            || matches!(
                self.incident.rule,
                Rule::Ability | Rule::Clock | Rule::Creep | Rule::Mode | Rule::Speed
            )
    }

    /// Whether a breach of `rule` is the same cause, or another side of it.
    fn has_cause_of(&self, rule: Rule, is_accumulated: bool) -> bool {
        use Rule::{
            Ability, Clock, Creep, Handling, Input, Mode, Noclip, Speed, Teleport, Timestamp,
        };
        match (self.incident.rule, rule) {
            (open, rule) if open == rule => true,
            (Timestamp | Clock, Timestamp | Clock) => true,
            // A false mode or base is there to hide something, which may begin a while later.
            (Mode, rule) if !matches!(rule, Timestamp | Clock | Input | Teleport | Noclip) => true,
            // Each cheat leads to corrections that cannot be replayed, and those add up under any rule.
            _ if is_accumulated => true,
            (Timestamp | Clock, _) | (_, Timestamp | Clock | Input) => false,
            // The plainest cheats must not be lost in the slightest.
            (Creep | Handling | Input, Teleport | Noclip) => false,

            (_, Creep | Handling) | (Creep, Speed) | (Ability, Speed) | (Speed, Ability) => true,
            // Flying brushes slopes and ledges, a correction throws a fast runner a long way back,
            // and a false ability is there to gain speed or height.
            _ => self.quiet <= PAUSE,
        }
    }
}

impl Incidents {
    pub(crate) fn are_closed(&self) -> bool {
        self.open.is_empty()
    }

    /// Books a breach, and returns the rule of the incident that took it.
    pub(crate) fn record(&mut self, booking: Booking<'_>, breach: Breach) -> Rule {
        let Breach { residual, is_accumulated } = breach;
        let Residual { rule, origin, measured, limit, unit, .. } = residual;
        let takes_it = |open: &Open| {
            open.incident.shadow == booking.shadow && open.has_cause_of(rule, is_accumulated)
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
            self.open.push(Open {
                incident,
                quiet: 0.0,
                changed: true,
                distances: origin.distances,
                is_accumulated,
            });
            self.open.len() - 1
        });

        let open = &mut self.open[place];
        (open.quiet, open.changed) = (0.0, true);
        let incident = &mut open.incident;
        if let Some(now) = booking.distances.filter(|_| rule == incident.rule) {
            let worth = advantage::of(&residual, open.distances, now);
            if incident
                .advantage
                .as_ref()
                .is_none_or(|it| it.unit == worth.unit && worth.attempted >= it.attempted)
            {
                incident.advantage = Some(worth);
            }
        }
        (incident.to, incident.moves) = (booking.now, incident.moves.saturating_add(1));
        // Within 1% the later one is taken, since its sentence covers more of the incident.
        let is_worse =
            (measured - limit).abs() >= 0.99 * (incident.measured - incident.limit).abs();
        if rule == incident.rule && unit == incident.unit && is_worse {
            (incident.measured, incident.limit, incident.summary) =
                (measured, limit, residual.summary);
        }
        incident.rule
    }

    /// Lets `seconds` of play pass. Incidents that close with news still untold go to `out`.
    pub(crate) fn age(&mut self, seconds: f32, out: &mut Vec<Incident>) {
        self.open.retain_mut(|open| {
            open.quiet += seconds;
            let stays =
                open.quiet <= if open.is_slight() { SLIGHT_CLOSES_AFTER } else { CLOSES_AFTER };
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
