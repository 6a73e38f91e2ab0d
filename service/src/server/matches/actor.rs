//! The task that takes one match's batches in turn.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tracing::warn;

use super::batch::{Answer, Batch};
use super::opening::{Opening, open};
use super::session::Session;
use crate::server::Shared;
use crate::server::error::Refusal;

pub(super) struct Job {
    pub(super) batch: Batch,
    pub(super) reply: oneshot::Sender<Result<Answer, Refusal>>,
}

pub(super) struct Actor {
    shared: Arc<Shared>,
    session: Option<Box<Session>>,
}

impl Actor {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, session: None }
    }

    /// Answers jobs, and returns when none is waiting and the match is not in memory.
    pub(super) async fn work(&mut self, jobs: &mut mpsc::Receiver<Job>) {
        loop {
            let Some(session) = &mut self.session else {
                match jobs.try_recv() {
                    Ok(job) => self.answer(job).await,
                    Err(_) => return,
                }
                continue;
            };
            tokio::select! {
                // Writes come before batches, so that a flood cannot hold up the durable sequence.
                biased;
                () = self.shared.stopping.cancelled() => self.put_away().await,
                waited = session.needs_tending() => {
                    let tended = match waited {
                        Ok(()) => session.tend().await,
                        failed => failed,
                    };
                    self.settle(tended.as_ref().err()).await;
                }
                Some(job) = jobs.recv() => self.answer(job).await,
            }
        }
    }

    async fn answer(&mut self, Job { batch, reply }: Job) {
        let outcome = self.outcome_of(batch).await;
        self.settle(outcome.as_ref().err()).await;
        // A sender that has gone away learns the outcome when it resends.
        let _ = reply.send(outcome);
    }

    async fn outcome_of(&mut self, batch: Batch) -> Result<Answer, Refusal> {
        if self.shared.stopping.is_cancelled() {
            return Err(Refusal::Stopping);
        }
        let session = match &mut self.session {
            Some(session) => session,
            None => match open(&self.shared, &batch).await? {
                Opening::Opened(session) => self.session.insert(session),
                Opening::Answered(answer) => return Ok(answer),
            },
        };
        session.answer(batch).await
    }

    /// Lets go of the session if the latest step has left it spent or unusable.
    async fn settle(&mut self, refusal: Option<&Refusal>) {
        let Some(session) = self.session.take() else { return };
        match refusal {
            Some(Refusal::Fenced) => warn!("another replica has taken the match over"),
            _ if session.is_broken() => session.fail().await,
            _ if session.is_spent() => session.put_away().await,
            _ => self.session = Some(session),
        }
    }

    async fn put_away(&mut self) {
        if let Some(session) = self.session.take() {
            session.put_away().await;
        }
    }
}
