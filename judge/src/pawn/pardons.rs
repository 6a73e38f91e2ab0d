//! The allowances that can explain a breach, in the order that they are tried.

use surefoot_sim::{DVec3, Mode, Surroundings};

use super::{Assessment, Pawn, Scene};
use crate::allowance::{BUMPS, CONTACT_SLACK, rounding_speed};
use crate::reach::{Stance, Stride};
use crate::replay::Comparison;
use crate::{Reason, Rule};

/// Where rounding can add this much speed, in cm/s, it can also put a capsule into a single wall.
const COARSE: f64 = 3.0;

/// A claim that has been through both tests and the rules.
#[derive(Debug, Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) stride: &'a Stride,
    pub(super) comparison: &'a Comparison,
    pub(super) assessment: &'a Assessment,
}

/// What a breach is put down to. A velocity is roughly the character's afterwards, in cm/s.
#[derive(Debug, Clone, Copy)]
pub(super) enum Pardon {
    /// Something unknown, so that all starts again from the claim.
    Afresh(Reason, DVec3),
    /// A jump or a contact that was not seen.
    Height,
    Correction,
    /// A pawn or a body.
    Push(DVec3),
}

/// It draws on its budget, if it has one, only when it gives a pardon.
type Allowance = fn(&mut Pawn, &mut Scene<'_>, Case<'_>) -> Option<Pardon>;

pub(super) const ALLOWANCES: [Allowance; 6] =
    [destination, unseen_jump, stuck, Pawn::correction, bump, shove];

/// The claim follows from one of the server's teleports, which is then used up.
fn destination(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let is_near = |&(place, age): &(DVec3, f32)| {
        place.distance(case.stride.to.location) <= pawn.reach.range(&scene.powers, age.into())
    };
    let visited = pawn.destinations.iter().position(is_near)?;
    pawn.destinations.drain(..=visited);
    Some(Pardon::Afresh(Reason::Gap, pawn.replay.server().velocity))
}

fn unseen_jump(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let lossy = pawn.recent.loss > 0.0 || case.stride.could_hide_moves();
    (case.assessment.breaks_only(&[Rule::Flight, Rule::StepUp])
        && pawn.reach.spend_unseen_jump(&scene.powers, lossy))
    .then_some(Pardon::Height)
}

/// A character that hangs in a corner does not fall, and gathers speed that it leaves with.
fn stuck(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, assessment, .. } = case;
    let has_hung = scene.last_mode == Mode::Falling
        && assessment.breaks_only(&[Rule::Flight, Rule::StepUp, Rule::Speed]);
    let hangs = !stride.to.is_on_floor() && assessment.breaks_only(&[Rule::Flight, Rule::StepUp]);
    let is_coarse =
        rounding_speed(scene.character.settings().rules.positions, stride.to.location) > COARSE;
    let sticks = |at: Stance, world: &mut Surroundings| {
        let skin = at.capsule(scene.character).inflated(CONTACT_SLACK as f32);
        (is_coarse && world.overlaps(skin)) || at.is_pinched(scene.character, world)
    };
    [(has_hung, stride.from), (hangs, stride.to)]
        .into_iter()
        .any(|(may, at)| may && sticks(at, scene.world))
        .then_some(Pardon::Afresh(Reason::InsideGeometry, pawn.replay.client().velocity))
}

fn bump(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let excess = case.stride.rise() - case.stride.allowed_rise;
    let least = f64::from(scene.character.settings().rules.flight.height);
    let fits = case.stride.is_rough
        && case.assessment.breaks_only(&[Rule::Flight])
        && excess > least / 2.0;
    // The jump that it may lead to is paid for too.
    (fits && BUMPS.pays(&mut pawn.bumped, excess + least)).then(|| {
        pawn.reach.allow_roughly(&scene.powers, DVec3::ZERO);
        Pardon::Height
    })
}

fn shove(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, comparison, assessment } = case;
    let is_level = assessment.breaks_only(&[Rule::Speed, Rule::Teleport])
        && stride.rise() <= stride.allowed_rise;
    let feet = (!is_level).then(|| stride.to.capsule(scene.character).feet());
    // What the rule had let pass is given back, and so must be paid for.
    let rules = &scene.character.settings().rules;
    let cost = if is_level { rules.speed.ahead } else { rules.flight.height };
    let slip = (comparison.slip.length(), cost.into());
    (pawn.recent.has_company() && pawn.company.pays_for(&scene.powers, slip, feet, scene.patience))
        .then(|| Pardon::Push(stride.mean_velocity().clamp_length_max(scene.powers.burst_speed)))
}
