//! `ability`: speed or height from something that the player has no right to.
//!
//! Abilities with a mode of their own are held to their envelopes. These have none.

use serde::{Deserialize, Serialize};
use surefoot_sim::{
    Capsule, Character, CustomData, DVec3, GrappleSettings, Mode, Surroundings, is_in_world,
};

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::reach::{ESTIMATE_SLACK, MovementLimits};
use crate::tolerance::{CONTACT_SLACK, NEAR_BODY};

/// A run counts as a sprint from this multiple of the walking speed on.
const SPRINTING: f64 = 1.05;

/// A sprint that the replay has ended leaves it by more than this in each move, in cm.
const OUTRUNS_REPLAY: f64 = 0.5;

/// A sprint that goes on with no stamina. Times are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamina {
    /// What the claims alone show it to have spent.
    spent: f64,
    /// Where it ran out, by that or by the replay, and for how long it has sprinted since.
    exhausted: Option<(Origin, f64)>,
    /// For how long it has sprinted as if a lost move had let go of the key.
    #[serde(default)]
    pressed_unseen: f64,
}

/// Whether to go `travel` cm in `seconds` is a sprint that costs stamina.
pub(crate) fn spends_stamina(
    character: &Character,
    limits: &MovementLimits,
    travel: DVec3,
    seconds: f64,
) -> bool {
    character.settings().abilities.sprint.as_ref().is_some_and(|it| it.stamina > 0.0)
        && travel.truncate().length() > SPRINTING * limits.walk_speed * seconds
}

impl MovementRule for Stamina {
    fn is_at_rest(&self) -> bool {
        *self == Self::default()
    }

    fn scope(&self) -> Scope {
        Scope::Steps
    }

    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        let sprint =
            seen.character.settings().abilities.sprint.as_ref().filter(|it| it.stamina > 0.0)?;
        let (segment, stamina) = (seen.segment, f64::from(sprint.stamina));
        let (speed, limit) = (segment.run() / segment.seconds, seen.limits.walk_speed);
        // A server that believes the key runs the sprint too, and then differs from the profile.
        let is_asked_for = seen.sent.input.has(sprint.flag)
            && (speed - f64::from(sprint.speed)).abs() <= ESTIMATE_SLACK;
        let sprints = [seen.last_mode, seen.mode] == [Mode::Walking; 2]
            && !segment.to.posture.crouched
            && speed > SPRINTING * limit
            && (seen.is_modelled || is_asked_for)
            && !(seen.is_helped() || segment.is_gap());
        let is_replayed =
            seen.character.active_abilities(seen.replayed).any(|(name, _)| name == "sprint");
        let rate = if sprints { 1.0 } else { -f64::from(sprint.stamina_recovery) };
        let most = if is_replayed { stamina } else { stamina + 2.0 * segment.seconds };
        self.spent = (self.spent + rate * segment.seconds).clamp(0.0, most);

        // Once the stamina is gone, the key must be let go. Until then the replay does not sprint.
        let is_spent = self.spent > stamina;
        let is_denied = seen.sent.input.has(sprint.flag) && !is_replayed;
        self.exhausted = self.exhausted.filter(|_| is_spent || is_denied);
        if !is_denied {
            self.pressed_unseen = 0.0;
        }
        let outruns = speed + ESTIMATE_SLACK >= sprint.speed.into()
            && (seen.comparison.passage.is_overruled
                || seen.comparison.residual.dot(segment.travel().normalize_or_zero())
                    > OUTRUNS_REPLAY);
        if !(sprints && (is_spent || (is_denied && outruns))) {
            return None;
        }
        // A lost move may have let go of the key. That gives it one more store,
        // and no correction tells a client of its stamina.
        if !is_spent && seen.delays.loses_packets && self.pressed_unseen <= stamina {
            self.pressed_unseen += segment.seconds;
            return None;
        }
        let grace = f64::from(seen.rules().ability.grace);
        let (origin, seconds) = self.exhausted.get_or_insert((segment.origin, 0.0));
        *seconds += segment.seconds;
        (*seconds > grace).then(|| {
            let summary = format!(
                "Sprinted at {speed:.0} cm/s for {seconds:.1} s with no stamina; the limit is {limit:.0} cm/s."
            );
            let (size, figures) = (Size::of(*seconds / grace), (speed, limit, "cm/s"));
            Residual::new(Rule::Ability, size, *origin, figures, summary).of_measure("stamina")
        })
    }
}

