//! Makes a session's batches durable, and ends the session.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout};
use tracing::{info, warn};

use super::{IDLE_TIMEOUT, Session};
use crate::server::error::Refusal;
use crate::server::store::StoreError;

/// How long a batch waits for the database before it is refused.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(15);

impl Session {
    /// Waits until [`Self::tend`] has work. Nothing is lost if the wait is cancelled.
    pub(in crate::server::matches) async fn needs_tending(&mut self) -> Result<(), Refusal> {
        if self.writer.is_busy() {
            let outcome = self.writer.finished().await;
            self.load.undurable_batches.set(self.undurable());
            return outcome;
        }
        sleep_until(self.writer.next_due(self.commit_due)).await;
        Ok(())
    }

    /// Starts the next write, if it is due.
    pub(in crate::server::matches) async fn tend(&mut self) -> Result<(), Refusal> {
        let now = Instant::now();
        if self.writer.is_busy() || now < self.writer.next_due(self.commit_due) {
            return Ok(());
        }
        self.start_write(self.commit_due.is_some_and(|due| due <= now)).await
    }

    /// Whether everything is durable and nothing more is expected.
    pub(in crate::server::matches) fn is_spent(&self) -> bool {
        let is_answered = self.ended && self.withheld.is_none();
        self.is_durable() && (is_answered || self.last_heard.elapsed() >= IDLE_TIMEOUT)
    }

    /// Makes everything durable if it can, and lets any replica take the match.
    pub(in crate::server::matches) async fn put_away(mut self) {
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
    pub(in crate::server::matches) async fn fail(self) {
        self.shared.metrics.failed_matches.inc();
        let _ = self.shared.store.fail_match(self.lease).await;
    }

    /// Flushes while a sender waits, and gives it `refusal` if the database is away.
    pub(super) async fn flush_for_sender(&mut self, refusal: Refusal) -> Result<(), Refusal> {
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

    fn is_durable(&self) -> bool {
        self.undurable() == 0
    }

    pub(super) fn undurable(&self) -> u64 {
        self.sequence - self.writer.durable_sequence()
    }
}
