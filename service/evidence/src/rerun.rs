//! Judges a clip again, and holds that against what was recorded.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_judge::Incident;
use surefoot_sim::Level;

use crate::Result;
use crate::clip::Clip;
use crate::regions::{self, Regions};
use crate::solo::Solo;

/// What this version makes of a clip.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Rerun {
    /// The incident after the last move. `None` if this version finds none.
    pub incident: Option<Incident>,
    /// How many moves were judged.
    pub moves: u32,
    /// How many of them got the verdict that was recorded.
    pub same_verdicts: u32,
    /// The client's timestamps on the first move and the last, in seconds.
    pub timestamps: [f32; 2],
    /// The play that they stand for, in seconds.
    pub seconds: f64,
    /// What the clock had gained before the first move, and in how long, both in seconds.
    pub clock_before: (f64, f64),
    /// How far the player had crept before it in cm, and in how many seconds.
    pub creep_before: (f64, f64),
}

impl Clip {
    /// Judges every move again, from the state at the clip's start.
    pub fn rerun(&self, level: Option<Arc<Level>>) -> Result<Rerun> {
        self.rerun_along(level).map(|(rerun, _)| rerun)
    }

    /// Also gives where the judge had the pawn.
    pub(crate) fn rerun_along(&self, level: Option<Arc<Level>>) -> Result<(Rerun, Regions)> {
        let (mut solo, mut path) = (Solo::new(self, level)?, Regions::default());
        let totals = solo.id().map(|id| solo.judge().totals(id)).unwrap_or_default();
        let (mut moves, mut same_verdicts, mut seconds) = (0, 0, 0.0);
        // Another version may number incidents differently, or find this one sooner or later.
        let mut found = BTreeMap::new();
        for (place, step) in self.steps.iter().enumerate() {
            let before = solo.sight().as_ref().map(regions::around);
            if let Some(judgement) = solo.take(step)? {
                moves += 1;
                same_verdicts += u32::from(step.had(judgement.verdict));
                seconds += f64::from(judgement.played);
            }
            let distance = place.abs_diff(self.breach as usize);
            for incident in solo.take_incidents() {
                let nearest =
                    found.get(&incident.number).map_or(distance, |&(it, _)| distance.min(it));
                found.insert(incident.number, (nearest, incident));
            }
            let after = solo.sight().as_ref().map(regions::around);
            if let Some(stride) = before.into_iter().chain(after).reduce(regions::merged) {
                path.add(stride);
            }
        }
        let rule = self.recorded_incident()?.rule;
        let candidates =
            found.into_values().filter(|(distance, it)| it.rule == rule || *distance == 0);
        let incident = candidates.min_by_key(|(distance, it)| (*distance, it.rule != rule));
        let timestamps = self.steps.iter().filter_map(|step| Some(step.sent_move()?.timestamp));
        let mut timestamps = timestamps.filter(|timestamp| timestamp.is_finite());
        let first = timestamps.next().unwrap_or_default();
        let rerun = Rerun {
            incident: incident.map(|(_, incident)| incident),
            moves,
            same_verdicts,
            timestamps: [first, timestamps.next_back().unwrap_or(first)],
            seconds,
            clock_before: totals.clock,
            creep_before: totals.creep,
        };
        Ok((rerun, path))
    }
}
