//! `ability`: speed or height from something that the player has no right to.
//!
//! Abilities with a mode of their own are held to their envelopes. These have none.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Capsule, Character, CustomData, DVec3, GrappleSettings, Mode, Surroundings};

use super::{Breach, Observation};
use crate::Rule;
use crate::allowance::CONTACT_SLACK;
use crate::overdraft::Origin;
use crate::reach::{Powers, Stride};

/// A run counts as a sprint from this multiple of the walking speed on.
const SPRINTING: f64 = 1.05;

/// The stamina that a client's claims show it to have spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamina {
    /// In seconds.
    spent: f64,
    /// Where it ran out, and for how many seconds the sprint has gone on since.
    exhausted: Option<(Origin, f64)>,
}

impl Stamina {
    /// Whether none is spent, before or in this stride.
    pub(crate) fn is_at_rest(
        &self,
        character: &Character,
        powers: &Powers,
        stride: &Stride,
    ) -> bool {
        character.settings().abilities.sprint.as_ref().is_none_or(|it| it.stamina <= 0.0)
            || (self.spent == 0.0 && stride.run() / stride.seconds <= SPRINTING * powers.walk_speed)
    }

    /// `is_carried` says that something else than its legs may give the character speed.
    pub(crate) fn check(&mut self, seen: &Observation<'_>, is_carried: bool) -> Option<Breach> {
        let sprint =
            seen.character.settings().abilities.sprint.as_ref().filter(|it| it.stamina > 0.0)?;
        let (stride, stamina) = (seen.stride, f64::from(sprint.stamina));
        let (speed, limit) = (stride.run() / stride.seconds, seen.powers.walk_speed);
        let sprints = [seen.last_mode, seen.mode] == [Mode::Walking; 2]
            && !stride.to.posture.crouched
            && speed > SPRINTING * limit;
        if seen.comparison.is_snap() {
            return None;
        }
        if !sprints || is_carried || stride.is_gap() {
            self.spent =
                (self.spent - f64::from(sprint.stamina_recovery) * stride.seconds).max(0.0);
        } else {
            self.spent += stride.seconds;
        }
        let grace = 2.0 * f64::from(seen.rules().ability.grace);
        self.exhausted =
            self.exhausted.or(Some((stride.origin, 0.0))).filter(|_| self.spent > stamina);
        let (origin, seconds) = self.exhausted.as_mut()?;
        *seconds += stride.seconds;
        (self.spent > stamina + grace).then(|| {
            self.spent = stamina + grace;
            let summary = format!("Sprinted at {speed:.0} cm/s for {seconds:.1} s with no stamina; the limit is {limit:.0} cm/s.");
            Breach::new(Rule::Ability, *origin, (speed, limit, "cm/s"), summary)
        })
    }
}

/// Whether a grapple could hold on to `anchor` from about `location`.
pub(crate) fn is_real_anchor(
    grapple: &GrappleSettings,
    world: &mut Surroundings,
    location: DVec3,
    anchor: DVec3,
) -> bool {
    let tolerance = f64::from(grapple.tolerance) + CONTACT_SLACK;
    let mut is_real = false;
    if location.distance(anchor) <= 1.1 * f64::from(grapple.range) {
        let point = Capsule { centre: anchor, radius: 0.0, half_height: 0.0 };
        world.visit_contacts(point, tolerance, |_, obstacle| is_real |= obstacle.rules.can_grip);
    }
    is_real
}

/// Gives a breach of speed or height to this rule, if a right that the player lacks explains it.
/// `lost` is what the character could do until lately.
pub(crate) fn attribute(
    breach: &mut Breach,
    seen: &Observation<'_>,
    world: &mut Surroundings,
    lost: Option<Powers>,
) {
    let abilities = &seen.character.settings().abilities;
    let (is_fast, is_high) = (breach.rule == Rule::Speed, breach.rule == Rule::Flight);
    let explains = |speed: f64| {
        is_fast && speed > seen.powers.run_speed && breach.measured <= SPRINTING * speed
    };
    let false_anchor =
        abilities.grapple.as_ref().filter(|_| is_fast || is_high).is_some_and(|grapple| {
            CustomData::find_vector(seen.sent.custom, &grapple.anchor_data).is_some_and(|anchor| {
                !seen.replayed.is_granted(grapple.grant.as_deref())
                    || !is_real_anchor(grapple, world, seen.stride.to.location, anchor)
            })
        });
    let jumped_higher = |lost: Powers| is_high && lost.full_jump() > seen.powers.full_jump();
    let offence = if false_anchor {
        "Grappled with no right to, or no surface at the anchor."
    } else if lost.is_some_and(|lost| explains(lost.run_speed) || jumped_higher(lost)) {
        "Kept a buff after the server had ended it."
    } else if abilities
        .sprint
        .as_ref()
        .is_some_and(|it| seen.sent.input.has(it.flag) && explains(it.speed.into()))
    {
        "Sprinted without the grant for it."
    } else {
        return;
    };
    (breach.rule, breach.summary) = (Rule::Ability, format!("{offence} {}", breach.summary));
}
