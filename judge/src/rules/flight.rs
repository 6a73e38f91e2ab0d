//! `flight`: staying higher than gravity allows, with nothing to hold the character up.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Surroundings};

use super::step_up::slope_under;
use super::{MovementRule, Observation, Residual};
use crate::Rule;
use crate::cusum::{Cusum, Sample};
use crate::decision::Size;
use crate::reach::{Footing, MoveSegment};
use crate::tolerance::CONTACT_SLACK;

/// How far down the ground is looked for, in cm. It bounds the work, and the figure.
const DEEPEST_LOOK: f64 = 10_000.0;

/// No cheat that is worth telling from a lift gains height faster than this, in cm/s.
const FASTEST_GAIN: f64 = 1500.0;

/// The error of a rise that rounding can make, in cm/s.
const RISE_SLACK: f64 = 5.0;

/// The error of a fall, as a share of it. A graze leaves the game's speed a little different from
/// ours for the rest of the way down.
const FALL_SLACK: f64 = 0.05;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flight {
    above: Cusum,
    /// The highest that it could have got from where the sum began, in cm, until it has a foothold.
    ceiling: Option<f64>,
}

/// A segment's rise, beside the most that was possible.
pub(super) fn rise_of(segment: &MoveSegment) -> Sample {
    Sample {
        origin: segment.origin,
        seconds: segment.seconds,
        taken: segment.rise(),
        allowed: segment.allowed_rise,
        slack: RISE_SLACK * segment.seconds + FALL_SLACK * (-segment.rise()).max(0.0),
    }
}

fn lifted(segment: &MoveSegment, measured: f64, limit: f64) -> Residual {
    let summary = format!(
        "Rose {measured:.0} cm more than it could in one move; the limit is {limit:.0} cm."
    );
    Residual::new(
        Rule::Flight,
        Size::of(measured / limit),
        segment.origin,
        (measured, limit, "cm"),
        summary,
    )
    .of_measure("lift")
}

impl MovementRule for Flight {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let (segment, limit) = (seen.segment, f64::from(seen.rules().flight.height));
        let mut sample = rise_of(segment);
        let is_airborne = [segment.from, segment.to].iter().all(|it| it.footing == Footing::Air);
        if is_airborne && !seen.disturbances.is_lossy && !seen.comparison.agrees() {
            // Being put back by the server pays nothing back.
            sample.taken = sample.taken.max(sample.allowed - CONTACT_SLACK);
        }
        if slope_under(seen).is_some() {
            return None;
        }
        // An edge or a correction can lift a client once, so that is measured apart.
        let gain = sample.taken - sample.allowed;
        let is_sudden = !self.above.is_raised() || gain > FASTEST_GAIN * segment.seconds;
        if is_sudden && (segment.is_rough || seen.may_be_corrected) {
            sample.taken = sample.taken.min(sample.allowed + limit / 2.0);
        }
        let size = self.above.add(limit, sample);
        let has_help =
            segment.may_have_landed || segment.to.depth > CONTACT_SLACK || seen.is_helped();
        self.ceiling = self.ceiling.filter(|_| !has_help).or_else(|| Some(seen.ceiling()));
        if segment.is_rough && seen.may_be_corrected && segment.rise() < segment.allowed_run {
            // The corrected client may have stood on that edge.
            self.ceiling =
                self.ceiling.map(|it| it.max(segment.from.location.z + seen.limits.full_jump()));
        }
        self.ceiling = self.ceiling.filter(|_| !self.above.is_zero());
        let Some(size) = size else { return (gain > limit).then(|| lifted(segment, gain, limit)) };

        let Cusum { origin, seconds, taken, allowed, .. } = self.above;
        // An honest fall would have ended on the ground.
        let excess = (taken - allowed).min(DEEPEST_LOOK);
        let ground = world.sweep(segment.to.capsule(seen.character), DVec3::NEG_Z * excess);
        let measured = (excess * ground.map_or(1.0, |hit| hit.fraction.into())).max(limit + 1.0);
        let summary = format!(
            "Ended up {measured:.0} cm higher than gravity allows after {seconds:.2} s in the \
             air; the limit is {limit:.0} cm."
        );
        // No correction explains a height that could not be reached from anywhere.
        let ceiling = self.ceiling.map(|ceiling| ceiling.max(seen.limits.ceiling_of(seen.anchor)));
        let beyond =
            ceiling.map_or(Size::Slight, |it| Size::of((segment.to.location.z - it) / limit));
        let (measure, size) =
            if beyond >= Size::Double { ("height", beyond) } else { ("flight", size) };
        let residual = Residual::new(Rule::Flight, size, origin, (measured, limit, "cm"), summary);
        Some(residual.of_measure(measure).worth(measured, None))
    }

    fn skip(&mut self, seen: &Observation<'_>) {
        if seen.is_at_anchor || seen.comparison.is_confirmed || !seen.is_modelled {
            *self = Self::default();
        }
    }

    fn is_at_rest(&self) -> bool {
        self.above.is_zero()
    }
}
