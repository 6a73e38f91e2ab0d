//! The reach test over the last few seconds as a whole.
//!
//! A correction rewrites a client's recent past, so the way from its last claim says nothing. But
//! the new past is a legal one too, and began somewhere on the old.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

use crate::allowance::{CATCHING_UP, IN_FLIGHT, Origin};

/// Time between two marks, in seconds.
const SPACING: f64 = 0.125;
const MARKS: usize = ((IN_FLIGHT + CATCHING_UP) as f64 / SPACING) as usize;

/// Only the latest marks count for height, or a jump would excuse a long hover.
const CEILING_MARKS: usize = (IN_FLIGHT as f64 / SPACING) as usize;

/// Lengths are in cm.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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

impl Trail {
    /// Lets time pass in which `distance` could have been covered. Negative takes some back.
    pub(crate) fn extend(&mut self, distance: f64) {
        self.odometer += distance;
    }

    /// How far `location` is ahead of the best legal run.
    pub(crate) fn lead_at(&self, location: DVec3) -> f64 {
        self.lead_within(location, f64::INFINITY)
    }

    /// The same for runs that left the trail at most about `seconds` ago.
    pub(crate) fn lead_within(&self, location: DVec3, seconds: f64) -> f64 {
        let marks = ((seconds / SPACING) as usize).saturating_add(2);
        let ahead = |mark: &Mark| {
            (location - mark.location).truncate().length() - (self.odometer - mark.odometer)
        };
        self.marks.iter().rev().take(marks).map(ahead).reduce(f64::min).unwrap_or(0.0).max(0.0)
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
    pub(crate) fn note(&mut self, origin: Origin, seconds: f64, location: DVec3, ceiling: f64) {
        self.since_mark += seconds;
        if let Some(last) = self.marks.back_mut().filter(|_| self.since_mark < SPACING) {
            return last.ceiling = last.ceiling.max(ceiling);
        }
        let (distance, seconds) = (self.lead_at(location), std::mem::take(&mut self.since_mark));
        let earlier = self.lead.unwrap_or(Lead { origin, seconds: 0.0, distance });
        self.lead = (distance > 0.0).then_some(Lead {
            distance,
            seconds: earlier.seconds + seconds,
            ..earlier
        });
        if self.marks.len() == MARKS {
            self.marks.pop_front();
        }
        self.marks.push_back(Mark { location, odometer: self.odometer + distance, ceiling });
    }

    /// Takes `location` to have been reached legally.
    pub(crate) fn vouch_for(&mut self, location: DVec3) {
        if self.lead_at(location) > 0.0 {
            let ceiling = self.ceiling().max(location.z);
            self.marks.pop_front();
            self.marks.push_back(Mark { location, odometer: self.odometer, ceiling });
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
