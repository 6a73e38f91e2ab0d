//! What is kept of a player to give their findings a time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_judge::{ClientMove, Episode, Incident, Judgement, Note, Pattern, Reason, Verdict};
use surefoot_sim::Mode;

use crate::{Circumstances, TimedIncident, TimedNote};

/// How long after the server has disagreed with the reference a violation may stem from the same
/// cause, in seconds.
const DISPUTE_MEMORY: f64 = 2.0;

/// The most that an episode is dated back by the client's clock, which may be forged, in seconds.
const LONGEST_WAIT: f32 = 120.0;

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
    /// That move's timestamp, in seconds on the client's clock.
    pub mismatch_timestamp: Option<f32>,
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

fn is_part_of(judgement: &Judgement, incident: &Incident) -> bool {
    match judgement.verdict {
        Verdict::Violation(rule) => rule == incident.rule,
        Verdict::Unverified(Reason::RuleNotOn) => incident.shadow,
        _ => false,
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
            mismatch_timestamp: None,
            dispute: None,
            incidents: Vec::new(),
            notes: BTreeMap::new(),
        }
    }

    /// Sees every move of the player's.
    pub(crate) fn observe(&mut self, received: &ClientMove<'_>, judgement: &Judgement, now: f64) {
        self.last_move = now;
        if let Some(agreement) = judgement.agreement.filter(|it| !it.agrees) {
            self.dispute = Some((agreement.mode, now));
        }
        let is_corrected = received.outcome.is_some_and(|outcome| outcome.corrected);
        if is_corrected || matches!(judgement.verdict, Verdict::Desync(_)) {
            self.last_mismatch = now;
            self.mismatch_timestamp = Some(received.timestamp).filter(|it| it.is_finite());
        }
    }

    /// `latest` is the judgement of the move that changed it, if one did.
    pub(crate) fn time_incident(
        &mut self,
        incident: Incident,
        latest: Option<&Judgement>,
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
        if let Some(violation) = latest.filter(|it| is_part_of(it, &incident)) {
            let ends = incident.location.zip(violation.location);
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

    /// The judge may give an episode out after later mismatches. Its end is then counted back from
    /// the latest on the client's clock.
    pub(crate) fn end_of(&self, episode: &Episode) -> f64 {
        let since = self.mismatch_timestamp.map(|latest| latest - episode.to);
        let since = since.filter(|seconds| (0.0..LONGEST_WAIT).contains(seconds));
        (self.last_mismatch - since.map_or(0.0, f64::from)).max(0.0)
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
