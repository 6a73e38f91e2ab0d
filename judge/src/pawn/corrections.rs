//! Whether a correction can have moved a client between two claims.

use serde::{Deserialize, Serialize};

use surefoot_sim::{DVec2, DVec3};

use super::recent::{Event, Recent};
use crate::link::Delays;
use crate::reach::MoveSegment;
use crate::rules::Leap;
use crate::tolerance::IN_FLIGHT;
use crate::tracks::{Comparison, Fit};

/// A claim that breaks with the replay and with its own course by this much may be a correction's,
/// in cm. From the second on, it says nothing of how the client moves.
const LEAST_BREAK: f64 = 1.0;
const LEAST_LEAP: f64 = 10.0;

/// The same straight up or down, where a jump or a step breaks with the course too.
const LEAST_UPRIGHT_LEAP: f64 = 100.0;

/// The share of a break that must lead towards an anchor for it to be taken for that correction.
const TOWARDS_ANCHOR: f64 = 0.7;

/// For how long a server may go on correcting what it did unseen, in seconds.
const UNSEEN_SHOWS_FOR: f32 = 2.0 * IN_FLIGHT;

/// What a match tells of its server's corrections.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reports {
    #[default]
    Nothing,
    /// Which claims it found wrong.
    Queued,
    /// Which corrections went out.
    Sent,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Corrections {
    pub(super) reports: Reports,
    /// A loss can leave client and server too little apart to correct, until a contact much later.
    has_lost_moves: bool,
    /// How far the game server's pawn may be from its track, over the ground and in height in cm,
    /// and since how many seconds.
    unseen: Option<(DVec2, f32)>,
    /// Seconds since a disagreement began in a move that may have hidden a lost one.
    #[serde(default)]
    suspected: Option<f32>,
}

/// What a claim shows of a correction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Taken {
    None,
    /// A break that may be one, and is small or upright enough for the rules to measure all the same.
    Perhaps,
    /// It is at an anchor.
    Exactly,
    /// It has broken with its course, and is at no anchor.
    Leap(Leap),
}

impl Taken {
    pub(super) fn is_towards_anchor(self) -> bool {
        self == Self::Exactly || self.leap().is_some_and(|it| it.approaches)
    }

    /// Whether the way to the claim is a correction's, as far as can be told.
    pub(super) fn displaces(self, segment: &MoveSegment) -> bool {
        self.is_towards_anchor()
            || (self.leap().is_some() && segment.run() > segment.allowed_run + LEAST_LEAP / 2.0)
    }

    pub(super) fn leap(self) -> Option<Leap> {
        match self {
            Self::Leap(leap) => Some(leap),
            _ => None,
        }
    }
}

impl Corrections {
    pub(super) fn age(&mut self, seconds: f32, delays: &Delays) {
        let lasts = |age: &f32| *age <= IN_FLIGHT + delays.correction;
        self.suspected = self.suspected.map(|age| age + seconds).filter(lasts);
        if let Some((distance, age)) = self.unseen {
            self.unseen =
                (age <= UNSEEN_SHOWS_FOR + delays.queue).then_some((distance, age + seconds));
        }
    }

    pub(super) fn has_unseen(&self) -> bool {
        self.unseen.is_some()
    }

    pub(super) fn note_loss(&mut self) {
        self.has_lost_moves = true;
    }

    pub(super) fn suspect_loss(&mut self) {
        self.suspected = Some(0.0);
    }

    /// The server may have moved the pawn up to `distance` cm in steps that were not reported.
    pub(super) fn note_unseen(&mut self, distance: DVec2) {
        let earlier = self.unseen.map_or(DVec2::ZERO, |(distance, _)| distance);
        self.unseen = Some((distance.max(earlier), 0.0));
    }

    /// Whether the server may have sent one that has yet to show.
    pub(super) fn are_in_flight(&self, recent: &Recent, delays: &Delays, is_trusted: bool) -> bool {
        (self.reports == Reports::Nothing && !is_trusted)
            || recent.has(Event::CorrectionSent, delays.correction)
    }

    /// Whether the server has had a reason to correct an honest client.
    pub(super) fn have_reason(&self, recent: &Recent, delays: &Delays) -> bool {
        use Event::*;
        // An ability's memory is no part of a correction, and so can differ for a long time.
        let reasons = [SureLoss, Ability, Pawn, Base, Effect, RootMotion, Parameters];
        let lately = IN_FLIGHT + delays.correction;
        (self.has_lost_moves && self.reports == Reports::Nothing)
            || self.unseen.is_some()
            || self.suspected.is_some()
            || recent.has_any(&reasons, lately)
            || (delays.loses_packets && recent.has(Loss, lately))
    }

    /// Looks at a claim that may be the first after a correction. `kink` is how far it is from where
    /// its own course led, and `lead` how far ahead of every legal run, in cm as is `from_anchor`.
    pub(super) fn taken(
        &self,
        segment: &MoveSegment,
        comparison: &Comparison,
        [kink, from_anchor]: [DVec3; 2],
        lead: impl FnOnce() -> f64,
    ) -> Taken {
        if comparison.fit == Fit::Corrected {
            return Taken::Exactly;
        }
        let size = comparison.residual.length().min(kink.length());
        if size < LEAST_BREAK {
            return Taken::None;
        }
        let closer_by = comparison.last_anchor_error - comparison.anchor_error;
        let approaches = !comparison.agrees()
            && (closer_by >= TOWARDS_ANCHOR * size
                || comparison.anchor_error <= (1.0 - TOWARDS_ANCHOR) * comparison.error);
        let sideways = comparison.residual.truncate().length().min(kink.truncate().length());
        if !approaches && sideways < LEAST_LEAP && size < LEAST_UPRIGHT_LEAP {
            return Taken::Perhaps;
        }
        let unseen = self.unseen.map_or(DVec2::ZERO, |(distance, _)| distance);
        // Over the moves that are missing, it may have gone the other way than the anchor did.
        let missing = if segment.has_missing_moves { 2.0 * segment.allowed_run } else { 0.0 };
        let apart = DVec2::new(from_anchor.truncate().length(), from_anchor.z.abs());
        let from_anchors = (apart - unseen).max(DVec2::ZERO).length() - missing;
        // Whichever anchor it took, it had only the time since its last claim to go on from there.
        let outran = segment.run() - segment.allowed_run - comparison.last_anchor_range - unseen.x;
        let further = from_anchors - comparison.last_anchor_error;
        Taken::Leap(Leap {
            approaches,
            from_anchors,
            further: if segment.is_gap() { further.max(outran) } else { further },
            lead: lead().min(from_anchors),
        })
    }
}
