//! The rules. Each is a small unit that turns what was observed into a measured breach.

pub(crate) mod clock;
mod flight;
pub(crate) mod input;
pub(crate) mod mode;
mod speed;
mod step_up;
mod teleport;
pub(crate) mod timestamp;
mod wall_run;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, Mode, Surroundings};

pub(crate) use self::wall_run::is_wall_running;
use crate::allowance::Origin;
use crate::reach::Stride;
use crate::{CustomData, Rule};

/// A rule broken by one move.
#[derive(Debug, Clone)]
pub(crate) struct Breach {
    pub(crate) rule: Rule,
    pub(crate) origin: Origin,
    pub(crate) measured: f64,
    pub(crate) limit: f64,
    pub(crate) unit: &'static str,
    pub(crate) summary: String,
    /// Whether something that a server can do to a pawn would look the same.
    pub(crate) effect_could_explain: bool,
}

/// What a movement rule is shown of one claim.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Observation<'a> {
    pub(crate) character: &'a Character,
    pub(crate) stride: &'a Stride,
    /// The mode that the client is taken to be in.
    pub(crate) mode: Mode,
    /// The mode that it says it is in, believable or not.
    pub(crate) claimed_mode: Option<Mode>,
    pub(crate) custom: &'a [CustomData<'a>],
}

/// A rule about the way from one claim to the next.
trait MovementRule {
    fn check(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Breach>;

    /// Whether a breach accounts for the whole stride, so that later rules must not count it too.
    fn explains_stride(&self) -> bool {
        false
    }

    /// The client snapped to a correction, so its last claim is not where it came from.
    fn interrupt(&mut self) {}

    /// Whether the player has drawn on this rule's allowance.
    fn is_strained(&self) -> bool {
        false
    }
}

/// What the movement rules remember of one pawn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MovementRules {
    #[serde(skip)]
    teleport: teleport::Teleport,
    wall_run: wall_run::WallRun,
    step_up: step_up::StepUp,
    flight: flight::Flight,
    speed: speed::Speed,
}

impl MovementRules {
    /// From the most specific to the most general.
    fn all(&mut self) -> [&mut dyn MovementRule; 5] {
        [
            &mut self.teleport,
            &mut self.wall_run,
            &mut self.step_up,
            &mut self.flight,
            &mut self.speed,
        ]
    }

    pub(crate) fn check(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
    ) -> Vec<Breach> {
        let mut breaches = Vec::new();
        for rule in self.all() {
            if let Some(breach) = rule.check(seen, world) {
                breaches.push(breach);
                if rule.explains_stride() {
                    break;
                }
            }
        }
        breaches
    }

    /// The height that was drawn has turned out to be a jump's.
    pub(crate) fn forgive_height(&mut self) {
        (self.flight, self.step_up) = Default::default();
    }

    pub(crate) fn interrupt(&mut self) {
        self.all().into_iter().for_each(MovementRule::interrupt);
    }

    pub(crate) fn is_strained(&mut self) -> bool {
        self.all().iter().any(|rule| rule.is_strained())
    }
}
