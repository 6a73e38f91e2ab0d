//! Feeds a match's events to its judge. It has no clock and does no I/O.

mod findings;

use std::collections::BTreeMap;
use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;

use surefoot_formats::{Action, Event};
use surefoot_judge::{ClientMove, Judge, Judgement, Reason, ServerEvent, Verdict};

use super::batch::{Batch, Judged};
use super::checkpoint::{Saved, restore};
use super::clock::MatchClock;
use super::dossier::Dossier;
use super::footage::{Footage, Stretch, mark};
use super::roster::{Occupant, Roster, Seat};
use super::stage::Stage;
use super::tally::Tally;
use crate::server::error::Refusal;
use crate::server::metrics::Metrics;
use crate::server::store::{Checkpoint, Commit, IncidentRow, NoteRow};
use crate::server::time::Time;

const UNCHECKED: Refusal = Refusal::Fault("a batch was applied without being checked");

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
    pub(super) stage: Stage,
    judge: Judge,
    clock: MatchClock,
    roster: Roster,
    tally: Tally,
    footage: Footage,
    /// What is ready to have clips cut from it.
    pub(super) stretches: Vec<Stretch>,
    /// The incidents of the batch in hand, by player and number.
    incidents: BTreeMap<(String, u32), IncidentRow>,
    /// Likewise its notes.
    notes: BTreeMap<(String, u32), NoteRow>,
    metrics: Arc<Metrics>,
}

impl Replay {
    /// Starts from `checkpoint`, or from the beginning if there is none.
    pub(super) fn new(
        stage: Stage,
        started_at: Time,
        checkpoint: Option<&Checkpoint>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, Refusal> {
        let (mut tally, stretches, incidents, notes) = Default::default();
        let (judge, clock, roster) = match checkpoint {
            Some(checkpoint) => restore(&stage.setting, Saved::decode(checkpoint)?, &mut tally)?,
            None => (stage.setting.new_judge(), MatchClock::new(started_at), Roster::default()),
        };
        let footage = Footage::new(mark(&judge, &roster), clock.latest());
        Ok(Self {
            stage,
            judge,
            clock,
            roster,
            tally,
            footage,
            stretches,
            incidents,
            notes,
            metrics,
        })
    }

    /// Checks what depends on the match's state. Changes nothing.
    pub(super) fn check(&self, batch: &Batch) -> Result<(), Refusal> {
        self.roster.check(&batch.events, |player| self.judge.player_id(player).is_some())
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
            match &event.action {
                Action::Move(bare, custom) => {
                    let judge = |whole: &ClientMove<'_>| self.judge_move(event.slot, whole);
                    judgements.push(Action::with_custom(bare, custom, judge)?);
                }
                Action::Join { player, profile } => self.join(event, player, profile.as_deref())?,
                Action::Leave => {
                    self.judge.leave(self.roster.seats.get(&event.slot).ok_or(UNCHECKED)?.id);
                    self.collect_findings(None);
                    self.roster.seats.remove(&event.slot);
                }
                Action::Server(effect) => {
                    let seat = self.roster.seats.get(&event.slot).ok_or(UNCHECKED)?;
                    let elapsed = self.clock.observe(event.server_time, seat.occupant.elapsed);
                    if let ServerEvent::RoundTrip(seconds) = *effect {
                        let time = self.clock.time_at(elapsed);
                        self.tally.count_round_trip(seat.sheet, time, seconds);
                    }
                    self.judge.server_event(seat.id, effect);
                }
                Action::World(change) => self.judge.world_event(change),
                _ => return Err(UNCHECKED),
            }
        }
        if batch.last {
            self.judge.finish();
        }
        self.collect_findings(None);
        self.keep_footage(batch.encoded);
        let incidents = mem::take(&mut self.incidents).into_values().collect();
        let notes = mem::take(&mut self.notes).into_values().collect();
        let (warnings, players) = (self.judge.take_warnings(), self.roster.seats.len());
        let approximate_level = self.stage.setup.approximate_level;
        let judged = Judged { judgements, incidents, notes, warnings, approximate_level, players };
        Ok(ControlFlow::Break(judged))
    }