/// Where a pull towards an anchor in open air began, and its seconds. A game server may believe it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FalseAnchor(Option<(Origin, f64)>);

impl MovementRule for FalseAnchor {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let (earlier, segment) = (self.0.take(), seen.segment);
        let grapple = seen.character.settings().abilities.grapple.as_ref()?;
        let anchor = CustomData::find_vector(seen.sent.custom, &grapple.anchor_data)?;
        // A pull lifts a pawn off its floor.
        let is_pulled = seen.mode != Mode::Walking
            && segment.travel().dot(anchor - segment.from.location) > 0.0
            && (earlier.is_some() || !seen.is_as_replayed());
        // It may have gripped a pawn or a body where the client saw that.
        if !is_pulled
            || seen.disturbances.is_in_crowd
            || !is_in_world(anchor)
            || is_real_anchor(grapple, world, anchor, anchor)
        {
            return None;
        }
        let grace = f64::from(seen.rules().ability.grace);
        let (origin, seconds) = self.0.insert(earlier.unwrap_or((segment.origin, 0.0)));
        *seconds += segment.seconds.min(grace / 2.0);
        (*seconds > grace).then(|| {
            let summary = format!("Grappled for {seconds:.1} s with no surface at the anchor.");
            // A client holds on to a pawn until it sees that one move away.
            let is_near_pawn = world.has_pawn_near(anchor, NEAR_BODY);
            Residual::new(
                Rule::Ability,
                if is_near_pawn { Size::Slight } else { Size::of(*seconds / grace) },
                *origin,
                (*seconds, 0.0, "s"),
                summary,
            )
            .of_measure("anchor")
            .in_false_mode()
        })
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        self.0.is_none()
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

/// Gives a residual of speed or height to this rule, if a right that the player lacks explains it.
pub(super) fn attribute(residual: &mut Residual, seen: &Observation<'_>, world: &mut Surroundings) {
    let abilities = &seen.character.settings().abilities;
    let (is_fast, is_high) = (residual.rule == Rule::Speed, residual.rule == Rule::Flight);
    // One claim may be a correction's, so it goes by the pace around it.
    let mut paces = seen.paces.map(|it| it.velocity.truncate().length());
    paces.sort_by(f64::total_cmp);
    let is_run_at = |speed: f64, pace: f64| {
        is_fast
            && speed > SPRINTING * seen.limits.run_speed
            && (speed.midpoint(seen.limits.run_speed)..=SPRINTING * speed).contains(&pace)
    };
    // Several corrections in a row leave that too low, and only the mean of a longer way shows it.
    let mean = if residual.unit == "cm/s" { residual.measured.max(paces[1]) } else { paces[1] };
    let ran_faster = |lost: MovementLimits| {
        is_run_at(lost.run_speed, paces[1]) || is_run_at(lost.run_speed, mean)
    };
    let false_anchor =
        abilities.grapple.as_ref().filter(|_| is_fast || is_high).is_some_and(|grapple| {
            CustomData::find_vector(seen.sent.custom, &grapple.anchor_data).is_some_and(|anchor| {
                !seen.replayed.is_granted(grapple.grant.as_deref())
                    || !is_real_anchor(grapple, world, seen.segment.to.location, anchor)
            })
        });
    let jumped_higher = |lost: MovementLimits| {
        let more = lost.full_jump() - seen.limits.full_jump();
        is_high && more > 0.0 && seen.segment.to.location.z - seen.ceiling() <= more
    };
    let offence = if false_anchor {
        "Grappled with no right to, or no surface at the anchor."
    } else if seen.lost_limits.is_some_and(|lost| ran_faster(lost) || jumped_higher(lost)) {
        "Kept a buff after the server had ended it."
    } else if abilities
        .sprint
        .as_ref()
        .is_some_and(|it| seen.sent.input.has(it.flag) && is_run_at(it.speed.into(), paces[1]))
    {
        "Sprinted without the grant for it."
    } else {
        return;
    };
    (residual.rule, residual.summary) = (Rule::Ability, format!("{offence} {}", residual.summary));
}
