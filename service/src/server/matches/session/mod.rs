//! A match that this replica owns and holds in memory.

mod durability;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::batch::{Answer, Batch, Judged, Progress};
use super::clipper::Clipper;
use super::load::Load;
use super::profiles;
use super::replay::{InHand, Replay};
use super::writer::Writer;
use crate::server::Shared;
use crate::server::error::Refusal;
use crate::server::recorder::MatchRecorder;
use crate::server::store::Lease;

/// How long a judged batch waits to become durable, and so how much a sender must keep.
const COMMIT_INTERVAL: Duration = Duration::from_secs(10);

/// A sender that is catching up commits sooner, whenever this many rows wait.
const COMMIT_ROWS: usize = 2_000;

/// With this many rows waiting, no more is judged until they are written. It is a few megabytes,
/// and hours of an ordinary match.
const BACKLOG_ROWS: usize = 20_000;

/// A match that sends nothing for this long is put away. It resumes from its checkpoint.
pub(super) const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a batch keeps a worker before the other matches have their turn.
pub(super) const TURN: Duration = Duration::from_millis(2);

pub(super) struct Session {
    shared: Arc<Shared>,
    lease: Lease,
    sender: Option<String>,
    load: Load,
    /// Only this session locks it, to lend it to a worker.
    replay: Arc<Mutex<Replay>>,
    writer: Writer,
    clipper: Clipper,
    recorder: Option<MatchRecorder>,
    /// The last batch that was judged.
    sequence: u64,
    /// Whether that batch was the match's last.
    ended: bool,
    /// The last batch's verdicts, until they can be given out as durable.
    withheld: Option<Judged>,
    /// Whether the replay has failed part of the way through something, and cannot be trusted.
    broken: bool,
    /// For the next answer.
    warnings: Vec<String>,
    /// When to commit, if a batch has been judged since the last commit was taken.
    commit_due: Option<Instant>,
    last_heard: Instant,
}

impl Session {
    pub(super) fn new(
        shared: Arc<Shared>,
        lease: Lease,
        durable_sequence: u64,
        replay: Replay,
        warnings: Vec<String>,
    ) -> Self {
        Self {
            load: Load::new(&shared.metrics),
            sender: replay.setup.sender.clone(),
            writer: Writer::new(shared.store.clone(), lease, durable_sequence),
            clipper: Clipper::new(Arc::clone(&shared), lease),
            shared,
            lease,
            replay: Arc::new(Mutex::new(replay)),
            recorder: None,
            sequence: durable_sequence,
            ended: false,
            withheld: None,
            broken: false,
            warnings,
            commit_due: None,
            last_heard: Instant::now(),
        }
    }

    /// Records the match from here on, if matches are recorded.
    pub(super) fn recorded(mut self, match_id: &str, level_hash: Option<String>) -> Self {
        let recorder = self.shared.recorder.as_ref();
        self.recorder = recorder.map(|it| it.open(match_id, self.lease.started_at, level_hash));
        self
    }

    pub(super) async fn answer(&mut self, batch: Batch) -> Result<Answer, Refusal> {
        batch.caller.check_sender(self.sender.as_deref())?;
        self.last_heard = Instant::now();
        if self.ended && batch.sequence == self.sequence {
            return self.answer_last().await;
        }
        if let Some(outcome) = self.progress().preempt(batch.sequence) {
            return outcome;
        }
        self.admit(&batch).await?;
        self.record(&batch).await;
        let judged = self.judge(batch).await?;
        if self.ended {
            self.withheld = Some(judged);
            return self.answer_last().await;
        }
        Ok(Answer { progress: self.progress(), judged: Some(judged) })
    }

    pub(super) fn is_broken(&self) -> bool {
        self.broken
    }

    fn progress(&self) -> Progress {
        let durable = self.writer.durable_sequence();
        Progress { judged: self.sequence, durable, closed: self.ended }
    }

    /// Does all that could refuse a batch, so that judging it cannot.
    async fn admit(&mut self, batch: &Batch) -> Result<(), Refusal> {
        if batch.last && self.shared.store.is_away() {
            return Err(Refusal::EndNotDurable);
        }
        if self.backlog().await >= BACKLOG_ROWS {
            self.flush_for_sender(Refusal::Backlogged).await?;
        }
        self.clipper.make_room().await?;
        let mut replay = self.replay.lock().await;
        batch.check(&replay.runner)?;

        let (store, runner) = (&self.shared.store, &mut replay.runner);
        let unpinned =
            profiles::look_up(runner.config(), store, batch.profiles().collect()).await?;
        if !unpinned.is_empty() {
            let pinned = store.pin_profiles(self.lease, &unpinned).await??;
            profiles::adopt(runner.profiles_mut(), pinned)?;
        }
        Ok(())
    }

    /// It comes before judging, so that a batch on which the judge fails can be replayed.
    async fn record(&mut self, batch: &Batch) {
        let Some(recorder) = &mut self.recorder else { return };
        let replay = self.replay.lock().await;
        let config = replay.runner.config();
        let names = batch.profiles().chain([&*config.default_profile]);
        let encoded = Arc::clone(&batch.encoded);
        recorder.record(batch.sequence, encoded, names, |name| profiles::text(config, name));
    }

    async fn judge(&mut self, batch: Batch) -> Result<Judged, Refusal> {
        let began = Instant::now();
        (self.sequence, self.ended) = (batch.sequence, batch.last);
        let mut judged = self.in_turns(batch).await?;
        judged.warnings.append(&mut self.warnings);
        self.writer.queue(&judged);
        self.start_clips().await;

        let is_urgent = self.ended || self.backlog().await >= COMMIT_ROWS;
        let routine = self.commit_due.unwrap_or(began + COMMIT_INTERVAL);
        self.commit_due = Some(if is_urgent { began } else { routine });
        self.load.count(&judged, began.elapsed());
        self.load.undurable_batches.set(self.undurable());
        Ok(judged)
    }

    async fn in_turns(&mut self, batch: Batch) -> Result<Judged, Refusal> {
        let mut in_hand = InHand::new(batch);
        loop {
            let turn = self.on_worker(move |replay| {
                let over_at = Instant::now() + TURN;
                replay.apply(in_hand, || Instant::now() >= over_at)
            });
            match turn.await? {
                ControlFlow::Continue(rest) => in_hand = rest,
                ControlFlow::Break(judged) => return Ok(judged),
            }
        }
    }

    async fn answer_last(&mut self) -> Result<Answer, Refusal> {
        self.flush_for_sender(Refusal::EndNotDurable).await?;
        Ok(Answer { progress: self.progress(), judged: self.withheld.take() })
    }

    async fn start_clips(&self) {
        let mut replay = self.replay.lock().await;
        for range in std::mem::take(&mut replay.ranges) {
            self.clipper.start(replay.runner.config().clone(), range);
        }
    }

    async fn backlog(&self) -> usize {
        self.replay.lock().await.uncommitted_rows() + self.writer.queued_rows()
    }

    async fn on_worker<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Replay) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let mut replay = Arc::clone(&self.replay).lock_owned().await;
        let outcome = self.shared.judges.run(move || work(&mut replay)).await.flatten();
        self.broken |= outcome.is_err();
        outcome
    }
}
