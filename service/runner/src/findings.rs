//! The judge's findings, each with its time in the match.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_judge::{Episode, Incident, Note, PlayerId};
use surefoot_sim::Mode;

/// Everything found since the last call to [`Runner::take_findings`](crate::Runner::take_findings).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct TimedFindings {
    /// The latest state of each incident that began or grew, by player and number.
    pub incidents: BTreeMap<(String, u32), TimedIncident>,
    /// The episodes that ended, in that order. Each is given once.
    pub episodes: Vec<TimedEpisode>,
    /// The latest state of each note that began or grew, by player and number.
    pub notes: BTreeMap<(String, u32), TimedNote>,
}

/// An incident, and what the match knows of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TimedIncident {
    /// As the judge has it.
    pub incident: Incident,
    /// The match time of the move that opened it.
    pub began: f64,
    /// Whether this is the first time that it is taken.
    pub is_new: bool,
    /// What a self-check needs.
    pub circumstances: Circumstances,
}

/// What decides whether a fault of a level or a profile explains an incident.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Circumstances {
    /// The player's profile when it began.
    pub profile: Option<String>,
    /// From its location to its furthest violation, in cm.
    pub spread: f64,
    /// The modes in which the server disagreed with the reference just before a violation.
    pub disputed_modes: Vec<Mode>,
}

/// A correction episode that has ended.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TimedEpisode {
    /// As the judge has it.
    pub episode: Episode,
    /// Whose it is. They may have left.
    pub player: PlayerId,
    /// The match time of its last mismatch.
    pub ended: f64,
}

/// A note.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TimedNote {
    /// As the judge has it.
    pub note: Note,
    /// The match time of the move that first earned it.
    pub began: f64,
}

impl TimedFindings {
    pub(crate) fn add_incident(&mut self, mut latest: TimedIncident) {
        let key = (latest.incident.player.clone(), latest.incident.number);
        latest.is_new |= self.incidents.get(&key).is_some_and(|earlier| earlier.is_new);
        self.incidents.insert(key, latest);
    }

    pub(crate) fn add_note(&mut self, latest: TimedNote) {
        self.notes.insert((latest.note.player.clone(), latest.note.number), latest);
    }
}
