//! The other allowances each know a way for honest play to break a rule, and there are more ways
//! than can be listed. This one asks only whether the replay was a good guide before the breach.

use surefoot_sim::Mode;

use super::case::Case;
use super::doubts::{doubted, gains_ground};
use super::pardons::Pardon;
use super::{Assessment, FORCED_UPDATES, Pawn, Scene};
use crate::Reason;
use crate::Rule::{Flight, Speed, StepUp};
use crate::allowance::{CONTACT_SLACK, LAST_RESORTS};
use crate::reach::Stride;
use crate::replay::Comparison;

/// A client that was apart from the server for less time may only be beginning to cheat, in seconds.
const ASTRAY_AFTER: f64 = 0.1;

/// For how long the corrections that follow may go on, in seconds: two slow round trips.
const MISLEADS_FOR: f32 = 1.0;

/// The longest leap that is let pass, beyond the distance from the server, in cm.
const FURTHEST: f64 = 200.0;

/// Jolts within this long of the first count as one, in seconds: a run of corrections, or the
/// time that a capsule rattles in a corner.
const SPELL: f32 = 0.5;

pub(super) fn pardon(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let Case { stride, comparison, assessment, .. } = case;
    let (is_misled, is_pushed_out) = (pawn.recent.misled > 0.0, comparison.passage.depenetrated);
    let climbs = case.plainly_climbs(scene);
    let is_jolt = !climbs && assessment.breaks_only(&[Flight, Speed, StepUp]);
    // A millimetre decides which way a capsule is pushed out of the level.
    let is_wedged = is_pushed_out && stride.from.depth <= if is_jolt { CONTACT_SLACK } else { 0.0 };
    // A spawn can touch a wall, and its first moves may have been lost.
    let is_first = f64::from(stride.origin.timestamp) <= stride.seconds && stride.is_rough;

    // Standing up lifts a character by about a step, and the client may only now have done so.
    let may_stand_up = pawn.replay.server().crouched && !stride.from.posture.crouched;
    let is_ledge =
        climbs && comparison.slip.z > scene.powers.step_height + CONTACT_SLACK && !may_stand_up;
    let is_bounded = comparison.slip.length() <= FURTHEST + pawn.replay.separation()
        && !is_ledge
        && !stride.from.is_buried()
        && !gains_ground(pawn, scene, case);
    if scene.offence.is_some() || !is_bounded || !(is_misled || is_wedged || is_first) {
        return None;
    }
    if !(is_jolt && pawn.recent.reprieve > 0.0) {
        LAST_RESORTS.pays(&mut pawn.resorted, 1.0).then(|| pawn.recent.reprieve = SPELL)?;
    }
    Some(doubted(scene, stride))
}

/// Root motion in what a forced update has left of a move is a velocity of almost any size, and the
/// server's pawn may have flown off with it.
pub(super) fn flung(pawn: &mut Pawn, scene: &mut Scene<'_>, case: Case<'_>) -> Option<Pardon> {
    let fits = pawn.recent.follows_silence()
        && pawn.recent.root_motion > 0.0
        && pawn.recent.misled > 0.0
        && pawn.may_be_corrected()
        && scene.offence.is_none()
        && case.comparison.server_error <= scene.powers.terminal_speed * FORCED_UPDATES.end;
    (fits && LAST_RESORTS.pays(&mut pawn.resorted, 1.0))
        .then(|| Pardon::Afresh(Reason::Gap, pawn.replay.server().velocity))
}

impl Pawn {
    /// Whether the client was well apart from its server before it began to strain any rule.
    pub(super) fn is_astray(&self) -> bool {
        self.apart_for > ASTRAY_AFTER
    }

    /// Notes whether lost moves have parted a client that keeps the rules from its server.
    pub(super) fn note_straying(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &Assessment,
    ) {
        let threshold = scene.character.settings().network.max_position_error_squared.sqrt();
        let is_lossy = self.recent.sure_loss > 0.0;
        let is_blameless = !matches!(self.mode(), Mode::Custom(_))
            && assessment.breaches.is_empty()
            && scene.offence.is_none()
            && !(self.rules.is_strained() || self.impulse.is_owed());
        if !(is_lossy && self.replay.separation() > threshold.into()) {
            self.apart_for = 0.0;
        } else if is_blameless && assessment.agrees {
            self.apart_for += stride.seconds.min(ASTRAY_AFTER);
        }
        let is_corrected = is_lossy && is_blameless && comparison.is_snap();
        if is_corrected || self.is_astray() {
            self.recent.misled = MISLEADS_FOR;
        }
    }
}
