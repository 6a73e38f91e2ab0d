//! Where a centimetre or a lost move can send the game and the reference different ways, a breach
//! must repeat itself to count. None of these allowances gains any ground, since the claims must
//! still keep behind the best legal run.

use super::case::Case;
use super::correction::{LEAP, Leap};
use super::pardons::Pardon;
use super::{Pawn, Scene};
use crate::Rule::{Ability, Flight, Noclip, Speed, StepUp, Teleport};
use crate::allowance::{DOUBTS, LEAPS};
use crate::reach::{Footing, Stride};

/// A client that is further from the server's line has taken another route, in cm.
const ADRIFT: f64 = 40.0;
/// The furthest that a doubted claim may be from the replay amid corrections, in cm: a second of running.
const LONGEST_THROW: f64 = 700.0;
/// What a doubt costs in a crowd, which can go on for longer than an edge or an effect.
const IN_A_CROWD: f64 = 1.0 / 3.0;

/// Whether the claim is further ahead of the best legal run than `creep` allows.
pub(super) fn gains_ground(pawn: &Pawn, scene: &Scene<'_>, case: Case<'_>) -> bool {
    let most = scene.character.settings().rules.creep.ahead;
    pawn.trail.lead_at(case.stride.to.location) > most.into()
}

fn pays_for_leap(pawn: &mut Pawn, scene: &Scene<'_>, case: Case<'_>) -> bool {
    !gains_ground(pawn, scene, case) && LEAPS.pays(&mut pawn.leapt, 1.0)
}

/// On a link that loses moves, a client that has left the server's line is at the mercy of
/// corrections of which nothing is known.
pub(super) fn adrift(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let (separation, recent) = (pawn.replay.separation(), &pawn.recent);
    let is_adrift = recent.follows_silence()
        || (recent.loss > 0.0 && separation > ADRIFT && recent.sure_loss + recent.ability > 0.0);
    let is_fast = case.assessment.leap == Leap::Sideways
        && pawn.rules.is_running_ahead()
        && pawn.recent.haste > 0.0;
    let fits = is_adrift
        && !is_fast
        && recent.leap > 0.0
        && (case.assessment.leap != Leap::None || !case.stride.to.is_on_floor())
        && !case.plainly_climbs(scene)
        && pawn.may_be_corrected()
        && scene.offence.is_none()
        && !case.stride.is_gap()
        && (LEAP..LONGEST_THROW + separation).contains(&case.comparison.slip.length())
        && case.assessment.strays_only(&[Teleport, Speed, Flight, StepUp, Noclip]);
    (fits && pays_for_leap(pawn, scene, case)).then_some(Pardon::Correction)
}

/// One stride that is out of line, and too short for a teleport. It brings no velocity, so that
/// whatever goes on is caught a move later.
pub(super) fn lone_leap(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, comparison, assessment, .. } = case;

    let lands = stride.from.footing == Footing::Air && stride.to.footing != Footing::Air;
    let fits = (pawn.may_be_corrected()
        || pawn.recent.rough > 0.0
        || comparison.passage.collided
        || lands)
        && case.jolt() >= LEAP
        && scene.offence.is_none()
        && !stride.is_gap()
        && pawn.recent.haste == 0.0
        && assessment.strays_only(&[Speed, Flight, StepUp])
        && !case.plainly_climbs(scene)
        && stride.to.location.z <= pawn.ceiling(&scene.powers) + scene.powers.step_height;
    (fits && pays_for_leap(pawn, scene, case)).then_some(Pardon::Push(None))
}

/// The surroundings are such that our bounds on its velocity may be what is wrong.
pub(super) fn doubt(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let (Case { stride, assessment, .. }, recent) = (case, &pawn.recent);
    let is_jostled = recent.pawn > 0.0 || pawn.company.speeds() != [0.0; 2];
    let is_stirred = is_jostled || recent.effect + recent.root_motion + recent.free_motion > 0.0;
    let is_out_of_step = recent.ability > 0.0 && recent.sure_loss > 0.0;
    let is_tossed = recent.tossed > 0.0
        && (is_stirred || is_out_of_step || (recent.base > 0.0 && assessment.leap != Leap::None));
    let is_rough = (stride.is_rough
        || recent.has_just_grazed()
        || recent.unsettled > 0.0
        || stride.from.is_pinched(scene.character, scene.world))
        && !(assessment.breaks(Speed) && case.plainly_runs(scene))
        && !case.plainly_climbs(scene);
    let fits = is_stirred
        || (is_rough && assessment.breaks_only(&[Flight, StepUp, Speed]))
        || (is_out_of_step && assessment.breaks_only(&[Ability, Flight, Speed]))
        // An ability can begin and end between two claims, and stop a fall meanwhile.
        || (recent.ability > 0.0 && assessment.breaks_only(&[Flight]))
        || (recent.leap > 0.0
            && recent.loss > 0.0
            && recent.tossed > 0.0
            && assessment.breaks_only(&[Flight]))
        || (is_tossed && assessment.breaks_only(&[Teleport, Speed, Flight, StepUp, Noclip]));
    let furthest = if is_tossed {
        LONGEST_THROW
    } else {
        scene.character.settings().rules.teleport.distance.into()
    };
    (fits
        && pawn.unexplained(case) <= furthest
        && scene.offence.is_none()
        && DOUBTS.pays(&mut pawn.doubted, if is_jostled { IN_A_CROWD } else { 1.0 }))
    .then(|| doubted(scene, stride))
}

pub(super) fn doubted(scene: &Scene<'_>, stride: &Stride) -> Pardon {
    Pardon::Doubt(stride.mean_velocity().clamp_length_max(2.0 * scene.powers.burst_speed))
}
