//! The allowances that can explain a breach, in the order that they are tried.

use surefoot_sim::{DVec3, Mode, Surroundings};

use super::case::Case;
use super::{Pawn, Scene, doubts, last_resort};
use crate::allowance::{BUMPS, CONTACT_SLACK, ROUNDING, rounding_speed};
use crate::reach::{ESTIMATE_SLACK, Stance};
use crate::{Reason, Rule};

/// Where rounding can add this much speed, in cm/s, it can also put a capsule into a single wall.
const COARSE: f64 = 3.0;

/// What a breach is put down to. A velocity is roughly the character's afterwards, in cm/s.
#[derive(Debug, Clone, Copy)]
pub(super) enum Pardon {
    /// Something unknown, so that all starts again from the claim.
    Afresh(Reason, DVec3),
    /// A jump or a contact that was not seen.
    Height,
    Correction,
    /// A pawn, a body or a contact. With no velocity, it has only moved the character once.
    Push(Option<DVec3>),
    /// Like `Afresh`, but no ground is gained by it.
    Doubt(DVec3),
}

/// It draws on its budget, if it has one, only when it gives a pardon.
type Allowance = fn(&mut Pawn, &mut Scene<'_>, Case<'_>) -> Option<Pardon>;

pub(super) const ALLOWANCES: [Allowance; 14] = [
    destination,
    unseen_jump,
    stuck,
    wedged,
    Pawn::correction,
    Pawn::pulled_back,
    late_fall,
    bump,
    shove,
    doubts::adrift,
    doubts::doubt,
    doubts::lone_leap,
    last_resort::pardon,
    last_resort::flung,
];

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
        && pawn.reach.spend_unseen_jump(&scene.powers, case.stride, lossy))
    .then_some(Pardon::Height)
}

/// A character that hangs in a corner does not fall, and gathers speed that it leaves with.
fn stuck(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, assessment, .. } = case;
    if case.plainly_climbs(scene) && scene.claim.mode == Some(Mode::Walking) {
        return None;
    }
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

/// A capsule that touches an edge or a slope can be held there by what only the game's level has.
/// It may stay for as long as it likes, since that brings no jump and gains nothing.
fn wedged(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, assessment, .. } = case;
    let skin = stride.to.capsule(scene.character).inflated(CONTACT_SLACK as f32);
    let is_held = stride.is_rough
        && stride.run() <= CONTACT_SLACK
        && stride.rise() <= ROUNDING
        && assessment.breaks_only(&[Rule::Flight])
        && scene.world.overlaps(skin);
    is_held.then(|| {
        pawn.reach.allow(DVec3::ZERO);
        Pardon::Height
    })
}

/// A correction that was too small to see has put off a fall, or put the client on the ground.
fn late_fall(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let cost = 3.0 * f64::from(scene.character.settings().rules.flight.height);
    let fits = pawn.recent.loss > 0.0
        && pawn.may_be_corrected()
        && case.assessment.breaks_only(&[Rule::Flight]);
    (fits && BUMPS.pays(&mut pawn.bumped, cost)).then(|| {
        let below = DVec3::NEG_Z * scene.powers.step_height;
        if pawn.recent.has_just_grazed()
            || scene.world.sweep(case.stride.to.capsule(scene.character), below).is_some()
        {
            pawn.reach.allow_roughly(&scene.powers, DVec3::ZERO);
        }
        // An arc that was moved by little is near its top, or on its way down.
        let rise = case.stride.mean_velocity().z + ESTIMATE_SLACK;
        pawn.reach.allow(DVec3::Z * rise.min(scene.powers.jump_speed / 2.0));
        Pardon::Height
    })
}

/// A landing, a step and a fall have come in one move, or the game has stepped where we did not.
fn bump(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, assessment, .. } = case;
    let excess = stride.rise() - stride.allowed_rise;
    let least = f64::from(scene.character.settings().rules.flight.height);
    let is_step =
        assessment.breaks_only(&[Rule::Flight, Rule::StepUp]) && !case.plainly_climbs(scene);
    let fits =
        stride.is_rough && is_step && (excess > least / 2.0 || assessment.breaks(Rule::StepUp));
    // The jump that it may lead to is paid for too.
    (fits && BUMPS.pays(&mut pawn.bumped, excess.max(0.0) + least)).then(|| {
        pawn.reach.allow_roughly(&scene.powers, DVec3::ZERO);
        Pardon::Height
    })
}

fn shove(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, assessment, .. } = case;
    let is_level = assessment.breaks_only(&[Rule::Speed, Rule::Teleport])
        && stride.rise() <= stride.allowed_rise;
    let feet = (!is_level).then(|| stride.to.capsule(scene.character).feet());
    // What the rule had let pass is given back, and so must be paid for.
    let rules = &scene.character.settings().rules;
    let cost = if is_level { rules.speed.ahead } else { rules.flight.height };
    let slip = (pawn.unexplained(case), cost.into());
    (pawn.recent.has_company() && pawn.company.pays_for(&scene.powers, slip, feet, scene.patience))
        .then(|| {
            Pardon::Push(Some(stride.mean_velocity().clamp_length_max(scene.powers.burst_speed)))
        })
}
