//! Gives a match's batches to its runner, and makes rows of what comes back. It has no clock and
//! does no I/O.

use std::ops::ControlFlow;
use std::sync::Arc;

use surefoot_formats::{Action, Event};
use surefoot_judge::{Judgement, ServerEvent};
use surefoot_runner::{EventError, Runner, TimedEpisode, TimedFindings, TimedIncident, TimedNote};

use super::batch::{Batch, Judged};
use super::batch_buffer::{BatchBuffer, BatchRange};
use super::checkpoint;
use super::tally::Tally;
use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::metrics::Metrics;
use crate::server::store::{Commit, EpisodeRow, IncidentRow, MatchSetup, NoteRow};
use crate::server::time::Time;

/// Events between two looks at the time.
const EVENTS_UNWATCHED: usize = 16;

/// A batch, and how far it has been judged.
pub(super) struct InHand {
    batch: Batch,
    applied: usize,
    judgements: Vec<Judgement>,
}

impl InHand {
    pub(super) fn new(batch: Batch) -> Self {
        Self { applied: 0, judgements: Vec::with_capacity(batch.events.len()), batch }
    }
}

pub(super) struct Replay {
    pub(super) setup: MatchSetup,
    pub(super) runner: Runner,
    started_at: Time,
    tally: Tally,
    recent: BatchBuffer,
    /// What is ready to have clips cut from it.
    pub(super) ranges: Vec<BatchRange>,
    metrics: Arc<Metrics>,
}

impl Replay {
    pub(super) fn new(
        setup: MatchSetup,
        runner: Runner,
        started_at: Time,
        metrics: Arc<Metrics>,
    ) -> Self {
        let recent = BatchBuffer::new(runner.checkpoint(), runner.now());
        let (tally, ranges) = Default::default();
        Self { setup, runner, started_at, tally, recent, ranges, metrics }
    }

    /// Judges a batch that has been checked, and whose profiles have been pinned. Once
    /// `is_turn_over`, it gives the rest back. Where that happens changes no result.
    pub(super) fn apply(
        &mut self,
        InHand { batch, applied, mut judgements }: InHand,
        is_turn_over: impl Fn() -> bool,
    ) -> Result<ControlFlow<Judged, InHand>, Refusal> {
        for (index, event) in batch.events.iter().enumerate().skip(applied) {
            if index > applied && index.is_multiple_of(EVENTS_UNWATCHED) && is_turn_over() {
                return Ok(ControlFlow::Continue(InHand { batch, applied: index, judgements }));
            }
            let unchecked =
                |error| Refusal::fault("a batch was applied without being checked", error);
            judgements.extend(self.apply_event(event).map_err(unchecked)?);
        }
        if batch.last {
            self.runner.finish();
        }
        let TimedFindings { incidents, episodes, notes, .. } = self.runner.take_findings();
        episodes.into_iter().for_each(|episode| self.count_episode(episode));
        let judged = Judged {
            judgements,
            incidents: incidents.into_values().map(|it| self.incident_row(it)).collect(),
            notes: notes.into_values().map(|it| self.note_row(it)).collect(),
            warnings: self.runner.take_warnings(),
            approximate_level: self.setup.approximate_level,
            players: self.runner.players(),
        };
        self.keep_batch(batch.encoded);
        Ok(ControlFlow::Break(judged))
    }

    /// How many rows wait for the next commit.
    pub(super) fn uncommitted_rows(&self) -> usize {
        self.tally.rows()
    }

    /// Hands over everything since the last commit. `sequence` is the last batch applied.
    pub(super) fn take_commit(&mut self, sequence: u64, last: bool) -> Result<Commit, Refusal> {
        let checkpoint = (!last).then(|| checkpoint::save(&self.runner)).transpose()?;
        let (minutes, agreements, episodes) = self.tally.take();
        self.ranges.extend(self.recent.so_far());
        Ok(Commit { sequence, minutes, agreements, episodes, checkpoint })
    }

    fn apply_event(&mut self, event: &Event) -> Result<Option<Judgement>, EventError> {
        let applied = self.runner.apply(event)?;
        let time = self.started_at.plus_seconds(applied.time);
        let player = || self.runner.player(event.slot);
        match (&event.action, &applied.judgement) {
            (_, Some(judgement)) => self.tally.count(player()?, time, judgement),
            (Action::Join { player: name, .. }, _) => {
                #[cfg(test)]
                assert_ne!(name, crate::server::tests::PLAYER_WHO_PANICS);
                self.tally.attend(player()?.id, name, time);
            }
            (&Action::Server(ServerEvent::RoundTrip(seconds)), _) => {
                self.tally.count_round_trip(player()?, time, seconds);
            }
            _ => {}
        }
        Ok(applied.judgement)
    }

    fn count_episode(&mut self, TimedEpisode { episode, player, ended, .. }: TimedEpisode) {
        self.metrics.corrections.add(episode.cause.label(), 1);
        let ended_at = self.started_at.plus_seconds(ended);
        self.tally.add_episode(player, EpisodeRow { ended_at, episode });
    }

    /// A new incident is also counted, and gets a clip.
    fn incident_row(&mut self, found: TimedIncident) -> IncidentRow {
        let TimedIncident { incident, began, is_new, circumstances, .. } = found;
        let began_at = self.started_at.plus_seconds(began);
        if is_new {
            let Metrics { incidents, shadow_incidents, .. } = &*self.metrics;
            let begun = if incident.shadow { shadow_incidents } else { incidents };
            begun.add(incident.rule.label(), 1);
            if incident.number < limits::CLIPS {
                self.recent.note_incident(&incident.player, incident.number, began_at);
            }
        }
        IncidentRow { began_at, incident, circumstances }
    }

    fn note_row(&self, TimedNote { note, began, .. }: TimedNote) -> NoteRow {
        NoteRow { began_at: self.started_at.plus_seconds(began), note }
    }

    fn keep_batch(&mut self, encoded: Arc<Vec<u8>>) {
        self.recent.add(encoded);
        let now = self.runner.now();
        if self.recent.is_segment_over(now, self.runner.players()) {
            self.ranges.extend(self.recent.turn(self.runner.checkpoint(), now));
        }
    }
}
