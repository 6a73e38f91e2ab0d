//! `flight`: staying higher than gravity allows, with nothing to hold the character up.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode, Surroundings};

use super::step_up::walks_on_slope;
use super::{MovementRule, Observation, Residual};
use crate::Rule;
use crate::cusum::{Cusum, Sample};
use crate::decision::{BURST, Size};
use crate::reach::{Footing, MoveSegment, Way, is_ability};
use crate::tolerance::{CONTACT_SLACK, ROUNDING, is_coarse};

/// How far down the ground is looked for, in cm. It bounds the work, and the figure.
const DEEPEST_LOOK: f64 = 10_000.0;

/// No cheat that is worth telling from a lift gains height faster than this, in cm/s.
const FASTEST_GAIN: f64 = 1500.0;

/// The error of a rise that rounding can make, in cm/s.
const RISE_SLACK: f64 = 5.0;

/// The error of a fall, as a share of it. A graze leaves the game's speed a little different from
/// ours for the rest of the way down.
const FALL_SLACK: f64 = 0.05;

/// A jump that is held up for longer, as it takes off or grazes something, is none, in seconds.
const LONGEST_GRAZE: f64 = 0.15;

/// No pawn or crevice holds up a fall for this far over the ground, counted at a run's speed at most, in cm.
const LONGEST_HELD: f64 = 250.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flight {
    above: Cusum,
    /// The highest that it could have got from where the sum began, in cm, until it has a foothold.
    ceiling: Option<f64>,
    /// If this fall has passed an edge or a pawn, where the game may have found something to jump
    /// from: the seconds since in which it has not fallen freely.
    #[serde(default)]
    edge_jump: Option<f64>,
    /// How much further it has gone since the sum began while it was held up than while it fell, in cm.
    #[serde(default)]
    held: f64,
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

/// What `sample` adds to `sum`. A contact or a correction can lift a client once, so that is measured apart.
pub(super) fn without_lift(seen: &Observation<'_>, sum: &Cusum, sample: Sample) -> Sample {
    let is_sudden =
        !sum.is_raised() || sample.taken - sample.allowed > FASTEST_GAIN * sample.seconds;
    let has_touched = seen.segment.has_touched(&seen.comparison.passage);
    let most = sample.allowed + f64::from(seen.rules().flight.height) / 2.0;
    let is_lift = is_sudden && (has_touched || seen.may_be_corrected);
    Sample { taken: if is_lift { sample.taken.min(most) } else { sample.taken }, ..sample }
}

fn lifted(seen: &Observation<'_>, measured: f64, limit: f64) -> Residual {
    let (segment, lately) = (seen.segment, seen.disturbances);
    let is_alone =
        !(segment.is_rough || lately.is_in_crowd || lately.has_unseen_steps || seen.is_helped());
    let is_beyond = is_alone && segment.to.location.z - seen.ceiling() >= 2.0 * limit;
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
    .of_measure(if is_beyond { "height" } else { "lift" })
    .at_edge(segment.is_rough)
}

/// Whether gravity has taken its share of the speed since the segment before.
fn falls_freely(seen: &Observation<'_>) -> bool {
    let [now, before, _] = seen.paces;
    let due = seen.limits.gravity * now.seconds.midpoint(before.seconds);
    before.velocity.z - now.velocity.z >= (1.0 - FALL_SLACK) * due - ROUNDING / now.seconds
}

/// A claim after a gap that is higher than a jump from any floor in reach.
pub(super) fn has_no_way_up(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
    let (segment, limit) = (seen.segment, f64::from(seen.rules().flight.height));
    let (above, search) = (segment.to.location.z - seen.ceiling(), seen.search());
    let is_too_high = above > 2.0 * limit
        && !(seen.comparison.agrees()
            || search.may_fly
            || segment.to.has_axis_inside(seen.character))
        && search.run(seen.character, seen.limits, world) == Way::None;
    is_too_high.then(|| {
        let summary = format!("Was {above:.0} cm higher than any way leads after {:.2} s with no claim; the limit is {limit:.0} cm.", segment.seconds);
        let figures = (above, limit, "cm");
        Residual::new(Rule::Flight, Size::Tenfold, segment.origin, figures, summary).of_measure("no_way_up")
    })
}

impl Flight {
    pub(crate) fn is_adding_up(&self) -> bool {
        !self.above.is_zero()
    }

    fn follow_edge_jump(&mut self, seen: &Observation<'_>) {
        if !self.above.is_raised() && (seen.segment.to.is_on_floor() || seen.comparison.is_exact())
        {
            return self.edge_jump = None;
        }
        // The engine keeps a walker that rubs a wall on a floor which is up to a step below it.
        let leaves_floor = seen.segment.from.is_on_floor()
            && seen.segment.rise() <= CONTACT_SLACK
            && seen.claimed_mode == Mode::Walking;
        let may_land = is_coarse(seen.rules().positions, seen.segment.to.location);
        let is_beside = seen.segment.may_have_foothold
            || (seen.disturbances.has_touched && leaves_floor)
            || (seen.comparison.passage.collided && may_land)
            || seen.disturbances.is_in_crowd
            || seen.delays.are_long();
        let is_wedged = self.edge_jump.is_some() && seen.comparison.passage.depenetrated;
        if is_wedged || (is_beside && !self.above.has_passed_threshold()) {
            self.edge_jump = Some(0.0);
        } else if !falls_freely(seen) {
            self.edge_jump = self
                .edge_jump
                .map(|held| held + seen.segment.seconds.min(LONGEST_GRAZE / 3.0))
                .filter(|&held| held < LONGEST_GRAZE);
        }
    }
}

impl MovementRule for Flight {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        if let Some(residual) = seen.segment.is_gap().then(|| has_no_way_up(seen, world)).flatten()
        {
            return Some(residual);
        }
        let (segment, limit) = (seen.segment, f64::from(seen.rules().flight.height));
        if seen.comparison.agrees()
            && (segment.from.is_on_floor() || seen.comparison.passage.touched_ground)
        {
            // It has landed, and what the last fall gained has been reported.
            *self = Self::default();
        }
        let mut sample = rise_of(segment);
        let is_airborne = [segment.from, segment.to].iter().all(|it| it.footing == Footing::Air)
            && [seen.last_mode, seen.mode].iter().all(|&mode| !is_ability(mode));
        if is_airborne && !seen.disturbances.is_lossy && !seen.comparison.agrees() {
            // Being put back by the server pays nothing back.
            sample.taken = sample.taken.max(sample.allowed - CONTACT_SLACK);
        } else if is_airborne {
            // Neither does a step or a jump that it could have taken, and did not.
            sample.allowed = sample.allowed.min(sample.taken.max(segment.free_rise));
        }
        let gain = sample.taken - sample.allowed;
        let lift = || (gain > limit).then(|| lifted(seen, gain, limit));
        if walks_on_slope(seen) {
            return lift();
        }
        let sample = without_lift(seen, &self.above, sample);
        self.follow_edge_jump(seen);
        let size = self.above.add(limit, sample);
        let is_held = is_airborne && !seen.is_on_arc;
        let run = segment.run().min(seen.limits.run_speed * segment.seconds);
        let held = self.held + if is_held { run } else { -run };
        self.held = if self.above.is_raised() { held.max(0.0) } else { 0.0 };
        let has_help =
            segment.may_have_landed || segment.to.depth > CONTACT_SLACK || seen.is_helped();
        self.ceiling = self.ceiling.filter(|_| !has_help).or_else(|| Some(seen.ceiling()));
        if segment.is_rough && seen.may_be_corrected && segment.rise() < segment.allowed_run {
            // The corrected client may have stood on that edge.
            self.ceiling =
                self.ceiling.map(|it| it.max(segment.from.location.z + seen.limits.full_jump()));
        }
        self.ceiling = self.ceiling.filter(|_| !self.above.is_zero());
        let Some(size) = size else { return lift() };

        let Cusum { origin, seconds, taken, allowed, .. } = self.above;
        let is_one_jump =
            self.edge_jump.is_some() && taken <= seen.limits.jump_arc(seconds) + 2.0 * limit;
        // One jump is one vote, however long its arc is.
        if is_one_jump && seconds > BURST {
            return lift().filter(|_| !falls_freely(seen));
        }
        // A fall that was only held up is no jump.
        if is_one_jump && taken <= limit {
            return lift().filter(|_| segment.rise() > limit);
        }
        // An honest fall would have ended on the ground.
        let excess = (taken - allowed).min(DEEPEST_LOOK);
        let ground = world.sweep(segment.to.capsule(seen.character), DVec3::NEG_Z * excess);
        let measured = (excess * ground.map_or(1.0, |hit| hit.fraction.into())).max(limit + 1.0);
        let summary = format!(
            "Ended up {measured:.0} cm higher than gravity allows after {seconds:.2} s in the \
             air; the limit is {limit:.0} cm."
        );
        // No correction explains a height that could not be reached from anywhere.
        let ceiling = self.ceiling.map(|it| {
            if seen.may_be_corrected { it.max(seen.limits.ceiling_of(seen.anchor)) } else { it }
        });
        let beyond =
            ceiling.map_or(Size::Slight, |it| Size::of((segment.to.location.z - it) / limit));
        let (measure, size) = match beyond {
            _ if is_one_jump => ("edge_jump", Size::Over),
            _ if self.held > LONGEST_HELD => ("hover", size),
            _ if beyond >= Size::Double => ("height", beyond),
            _ => ("flight", size),
        };
        let residual = Residual::new(Rule::Flight, size, origin, (measured, limit, "cm"), summary);
        // Each correction may have it replay the same bounce off a pawn.
        let is_replayed = seen.is_refused && seen.may_be_corrected && seen.disturbances.is_in_crowd;
        let is_at_edge = (is_one_jump && !seen.disturbances.is_in_crowd)
            || (beyond < Size::Double
                && (is_replayed || segment.to.is_pinched(seen.character, world)));
        Some(residual.of_measure(measure).at_edge(is_at_edge).worth(measured, None))
    }

    fn skip(&mut self, seen: &Observation<'_>) {
        // A correction within one fall takes back the height, but not that it was tried.
        let is_with_server = seen.is_at_anchor || seen.comparison.is_confirmed;
        if is_with_server {
            self.ceiling = None;
        }
        if (is_with_server && !seen.paces[0].is_airborne) || !seen.is_modelled {
            *self = Self::default();
        }
    }

    fn is_at_rest(&self) -> bool {
        self.above.is_zero() && self.edge_jump.is_none()
    }
}
