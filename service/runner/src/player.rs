//! What is kept of a player to give their findings a time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_judge::{ClientMove, Episode, Incident, Judgement, Note, Pattern, Reason, Verdict};
use surefoot_sim::Mode;

use crate::{Circumstances, TimedIncident, TimedNote};

/// How long after the server has disagreed with the reference a violation may stem from the same
/// cause, in seconds.
const DISPUTE_MEMORY: f64 = 2.0;

/// Incidents remembered for one player. The judge keeps at most one open for each rule, and one
/// more in shadow.
const MOST_INCIDENTS: usize = 32;

/// A player who is in the match, as a checkpoint keeps them. Times are match times.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlayerState {
    /// Their account id.
    pub name: String,
    /// The name of their profile.
    pub profile: String,
    /// The time of their latest move.
    pub last_move: f64,
    /// The time of their latest desync, or move that the server corrected.
    pub last_mismatch: f64,
    /// The mode and time of the server's latest disagreement with the reference.
    pub dispute: Option<(Mode, f64)>,
    /// Those that may yet grow, with the one that grew last at the end.
    pub incidents: Vec<OpenIncident>,
    /// The number and start of their latest note on each pattern.
    pub notes: BTreeMap<Pattern, (u32, f64)>,
}

/// What is remembered of an incident between the times that it grows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenIncident {
    /// Its number among the player's.
    pub number: u32,
    /// The match time of the move that opened it.
    pub began: f64,
    /// So far.
    pub circumstances: Circumstances,
}

/// The move that has just been judged.
#[derive(Clone, Copy)]
pub(crate) struct JudgedMove<'a> {
    pub(crate) received: &'a ClientMove<'a>,
    pub(crate) judgement: &'a Judgement,
}

impl JudgedMove<'_> {
    pub(crate) fn is_mismatch(self) -> bool {
        matches!(self.judgement.verdict, Verdict::Desync(_))
            || self.received.outcome.is_some_and(|outcome| outcome.corrected)
    }

    fn is_part_of(self, incident: &Incident) -> bool {
        match self.judgement.verdict {
            Verdict::Violation(rule) => rule == incident.rule,
            Verdict::Unverified(Reason::RuleNotOn) => incident.shadow,
            _ => false,
        }
    }
}

impl PlayerState {
    /// One who joined at the match time `now`.
    pub fn new(name: &str, profile: &str, now: f64) -> Self {
        Self {
            name: name.to_owned(),
            profile: profile.to_owned(),
            last_move: now,
            last_mismatch: now,
            dispute: None,
            incidents: Vec::new(),
            notes: BTreeMap::new(),
        }
    }

    pub(crate) fn time_incident(
        &mut self,
        incident: Incident,
        latest: Option<JudgedMove<'_>>,
    ) -> TimedIncident {
        let place = self.incidents.iter().position(|open| open.number == incident.number);
        let mut open = match place {
            Some(place) => self.incidents.remove(place),
            None => OpenIncident {
                number: incident.number,
                began: self.last_move,
                circumstances: Circumstances::default(),
            },
        };
        let known = &mut open.circumstances;
        known.profile.get_or_insert_with(|| self.profile.clone());
        if let Some(violation) = latest.filter(|it| it.is_part_of(&incident)) {
            let ends = incident.location.zip(violation.judgement.location);
            let distance = ends.map(|(from, to)| from.distance(to)).filter(|it| it.is_finite());
            known.spread = known.spread.max(distance.unwrap_or(0.0));
            if let Some((mode, when)) = self.dispute
                && self.last_move - when <= DISPUTE_MEMORY
                && !known.disputed_modes.contains(&mode)
            {
                known.disputed_modes.push(mode);
            }
        }
        let (began, circumstances) = (open.began, known.clone());
        if self.incidents.len() >= MOST_INCIDENTS {
            self.incidents.remove(0);
        }
        self.incidents.push(open);
        TimedIncident { incident, began, is_new: place.is_none(), circumstances }
    }

    /// A mismatch can be the last of its own episode, or end one that had another cause.
    pub(crate) fn end_of(&self, episode: &Episode, latest: Option<JudgedMove<'_>>) -> f64 {
        let is_last = |it: JudgedMove<'_>| it.is_mismatch() && it.received.timestamp == episode.to;
        if latest.is_some_and(is_last) { self.last_move } else { self.last_mismatch }
    }

    pub(crate) fn time_note(&mut self, note: Note) -> TimedNote {
        let fresh = (note.number, self.last_move);
        let latest = self.notes.entry(note.pattern).or_insert(fresh);
        if latest.0 != note.number {
            *latest = fresh;
        }
        TimedNote { began: latest.1, note }
    }
}
