//! What the allowances are shown of a breach.

use surefoot_sim::{DVec3, Mode};

use super::{Assessment, Scene};
use crate::Rule;
use crate::allowance::{CONTACT_SLACK, ROUNDING};
use crate::reach::{Footing, STANDING_GAP, Stride};
use crate::replay::Comparison;

/// A steeper gradient is a step or a push out of the level, and no walk up a slope.
const STEEPEST_WALK: f64 = 3.0;

/// A claim that has been through both tests and the rules.
#[derive(Debug, Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) stride: &'a Stride,
    pub(super) comparison: &'a Comparison,
    pub(super) assessment: &'a Assessment,
    /// How the stride differs from going on as in the one before, in cm.
    pub(super) kink: DVec3,
    /// How far the server's line is above the stride's start, if the client may be corrected, in cm.
    pub(super) server_above: f64,
    /// Whether it sets out from a place that the replay cannot rest in, whose floor may be another.
    pub(super) is_unsettled: bool,
}

impl Case<'_> {
    /// How far the claim is both from the replay and from how the client was going, in cm.
    pub(super) fn jolt(&self) -> f64 {
        self.comparison.slip.length().min(self.kink.length())
    }

    /// Whether it walks on, and no push out of the level has added to that.
    pub(super) fn plainly_runs(&self, scene: &Scene<'_>) -> bool {
        scene.last_mode == Mode::Walking
            && self.stride.to.is_on_floor()
            && self.jolt() < self.stride.allowed_run
    }

    /// Whether it walks up a slope, or from one floor onto another that is out of a step's reach.
    pub(super) fn plainly_climbs(&self, scene: &Scene<'_>) -> bool {
        let (Stride { from, to, .. }, rise) = (*self.stride, self.stride.rise());
        let (capsule, step) = (from.capsule(scene.character), scene.powers.step_height);
        // A capsule that is sunk into the level is only taken to stand where its feet are.
        let is_floor_known = from.depth <= ROUNDING || rise > step;
        let stood_on = |low: f64| {
            scene.last_mode == Mode::Walking
                && is_floor_known
                && capsule.feet() <= low + f64::from(capsule.radius) / 2.0
        };
        let is_gradual = rise <= STEEPEST_WALK * self.stride.run();
        let climbs = match (from.footing, to.footing) {
            _ if is_gradual && self.kink.length() < rise / 3.0 => true,
            (Footing::Floor(low), Footing::Floor(high)) => {
                stood_on(low) && high - low > step + CONTACT_SLACK
            }
            (Footing::Floor(low), _) => stood_on(low) && rise > step + STANDING_GAP,
            (Footing::Air, Footing::Floor(_)) => false,
            _ => is_gradual,
        };
        // A correction can bring one step that the server took, and the client then takes the next.
        let is_second_step = self.server_above > step / 2.0
            && (self.server_above / 2.0..self.server_above.min(step + STANDING_GAP) + STANDING_GAP)
                .contains(&(rise - step));
        let is_one_step = self.is_unsettled && rise <= step + STANDING_GAP;
        climbs
            && !(is_second_step || is_one_step && self.stride.from.is_on_floor() && !is_gradual)
            && self.assessment.breaks(Rule::StepUp)
            && scene.claim.mode != Some(Mode::Falling)
    }
}
