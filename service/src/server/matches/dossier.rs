//! What the service knows of a player's open findings, beyond what the judge says of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_judge::{Incident, Judgement, Note, Pattern, Rule, Verdict};
use surefoot_sim::Mode;

use crate::server::store::Circumstances;
use crate::server::time::Time;

/// How long after the server has disagreed with the reference a violation may stem from the same
/// cause, in seconds. An allowance takes about this long to run out.
const DISPUTE_MEMORY: f64 = 2.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Dossier {
    /// The number and start of their latest incident under each rule, which may yet grow.
    incidents: BTreeMap<Rule, (u32, Time)>,
    /// The circumstances of those incidents.
    #[serde(default)]
    circumstances: BTreeMap<Rule, Circumstances>,
    /// The number and start of their latest note on each pattern.
    #[serde(default)]
    notes: BTreeMap<Pattern, (u32, Time)>,
    /// The server's latest disagreement with the reference: its mode, and when it was in seconds
    /// since the match's start.
    #[serde(default)]
    dispute: Option<(Mode, f64)>,
}

impl Dossier {
    /// Sees every move of the player's, `elapsed` seconds into the match.
    pub(super) fn observe(&mut self, judgement: &Judgement, elapsed: f64) {
        if let Some(agreement) = judgement.agreement.filter(|agreement| !agreement.agrees) {
            self.dispute = Some((agreement.mode, elapsed));
        }
    }

    pub(super) fn is_new(&self, incident: &Incident) -> bool {
        self.incidents.get(&incident.rule).is_none_or(|&(number, _)| number != incident.number)
    }

    /// Takes in an incident that began or grew, and returns its start and circumstances. `breach`
    /// is the player's latest move and its seconds into the match, if it has just broken a rule.
    pub(super) fn file(
        &mut self,
        incident: &Incident,
        profile: &str,
        now: Time,
        breach: Option<(&Judgement, f64)>,
    ) -> (Time, Circumstances) {
        if self.is_new(incident) {
            self.incidents.remove(&incident.rule);
            self.circumstances.remove(&incident.rule);
        }
        let (_, began_at) = *self.incidents.entry(incident.rule).or_insert((incident.number, now));
        let known = self.circumstances.entry(incident.rule).or_default();
        known.profile.get_or_insert_with(|| profile.to_owned());

        let is_part = |judgement: &Judgement| match judgement.verdict {
            Verdict::Violation(rule) => rule == incident.rule,
            _ => incident.shadow,
        };
        if let Some((judgement, elapsed)) = breach.filter(|(judgement, _)| is_part(judgement)) {
            let distance = incident.location.zip(judgement.location).map(|(a, b)| a.distance(b));
            known.spread = known.spread.max(distance.filter(|it| it.is_finite()).unwrap_or(0.0));
            if let Some((mode, when)) = self.dispute
                && elapsed - when <= DISPUTE_MEMORY
                && !known.disputed_modes.contains(&mode)
            {
                known.disputed_modes.push(mode);
            }
        }
        (began_at, known.clone())
    }

    /// When a note was first made, which is `now` if it is new.
    pub(super) fn date(&mut self, note: &Note, now: Time) -> Time {
        let latest = self.notes.entry(note.pattern).or_insert((note.number, now));
        if latest.0 != note.number {
            *latest = (note.number, now);
        }
        latest.1
    }
}
