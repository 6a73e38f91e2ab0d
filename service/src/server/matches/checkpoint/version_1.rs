//! Reads the checkpoints of release 0.1.0, which dated findings in UTC and kept them by rule.

use std::collections::BTreeMap;

use serde::Deserialize;
use surefoot_judge::{Pattern, Rule};
use surefoot_runner::{Checkpoint, Circumstances, MatchClock, OpenIncident, PlayerState};
use surefoot_sim::Mode;

/// Since 1970.
type Microseconds = i64;

#[derive(Deserialize)]
struct Stored {
    clock: Clock,
    slots: BTreeMap<u32, Slot>,
    judge: surefoot_judge::Checkpoint,
}

#[derive(Deserialize)]
struct Clock {
    started_at: Microseconds,
    #[serde(flatten)]
    reached: MatchClock,
}

#[derive(Deserialize)]
struct Slot {
    player: String,
    profile: String,
    elapsed: f64,
    last_desync: f64,
    incidents: BTreeMap<Rule, (u32, Microseconds)>,
    #[serde(default)]
    circumstances: BTreeMap<Rule, Circumstances>,
    #[serde(default)]
    notes: BTreeMap<Pattern, (u32, Microseconds)>,
    dispute: Option<(Mode, f64)>,
}

pub(super) fn read(json: &[u8]) -> serde_json::Result<Checkpoint> {
    let Stored { clock, slots, judge } = serde_json::from_slice(json)?;
    let slots = slots.into_iter().map(|(slot, it)| (slot, it.into_state(clock.started_at)));
    let mut checkpoint = Checkpoint::new(judge, slots.collect());
    checkpoint.clock = clock.reached;
    Ok(checkpoint)
}

impl Slot {
    fn into_state(mut self, started_at: Microseconds) -> PlayerState {
        // A match time is rounded down when it is stored, so the middle of the microsecond is taken.
        let match_time = |at: Microseconds| (at.saturating_sub(started_at) as f64 + 0.5) / 1e6;
        let incident = |(rule, (number, at))| OpenIncident {
            number,
            began: match_time(at),
            circumstances: self.circumstances.remove(&rule).unwrap_or_default(),
        };
        let note = |(pattern, (number, at))| (pattern, (number, match_time(at)));

        let mut state = PlayerState::new(&self.player, &self.profile, self.elapsed);
        state.incidents = self.incidents.into_iter().map(incident).collect();
        state.notes = self.notes.into_iter().map(note).collect();
        (state.last_mismatch, state.dispute) = (self.last_desync, self.dispute);
        state
    }
}
