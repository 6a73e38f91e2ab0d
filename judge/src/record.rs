//! What has been found about one player in one match.

use serde::{Deserialize, Serialize};

use crate::episodes::{Episodes, Mismatch};
use crate::incidents::Incidents;
use crate::notes::Notes;
use crate::pawn::Assessment;
use crate::{Cause, ClientMove, Findings, MoveKind};

/// What outlasts a player's leaving, so that their findings keep their numbering if they return.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) name: String,
    pub(crate) incidents: Incidents,
    pub(crate) episodes: Episodes,
    #[serde(default)]
    pub(crate) notes: Notes,
}

impl Record {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            incidents: Incidents::default(),
            episodes: Episodes::default(),
            notes: Notes::default(),
        }
    }

    pub(crate) fn report(&mut self, out: &mut Findings) {
        self.incidents.report(&mut out.incidents);
    }

    /// Closes whatever is open.
    pub(crate) fn close(&mut self, out: &mut Findings) {
        self.incidents.age(f32::INFINITY, &mut out.incidents);
        self.episodes.end(&mut out.episodes);
    }

    pub(crate) fn keep_episode(
        &mut self,
        timestamp: f32,
        assessment: &Assessment,
        out: &mut Findings,
    ) {
        if self.incidents.offence().is_some() || !assessment.breaches.is_empty() {
            return self.episodes.discard();
        }
        let mismatch = assessment.mismatch.or(assessment.correction);
        if let Some(mismatch) = mismatch {
            self.episodes.note_mismatch(&self.name, timestamp, mismatch, &mut out.episodes);
        }
        if assessment.snapped || assessment.correction.is_some() {
            self.episodes.note_snap();
        }
        if let Some(distance) = assessment.separation.or(mismatch.map(|it| it.error)) {
            self.episodes.note_separation(timestamp, distance);
        }
        if assessment.separation.is_none() {
            self.episodes.settle(&mut out.episodes);
        }
    }

    /// With no level there is no replay, but the server may still report its corrections.
    pub(crate) fn keep_outcome(
        &mut self,
        received: &ClientMove<'_>,
        is_lossy: bool,
        out: &mut Findings,
    ) {
        let claim =
            received.location.filter(|_| received.kind == MoveKind::New && received.base.is_none());
        let Some((location, outcome)) = claim.zip(received.outcome) else { return };
        let cause = if is_lossy { Cause::PacketLoss } else { Cause::Unknown };
        let error = location.distance(outcome.location);
        let correction =
            outcome.corrected.then_some(Mismatch { cause, location, mode: outcome.mode, error });
        self.keep_episode(received.timestamp, &Assessment::of_correction(correction), out);
    }
}
