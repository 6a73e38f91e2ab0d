//! The rules. Each is a small unit that turns what was observed into a measured breach.

pub(crate) mod ability;
pub(crate) mod clock;
pub(crate) mod creep;
mod envelope;
mod flight;
pub(crate) mod impulse;
pub(crate) mod input;
pub(crate) mod mode;
mod noclip;
pub(crate) mod speed;
mod step_up;
mod teleport;
pub(crate) mod timestamp;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, Mode, RuleSettings, State, Surroundings};

pub(crate) use self::envelope::is_wall_running;
use crate::allowance::Origin;
use crate::reach::{Powers, Stride};
use crate::replay::Comparison;
use crate::{ClientMove, Rule};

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
    /// Whether it is one of speed or height in a custom mode, and not one of rights or surfaces.
    pub(crate) outruns_envelope: bool,
    /// Whether the mode itself is the offence. The replay may have followed the client into it, so
    /// the advantage is the whole way gone.
    pub(crate) is_in_false_mode: bool,
    /// What it was worth in `unit`, where the distance from the replay does not say.
    pub(crate) worth: Option<Worth>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Worth {
    pub(crate) attempted: f64,
    /// `None` leaves it to the server's outcomes.
    pub(crate) gained: Option<f64>,
}

impl Breach {
    /// `figures` are what was measured, the limit, and the unit of both.
    #[cold]
    pub(crate) fn new(
        rule: Rule,
        origin: Origin,
        figures: (f64, f64, &'static str),
        summary: String,
    ) -> Self {
        let (measured, limit, unit) = figures;
        Self {
            rule,
            origin,
            measured,
            limit,
            unit,
            summary,
            effect_could_explain: true,
            outruns_envelope: false,
            is_in_false_mode: false,
            worth: None,
        }
    }

    /// Nothing that a server does could look like this.
    pub(crate) fn beyond_effects(self) -> Self {
        Self { effect_could_explain: false, ..self }
    }

    pub(crate) fn in_false_mode(self) -> Self {
        Self { is_in_false_mode: true, ..self }
    }

    pub(crate) fn worth(self, attempted: f64, gained: Option<f64>) -> Self {
        Self { worth: Some(Worth { attempted, gained }), ..self }
    }
}

/// What a movement rule is shown of one claim.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Observation<'a> {
    pub(crate) character: &'a Character,
    pub(crate) powers: &'a Powers,
    pub(crate) stride: &'a Stride,
    pub(crate) comparison: &'a Comparison,
    pub(crate) replayed: &'a State,
    /// The modes that the client is taken to have been in, and to be in.
    pub(crate) last_mode: Mode,
    pub(crate) mode: Mode,
    pub(crate) sent: &'a ClientMove<'a>,
    /// Whether moves have lately been lost.
    pub(crate) lossy: bool,
    /// Whether root motion may be moving it, whatever its mode.
    pub(crate) has_root_motion: bool,
    /// Whether a grant or a setting has changed so lately that the client may not know.
    pub(crate) rights_in_flight: bool,
}

impl Observation<'_> {
    /// Whether the replay has done the same, in the same mode.
    fn is_as_replayed(&self) -> bool {
        self.comparison.agrees() && self.replayed.mode == self.mode
    }

    fn rules(&self) -> &RuleSettings {
        &self.character.settings().rules
    }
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

    /// Whether it remembers nothing, and so need not see a walk or fall that is just as replayed.
    fn is_at_rest(&self) -> bool;
}

/// What the movement rules remember of one pawn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MovementRules {
    #[serde(skip)]
    teleport: teleport::Teleport,
    #[serde(rename = "wall_run")]
    envelope: envelope::Stays,
    noclip: noclip::Noclip,
    step_up: step_up::StepUp,
    flight: flight::Flight,
    speed: speed::Speed,
}

impl MovementRules {
    /// From the most specific to the most general.
    fn all(&mut self) -> [&mut dyn MovementRule; 6] {
        [
            &mut self.teleport,
            &mut self.envelope,
            &mut self.step_up,
            &mut self.noclip,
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

    /// What was drawn has turned out to be a correction's or a push's. No such thing makes a wall.
    pub(crate) fn forgive_movement(&mut self) {
        self.forgive_height();
        self.interrupt();
    }

    pub(crate) fn are_at_rest(&self) -> bool {
        let Self { teleport, envelope, noclip, step_up, flight, speed } = self;
        let all: [&dyn MovementRule; 6] = [teleport, envelope, noclip, step_up, flight, speed];
        all.iter().all(|rule| rule.is_at_rest())
    }

    pub(crate) fn is_running_ahead(&self) -> bool {
        self.speed.is_ahead()
    }

    pub(crate) fn run_so_far(&self) -> speed::Speed {
        self.speed
    }

    /// The last stride may have been a correction, and so says nothing of how fast the client runs.
    pub(crate) fn take_back_run(&mut self, before: speed::Speed) {
        self.speed = before;
    }

    pub(crate) fn interrupt(&mut self) {
        self.all().into_iter().for_each(MovementRule::interrupt);
    }

    pub(crate) fn is_strained(&mut self) -> bool {
        self.all().iter().any(|rule| rule.is_strained())
    }
}
