//! The reach test over the last few seconds as a whole.
//!
//! A correction rewrites a client's recent past, so the way from its last claim says nothing. But
//! the new past is a legal one too, and began somewhere on the old.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec2, DVec3, RuleSettings};

use super::{MoveSegment, MovementLimits};
use crate::cusum::Origin;
use crate::tolerance::{IN_FLIGHT, ROUNDING};

/// Time between two marks, in seconds.
const SPACING: f64 = 0.125;
const MARKS: usize = (2.0 * IN_FLIGHT as f64 / SPACING) as usize;

/// Those of the last half second.
const RECENT_MARKS: usize = (0.5 / SPACING) as usize;

/// Only the latest marks count for height, or a jump would excuse a long hover.
const CEILING_MARKS: usize = (IN_FLIGHT as f64 / SPACING) as usize;

/// Lengths are in cm.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trail {
    /// From the oldest.
    marks: VecDeque<Mark>,
    /// The most ground that legal input could have covered.
    odometer: f64,
    /// In seconds.
    since_mark: f64,
    lead: Option<Lead>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Mark {
    location: DVec3,
    /// The reading at which a legal run would have been here.
    odometer: f64,
    /// The highest that the character could have got without a new foothold, until the next mark.
    ceiling: f64,
}

/// A time throughout which the claims were ahead of every legal run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lead {
    pub(crate) origin: Origin,
    pub(crate) seconds: f64,
    pub(crate) distance: f64,
}

impl Default for Trail {
    fn default() -> Self {
        Self { marks: VecDeque::with_capacity(MARKS), odometer: 0.0, since_mark: 0.0, lead: None }
    }
}

impl Trail {
    /// Lets the time of a segment pass, and the best legal run go on for that long.
    pub(crate) fn extend(
        &mut self,
        segment: &MoveSegment,
        limits: &MovementLimits,
        rules: &RuleSettings,
    ) {
        if self.marks.is_empty() {
            self.mark(segment.from.location, self.odometer, segment.ceiling);
        }
        let run = segment.allowed_run.max(limits.run_speed * segment.seconds);
        self.odometer += run * (1.0 + f64::from(rules.creep.margin)) + segment.rounding(rules);
    }

    /// The most ground that legal input could have covered since the pawn was taken up.
    pub(crate) fn odometer(&self) -> f64 {
        self.odometer
    }

    /// How far `location` is ahead of the best legal run.
    pub(crate) fn lead_at(&self, location: DVec3) -> f64 {
        self.lead_over(MARKS, location)
    }

    /// The same for a run that began only just now, and so has had no bends to cut.
    pub(crate) fn recent_lead_at(&self, location: DVec3) -> f64 {
        self.lead_over(RECENT_MARKS, location)
    }

    fn lead_over(&self, marks: usize, location: DVec3) -> f64 {
        let mut leads = self.marks.iter().rev().take(marks).map(|mark| {
            (location - mark.location).truncate().length() - (self.odometer - mark.odometer)
        });
        // Nearly always the latest mark settles it.
        let least =
            leads.try_fold(f64::INFINITY, |least, lead| (lead > 0.0).then(|| least.min(lead)));
        least.filter(|least| least.is_finite()).unwrap_or(0.0)
    }

    /// Whether it comes within `distance` of `place`, as seen from above.
    pub(crate) fn passes_within(&self, place: DVec2, distance: f64) -> bool {
        self.marks.iter().any(|mark| mark.location.truncate().distance(place) <= distance)
    }

    /// Whether it goes back for long enough to hold the start of a jump.
    pub(crate) fn knows_ceiling(&self) -> bool {
        self.marks.len() >= CEILING_MARKS
    }

    pub(crate) fn ceiling(&self) -> f64 {
        self.marks
            .iter()
            .rev()
            .take(CEILING_MARKS)
            .map(|mark| mark.ceiling)
            .fold(f64::NEG_INFINITY, f64::max)
    }

    pub(crate) fn lead(&self) -> Option<Lead> {
        self.lead
    }

    /// Notes the end of a segment, from which the character could get as high as `ceiling`.
    pub(crate) fn note(&mut self, segment: &MoveSegment, ceiling: f64) {
        let (origin, seconds, location) = (&segment.origin, segment.seconds, segment.to.location);
        self.since_mark += seconds;
        if let Some(last) = self.marks.back_mut().filter(|_| self.since_mark < SPACING) {
            return last.ceiling = last.ceiling.max(ceiling);
        }
        let (distance, seconds) = (self.lead_at(location), std::mem::take(&mut self.since_mark));
        let earlier = self.lead.unwrap_or(Lead { origin: *origin, seconds: 0.0, distance });
        self.lead = (distance > 0.0).then_some(Lead {
            distance,
            seconds: earlier.seconds + seconds,
            ..earlier
        });
        self.mark(location, self.odometer + distance, ceiling);
    }

    fn mark(&mut self, location: DVec3, odometer: f64, ceiling: f64) {
        if self.marks.len() == MARKS {
            self.marks.pop_front();
        }
        self.marks.push_back(Mark { location, odometer, ceiling });
    }

    /// Takes `anchor` to have been reached legally from the last claims, whose lead it has too.
    pub(crate) fn follow_anchor(&mut self, anchor: DVec3) {
        let lead = self.lead.map_or(0.0, |it| it.distance);
        if self.lead_at(anchor) > lead + ROUNDING {
            self.mark(anchor, self.odometer + lead, self.ceiling().max(anchor.z));
        }
    }

    /// Takes `location` to have been reached legally.
    pub(crate) fn vouch_for(&mut self, location: DVec3) {
        if self.lead_at(location) > 0.0 {
            self.mark(location, self.odometer, self.ceiling().max(location.z));
            self.lead = None;
        }
    }
}
