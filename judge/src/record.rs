//! What has been found about one player in one match.

use serde::{Deserialize, Serialize};

use crate::decision::Scores;
use crate::episodes::{Episodes, Mismatch};
use crate::incidents::Incidents;
use crate::notes::Notes;
use crate::pawn::{Assessment, Learnt};
use crate::{Cause, ClientMove, Findings, MoveKind};

/// What outlasts a player's leaving, so that their findings keep their numbering if they return.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) name: String,
    pub(crate) incidents: Incidents,
    pub(crate) episodes: Episodes,
    #[serde(default)]
    pub(crate) notes: Notes,
    #[serde(default)]
    pub(crate) scores: Scores,
    /// From their last pawn that is gone.
    #[serde(default)]
    pub(crate) learnt: Learnt,
}

impl Record {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            incidents: Incidents::default(),
            episodes: Episodes::default(),
            notes: Notes::default(),
            scores: Scores::default(),
            learnt: Learnt::default(),
        }
    }

    pub(crate) fn report(&mut self, out: &mut Findings) {
        self.incidents.report(&mut out.incidents);
    }

    /// Closes whatever is open.
    pub(crate) fn close(&mut self, out: &mut Findings) {
        self.incidents.age(f32::INFINITY, &mut out.incidents);
        self.episodes.end();
        self.episodes.release(f32::INFINITY, &mut out.episodes);
        self.scores.drop_spent();
    }

    /// Lets `seconds` of play pass.
    pub(crate) fn age(&mut self, seconds: f32, out: &mut Findings) {
        if !self.incidents.are_closed() {
            self.incidents.age(seconds, &mut out.incidents);
            if self.incidents.are_closed() {
                self.scores.drop_spent();
            }
        }
        self.scores.age(seconds);
        self.episodes.age(seconds);
        self.episodes.release(seconds, &mut out.episodes);
    }

    pub(crate) fn keep_episode(&mut self, timestamp: f32, assessment: &Assessment) {
        let mismatch = assessment.mismatch;
        if let Some(mismatch) = mismatch {
            self.episodes.note_mismatch(&self.name, timestamp, mismatch);
        }
        if assessment.is_corrected {
            self.episodes.note_snap();
        }
        if let Some(distance) = assessment.separation.or(mismatch.map(|it| it.error)) {
            self.episodes.note_separation(timestamp, distance);
        }
        if assessment.is_adding_up || !assessment.residuals.is_empty() || !self.scores.are_zero() {
            self.episodes.hold();
        }
        if assessment.separation.is_none() {
            self.episodes.settle();
        }
    }

    /// With no level there is no replay, but the server may still report its corrections.
    pub(crate) fn keep_outcome(&mut self, received: &ClientMove<'_>, is_lossy: bool) {
        let claim =
            received.location.filter(|_| received.kind == MoveKind::New && received.base.is_none());
        let Some((location, outcome)) = claim.zip(received.outcome) else { return };
        let cause = if is_lossy { Cause::PacketLoss } else { Cause::Unknown };
        let error = location.distance(outcome.location);
        let correction =
            outcome.corrected.then_some(Mismatch { cause, location, mode: outcome.mode, error });
        let assessment = Assessment {
            mismatch: correction,
            separation: outcome.corrected.then_some(error),
            is_corrected: outcome.corrected,
            ..Assessment::default()
        };
        self.keep_episode(received.timestamp, &assessment);
    }
}
