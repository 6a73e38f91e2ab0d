//! What has been found about one player in one match.

use serde::{Deserialize, Serialize};

use crate::Findings;
use crate::episodes::Episodes;
use crate::incidents::Incidents;
use crate::notes::Notes;
use crate::pawn::Assessment;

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
        if self.incidents.concern_movement() || !assessment.breaches.is_empty() {
            return self.episodes.discard();
        }
        if let Some(mismatch) = assessment.mismatch.or(assessment.correction) {
            self.episodes.note_mismatch(&self.name, timestamp, mismatch);
        }
        if assessment.snapped || assessment.correction.is_some() {
            self.episodes.note_snap();
        }
        match assessment.separation {
            Some(distance) => self.episodes.note_separation(timestamp, distance),
            None => self.episodes.end(&mut out.episodes),
        }
    }
}
