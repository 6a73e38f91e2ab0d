//! A match that this replica owns and holds in memory.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use surefoot_judge::Verdict;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout};
use tracing::{info, warn};

use super::batch::{Answer, Batch, Judged, Progress};
use super::clipper::Clipper;
use super::replay::{InHand, Replay};
use super::writer::Writer;
use crate::server::Shared;
use crate::server::error::Refusal;
use crate::server::metrics::{Metrics, Share};
use crate::server::recorder::Tape;
use crate::server::store::{Lease, StoreError};

/// How long a judged batch waits to become durable, and so how much a sender must keep.
const COMMIT_INTERVAL: Duration = Duration::from_secs(10);

/// A sender that is catching up commits sooner, whenever this many rows wait.
const COMMIT_ROWS: usize = 2_000;

/// With this many rows waiting, no more is judged until they are written. It is a few megabytes,
/// and hours of an ordinary match.
const BACKLOG_ROWS: usize = 20_000;

/// A match that sends nothing for this long is put away. It resumes from its checkpoint.
pub(super) const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a batch waits for the database before it is refused.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(15);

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
    tape: Option<Tape>,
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
            sender: replay.stage.setup.sender.clone(),
            writer: Writer::new(shared.store.clone(), lease, durable_sequence),
            clipper: Clipper::new(Arc::clone(&shared), lease),
            shared,
            lease,
            replay: Arc::new(Mutex::new(replay)),
            tape: None,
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
        self.tape = recorder.map(|it| it.open(match_id, self.lease.started_at, level_hash));
        self
    }

    pub(super) async fn answer(&mut self, mut batch: Batch) -> Result<Answer, Refusal> {
        batch.caller.check_sender(self.sender.as_deref())?;
        self.last_heard = Instant::now();
        if self.ended && batch.sequence == self.sequence {
            return self.answer_last().await;
        }
        if let Some(outcome) = self.progress().preempt(batch.sequence) {
            return outcome;
        }
        self.admit(&batch).await?;
        self.record(&mut batch).await;
        let judged = self.judge(batch).await?;
        if self.ended {
            self.withheld = Some(judged);
            return self.answer_last().await;
        }
        Ok(Answer { progress: self.progress(), judged: Some(judged) })
    }

    /// Waits until [`Self::tend`] has work. Nothing is lost if the wait is cancelled.
    pub(super) async fn needs_tending(&mut self) -> Result<(), Refusal> {
        if self.writer.is_busy() {
            let outcome = self.writer.finished().await;
            self.load.undurable_batches.set(self.undurable());
            return outcome;
        }
        sleep_until(self.writer.next_due(self.commit_due)).await;
        Ok(())
    }

    /// Starts the next write, if it is due.
    pub(super) async fn tend(&mut self) -> Result<(), Refusal> {
        let now = Instant::now();
        if self.writer.is_busy() || now < self.writer.next_due(self.commit_due) {
            return Ok(());
        }
        self.start_write(self.commit_due.is_some_and(|due| due <= now)).await
    }

    /// Whether everything is durable and nothing more is expected.
    pub(super) fn is_spent(&self) -> bool {
        let is_answered = self.ended && self.withheld.is_none();
        self.is_durable() && (is_answered || self.last_heard.elapsed() >= IDLE_TIMEOUT)
    }

    pub(super) fn is_broken(&self) -> bool {
        self.broken
    }

    /// Makes everything durable if it can, and lets any replica take the match.
    pub(super) async fn put_away(mut self) {
        if let Err(refusal) = self.flush().await {
            let durable = self.writer.durable_sequence();
            warn!(%refusal, durable, "the sender will have to resend what is not durable");
        } else if self.ended {
            info!(batches = self.sequence, "the match has ended");
        } else {
            // If this fails, the lease runs out instead.
            let _ = self.shared.store.release_match(self.lease).await;
            info!(durable = self.sequence, "put the match away");
        }
    }

    /// Closes a broken match, as it was at its last commit.
    pub(super) async fn fail(self) {
        self.shared.metrics.failed_matches.inc();
        let _ = self.shared.store.fail_match(self.lease).await;
    }

    fn progress(&self) -> Progress {
        let durable = self.writer.durable_sequence();
        Progress { judged: self.sequence, durable, closed: self.ended }
    }

    fn is_durable(&self) -> bool {
        self.undurable() == 0
    }

    fn undurable(&self) -> u64 {
        self.sequence - self.writer.durable_sequence()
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
        replay.check(batch)?;

        let (store, profiles) = (&self.shared.store, &mut replay.stage.profiles);
        let unpinned = profiles.look_up(store, batch.profiles().collect()).await?;
        if !unpinned.is_empty() {
            profiles.adopt(store.pin_profiles(self.lease, &unpinned).await??)?;
        }
        Ok(())
    }

    /// It comes before judging, so that a batch on which the judge fails can be replayed.
    async fn record(&mut self, batch: &mut Batch) {
        let (Some(tape), Some(as_sent)) = (&mut self.tape, batch.as_sent.take()) else { return };
        let stage = &self.replay.lock().await.stage;
        let profiles = batch.profiles().chain([&*stage.setup.default_profile]);
        tape.record(as_sent, profiles, |name| stage.profiles.text(name));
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
        self.measure(&judged, began.elapsed());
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

    /// Flushes while a sender waits, and gives it `refusal` if the database is away.
    async fn flush_for_sender(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        if self.shared.store.is_away() && !self.is_durable() {
            return Err(refusal);
        }
        match self.flush().await {
            Err(Refusal::Database(_)) => Err(refusal),
            outcome => outcome,
        }
    }

    /// Writes until every judged batch is durable, or one write fails.
    async fn flush(&mut self) -> Result<(), Refusal> {
        while !self.is_durable() {
            if !self.writer.is_busy() {
                self.start_write(true).await?;
            }
            let finished = timeout(FLUSH_TIMEOUT, self.writer.finished()).await;
            finished.map_err(|_| StoreError::TimedOut)??;
        }
        Ok(())
    }

    async fn start_write(&mut self, with_commit: bool) -> Result<(), Refusal> {
        let mut commit = None;
        if with_commit && self.writer.is_confirmed() && self.commit_due.take().is_some() {
            let (sequence, last) = (self.sequence, self.ended);
            commit = Some(self.on_worker(move |replay| replay.take_commit(sequence, last)).await?);
            self.start_clips().await;
        }
        let clips = commit.is_some().then(|| self.clipper.clone().stored());
        self.writer.start(commit, clips);
        Ok(())
    }

    async fn start_clips(&self) {
        let mut replay = self.replay.lock().await;
        for stretch in std::mem::take(&mut replay.stretches) {
            self.clipper.start(replay.stage.setting(), stretch);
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

    fn measure(&mut self, judged: &Judged, took: Duration) {
        let mut counts = [("clean", 0), ("desync", 0), ("violation", 0), ("unverified", 0)];
        for judgement in &judged.judgements {
            let [clean, desync, violation, unverified] = &mut counts;
            let (_, count) = match judgement.verdict {
                Verdict::Clean => clean,
                Verdict::Desync(_) => desync,
                Verdict::Violation(_) => violation,
                Verdict::Unverified(_) => unverified,
            };
            *count += 1;
        }
        self.load.players.set(judged.players as u64);
        self.load.undurable_batches.set(self.undurable());
        let metrics = &self.shared.metrics;
        counts.into_iter().for_each(|(verdict, count)| metrics.moves.add(verdict, count));
        metrics.replay_seconds.observe(took.as_secs_f64());
    }
}

/// A match's part in the replica's gauges.
struct Load {
    _open: Share,
    players: Share,
    undurable_batches: Share,
}

impl Load {
    fn new(metrics: &Metrics) -> Self {
        Self {
            _open: Share::of(&metrics.open_matches, 1),
            players: Share::of(&metrics.players, 0),
            undurable_batches: Share::of(&metrics.undurable_batches, 0),
        }
    }
}