    /// How many rows wait for the next commit.
    pub(super) fn uncommitted_rows(&self) -> usize {
        self.tally.rows()
    }

    /// Hands over everything since the last commit. `sequence` is the last batch applied.
    pub(super) fn take_commit(&mut self, sequence: u64, last: bool) -> Result<Commit, Refusal> {
        let checkpoint = (!last).then(|| self.save().encode()).transpose()?;
        let (minutes, agreements, episodes) = self.tally.take();
        self.stretches.extend(self.footage.so_far());
        Ok(Commit { sequence, minutes, agreements, episodes, checkpoint })
    }

    fn keep_footage(&mut self, encoded_batch: Arc<Vec<u8>>) {
        self.footage.add(encoded_batch);
        let now = self.clock.latest();
        if self.footage.is_segment_over(now, self.roster.seats.len()) {
            self.stretches.extend(self.footage.turn(mark(&self.judge, &self.roster), now));
        }
    }

    fn save(&self) -> Saved {
        let slots = self.roster.seats.iter().map(|(&slot, seat)| (slot, seat.occupant.clone()));
        Saved {
            clock: self.clock.clone(),
            slots: slots.collect(),
            players_seen: self.roster.players_seen,
            judge: self.judge.checkpoint(),
        }
    }

    fn join(&mut self, event: &Event, player: &str, profile: Option<&str>) -> Result<(), Refusal> {
        #[cfg(test)]
        assert_ne!(player, crate::server::tests::PLAYER_WHO_PANICS);
        let profile = profile.unwrap_or(&self.stage.setup.default_profile);
        self.roster.players_seen += usize::from(self.judge.player_id(player).is_none());
        let id = self.judge.join(player, self.stage.setting.profile(profile).ok_or(UNCHECKED)?);

        let elapsed = self.clock.observe(event.server_time, self.clock.latest());
        let sheet = self.tally.sheet_of(player);
        self.tally.attend(sheet, self.clock.time_at(elapsed));
        let seat = self.roster.seats.entry(event.slot).or_insert_with(|| Seat {
            id,
            sheet,
            occupant: Occupant {
                player: player.to_owned(),
                profile: String::new(),
                elapsed,
                last_desync: elapsed,
                dossier: Dossier::default(),
            },
        });
        profile.clone_into(&mut seat.occupant.profile);
        Ok(())
    }

    fn judge_move(&mut self, slot: u32, client_move: &ClientMove) -> Result<Judgement, Refusal> {
        let seat = self.roster.seats.get_mut(&slot).ok_or(UNCHECKED)?;
        let (judgement, occupant) =
            (self.judge.judge_move(seat.id, client_move), &mut seat.occupant);
        let estimate = occupant.elapsed + f64::from(judgement.played);
        let elapsed = self.clock.observe(client_move.server_time, estimate);
        occupant.elapsed = elapsed;
        occupant.dossier.observe(&judgement, elapsed);
        self.tally.count(seat, self.clock.time_at(elapsed), &judgement);

        // Findings carry only client timestamps, so they are dated while their moment is known.
        let is_mismatch = matches!(judgement.verdict, Verdict::Desync(_))
            || client_move.outcome.is_some_and(|outcome| outcome.corrected);
        match judgement.verdict {
            Verdict::Violation(_) | Verdict::Unverified(Reason::RuleNotOn) => {
                self.collect_findings(Some((slot, &judgement)));
            }
            _ if is_mismatch => {
                self.collect_findings(None);
                self.roster.seats.get_mut(&slot).ok_or(UNCHECKED)?.occupant.last_desync = elapsed;
            }
            _ => {}
        }
        Ok(judgement)
    }
}
