//! `speed`: covering more ground than the character can.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Mode, Surroundings};

use super::{MovementRule, Observation, Residual};
use crate::Rule;
use crate::cusum::{Cusum, Sample};
use crate::decision::Size;
use crate::reach::MoveSegment;
use crate::tolerance::ROUNDING;

/// The most that one claim adds to the sum, as a multiple of its reach. A pawn or a contact can
/// throw a client further once, so that is measured apart.
const LONGEST_STEP: f64 = 2.5;

/// One claim that is less far out of reach is a creep, which the engine does not correct, in cm.
const LEAST_NUDGE: f64 = 1.73;

/// Two directions that agree more than this are one: 8°.
const STRAIGHT_ON: f64 = 0.99;

/// Friction takes a push from a walker well within this long, in seconds.
const LONGEST_PUSH: f64 = 0.4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Speed {
    ahead: Cusum,
    /// For how many seconds on end it has walked too fast.
    #[serde(default)]
    walked: f64,
}

/// `ahead` is a sum of distances over the ground.
pub(super) fn too_fast(ahead: &Cusum, size: Size) -> Residual {
    let &Cusum { origin, seconds, taken, allowed, .. } = ahead;
    let (measured, limit) = (taken / seconds, allowed / seconds);
    let summary =
        format!("Moved at {measured:.0} cm/s for {seconds:.2} s; the limit is {limit:.0} cm/s.");
    Residual::new(Rule::Speed, size, origin, (measured, limit, "cm/s"), summary)
}

pub(super) fn in_one_move(segment: &MoveSegment, size: Size) -> Residual {
    let (run, limit, seconds) = (segment.run(), segment.allowed_run, segment.seconds);
    let summary = format!("Moved {run:.0} cm in {seconds:.3} s; the limit is {limit:.0} cm.");
    Residual::new(Rule::Speed, size, segment.origin, (run, limit, "cm"), summary)
}

/// Whether it has left the replay along its own way. A pawn that pushes it is seldom just behind it.
fn is_straight_on(seen: &Observation<'_>) -> bool {
    let [now, before, _] = seen.paces;
    let way = before.velocity.normalize_or_zero();
    before.residual.length() * before.seconds <= ROUNDING
        && now.residual.normalize_or_zero().dot(way) > STRAIGHT_ON
}

impl MovementRule for Speed {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        let (segment, rules) = (seen.segment, seen.rules());
        let leapt = (segment.run() - LONGEST_STEP * segment.allowed_run).max(0.0);
        let sample = Sample {
            origin: segment.origin,
            seconds: segment.seconds,
            taken: segment.run(),
            allowed: segment.allowed_run,
            slack: segment.allowed_run * f64::from(rules.speed.margin)
                + segment.rounding(rules)
                + leapt,
        };
        let is_nearer = seen.comparison.anchor_error < seen.comparison.last_anchor_error;
        let is_first = self.ahead.is_zero();
        let size = self.ahead.add(rules.speed.ahead.into(), sample);
        let walks = [seen.last_mode, seen.mode] == [Mode::Walking; 2] && !segment.is_gap();
        let gains = walks && sample.taken > sample.allowed + sample.slack;
        self.walked = if gains { self.walked + segment.seconds } else { 0.0 };
        let measure = if self.walked > LONGEST_PUSH { "run" } else { "speed" };
        size.map(|size| too_fast(&self.ahead, size).of_measure(measure)).or_else(|| {
            let beyond = segment.run() - segment.allowed_run - segment.rounding(rules);
            let (measure, ratio) = match beyond / f64::from(rules.speed.ahead) {
                ratio @ 1.0.. => ("blink", ratio),
                _ if is_first
                    && !(seen.is_perhaps_corrected
                        || is_nearer
                        || (seen.disturbances.is_in_crowd && !is_straight_on(seen))
                        || seen.is_helped()) =>
                {
                    ("nudge", beyond / LEAST_NUDGE)
                }
                _ => return None,
            };
            (ratio > 1.0).then(|| in_one_move(segment, Size::of(ratio)).of_measure(measure))
        })
    }

    fn skip(&mut self, seen: &Observation<'_>) {
        self.walked = 0.0;
        if !seen.is_displaced() {
            self.ahead.drain(seen.segment.allowed_run * f64::from(seen.rules().speed.margin));
        }
    }

    fn is_at_rest(&self) -> bool {
        self.ahead.is_zero()
    }
}
