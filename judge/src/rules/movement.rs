//! How the rules about a claim are run.

use surefoot_sim::Surroundings;

use super::{MovementRules, Observation, Residual, ability, envelope, mode, teleport};

/// The claims that a rule can measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Those that the client got to from its last one, in a game that the profile describes.
    ModelledSteps,
    /// The same in any game.
    Steps,
    /// Corrected ones too.
    Claims,
}

/// A rule about a claim, or the way to it from the last one.
pub(super) trait MovementRule {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual>;

    fn scope(&self) -> Scope {
        Scope::ModelledSteps
    }

    /// Whether its residual accounts for the whole segment, so that later rules must not count it.
    fn explains_segment(&self) -> bool {
        false
    }

    /// A claim that is outside its scope has gone by.
    fn skip(&mut self, _: &Observation<'_>) {}

    /// Whether it remembers nothing, and so need not see a walk or fall that is just as replayed.
    fn is_at_rest(&self) -> bool;
}

impl MovementRules {
    pub(crate) fn measure(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        out: &mut Vec<Residual>,
    ) {
        let mut is_explained = false;
        for rule in self.all_mut() {
            let applies = match rule.scope() {
                Scope::ModelledSteps => {
                    !seen.is_displaced() && seen.is_modelled && !seen.comparison.is_confirmed
                }
                Scope::Steps => !seen.is_displaced(),
                Scope::Claims => true,
            };
            if is_explained || !applies {
                rule.skip(seen);
            } else if let Some(mut residual) = rule.measure(seen, world) {
                teleport::attribute(&mut residual, seen);
                mode::attribute(&mut residual, seen);
                envelope::attribute(&mut residual, seen);
                ability::attribute(&mut residual, seen, world);
                out.push(residual);
                is_explained = rule.explains_segment();
            }
        }
    }

    /// Whether a gain or a false claim has begun to add up.
    pub(crate) fn are_adding_up(&self) -> bool {
        !(self.speed.is_at_rest()
            && !self.flight.is_adding_up()
            && self.creep.is_at_rest()
            && self.mode.is_at_rest()
            && self.noclip.is_at_rest())
    }

    /// The last segment could not be verified, so what was being added up along the way is void.
    pub(crate) fn restart(&mut self) {
        (self.speed, self.flight, self.step_up, self.noclip, self.handling) = Default::default();
        self.impulse.call_off();
    }
}
