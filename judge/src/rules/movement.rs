//! The rules about the way from one claim to the next: what they are shown, and how they are run.

use surefoot_sim::{Character, Mode, RuleSettings, State, Surroundings};

use super::{Breach, MovementRules, speed};
use crate::ClientMove;
use crate::reach::{Powers, Stride};
use crate::replay::Comparison;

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
    pub(super) fn is_as_replayed(&self) -> bool {
        self.comparison.agrees() && self.replayed.mode == self.mode
    }

    pub(super) fn rules(&self) -> &RuleSettings {
        &self.character.settings().rules
    }
}

/// A rule about the way from one claim to the next.
pub(super) trait MovementRule {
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

impl MovementRules {
    pub(crate) fn check(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
    ) -> Vec<Breach> {
        let mut breaches = Vec::new();
        for rule in self.all_mut() {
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
        self.all().all(MovementRule::is_at_rest)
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
        self.all_mut().for_each(MovementRule::interrupt);
    }

    pub(crate) fn is_strained(&self) -> bool {
        self.all().any(MovementRule::is_strained)
    }
}
