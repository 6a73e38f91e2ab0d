//! The reach test over the last few seconds as a whole.
//!
//! A correction rewrites a client's recent past, so the way from its last claim says nothing. But
//! the new past is a legal one too, and began somewhere on the old.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec2, DVec3};

use crate::allowance::{CATCHING_UP, IN_FLIGHT};
use crate::overdraft::Origin;

/// Time between two marks, in seconds.
const SPACING: f64 = 0.125;
const MARKS: usize = ((IN_FLIGHT + CATCHING_UP) as f64 / SPACING) as usize;

/// Only the latest marks count for height, or a jump would excuse a long hover.
const CEILING_MARKS: usize = (IN_FLIGHT as f64 / SPACING) as usize;

/// How long a character takes to follow a turn of its input, in seconds.
const TURNS_IN: f64 = 0.25;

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
    /// Where the input has lately pointed. Its length is 1 if that was all one way.
    #[serde(default)]
    heading: DVec2,
    #[serde(default)]
    steered: Steered,
}

/// A sum of what the input has ruled out. Whatever a character slides along, its step stays in the
/// circle that has the free step for a diameter, and a sum of circles is a circle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Steered {
    /// How far that circle's centre has moved.
    centre: DVec2,
    /// By how much its radius is less than the odometer's reading.
    narrowed: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Mark {
    location: DVec3,
    /// The reading at which a legal run would have been here.
    odometer: f64,
    /// The highest that the character could have got without a new foothold, until the next mark.
    ceiling: f64,
    #[serde(default)]
    steered: Steered,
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
        let (odometer, since_mark, lead, heading, steered) = Default::default();
        Self { marks: VecDeque::with_capacity(MARKS), odometer, since_mark, lead, heading, steered }
    }
}

impl Trail {
    /// Marks where a first stride of `seconds` set out, if its end is too far on to stand for that.
    /// A server that has heard nothing since may take the client back there.
    pub(crate) fn begin(&mut self, location: DVec3, seconds: f64) {
        if self.marks.is_empty() && seconds >= SPACING {
            self.mark(location, self.odometer, location.z);
        }
    }

    /// Lets `seconds` pass in which `distance` could have been covered. `input` is a unit vector,
    /// or zero if the character could have gone any way.
    pub(crate) fn extend(&mut self, seconds: f64, distance: f64, input: DVec2) {
        self.heading = self.heading.lerp(input, (seconds / TURNS_IN).min(1.0));
        self.odometer += distance;
        self.steered.centre += self.heading * distance / 2.0;
        self.steered.narrowed += self.heading.length() * distance / 2.0;
    }

    /// How far `location` is ahead of the best legal run.
    pub(crate) fn lead_at(&self, location: DVec3) -> f64 {
        self.lead_within(location, f64::INFINITY)
    }

    /// The same for runs that left the trail at most about `seconds` ago.
    pub(crate) fn lead_within(&self, location: DVec3, seconds: f64) -> f64 {
        self.least_within(seconds, |mark| {
            (location - mark.location).truncate().length() - (self.odometer - mark.odometer)
        })
    }

    /// The same for runs with the client's own input, which is what it replays after a correction.
    pub(crate) fn lead_as_steered(&self, location: DVec3, seconds: f64) -> f64 {
        self.least_within(seconds, |mark| {
            let centre = mark.location.truncate() + self.steered.centre - mark.steered.centre;
            let narrowed = self.steered.narrowed - mark.steered.narrowed;
            location.truncate().distance(centre) - (self.odometer - mark.odometer - narrowed)
        })
    }

    fn least_within(&self, seconds: f64, lead: impl Fn(&Mark) -> f64) -> f64 {
        let marks = ((seconds / SPACING) as usize).saturating_add(2);
        let mut leads = self.marks.iter().rev().take(marks).map(lead);
        // Nearly always the latest mark settles it.
        let least =
            leads.try_fold(f64::INFINITY, |least, lead| (lead > 0.0).then(|| least.min(lead)));
        least.filter(|least| least.is_finite()).unwrap_or(0.0)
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

    /// Notes a claim that came `seconds` after the last.
    pub(crate) fn note(&mut self, origin: &Origin, seconds: f64, location: DVec3, ceiling: f64) {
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
        self.marks.push_back(Mark { location, odometer, ceiling, steered: self.steered });
    }

    /// Takes `location` to have been reached legally.
    pub(crate) fn vouch_for(&mut self, location: DVec3) {
        if self.lead_at(location) > 0.0 {
            self.mark(location, self.odometer, self.ceiling().max(location.z));
            self.lead = None;
        }
    }

    /// Cuts a lead that has been answered for down to `most`.
    pub(crate) fn forgive_beyond(&mut self, most: f64) {
        if let Some(lead) = &mut self.lead {
            self.odometer += (lead.distance - most).max(0.0);
            lead.distance = lead.distance.min(most);
        }
    }
}
