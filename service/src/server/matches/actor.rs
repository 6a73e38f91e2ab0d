//! The task that takes one match's batches in turn.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tracing::warn;

use super::batch::{Batch, Reply};
use super::opening::{Opening, open};
use super::session::{IDLE_TIMEOUT, Session};
use crate::server::Shared;
use crate::server::error::Refusal;

pub(super) struct Job {
    pub(super) batch: Batch,
    pub(super) reply: oneshot::Sender<Result<Reply, Refusal>>,
}

pub(super) struct Actor {
    shared: Arc<Shared>,
    session: Option<Box<Session>>,
    /// The address of the replica that last took a batch of this match from us.
    owner: Option<String>,
}

impl Actor {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, session: None, owner: None }
    }

    /// Answers jobs, and returns when none is waiting and the match is not in memory.
    pub(super) async fn work(&mut self, jobs: &mut mpsc::Receiver<Job>) {
        loop {
            let Some(session) = &mut self.session else {
                match self.next_job(jobs).await {
                    Some(job) => self.answer(job).await,
                    None => return self.owner = None,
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

    /// It waits only if there is an owner to remember, which saves asking the database each time.
    async fn next_job(&self, jobs: &mut mpsc::Receiver<Job>) -> Option<Job> {
        match jobs.try_recv() {
            Err(_) if self.owner.is_some() => {
                let next = timeout(IDLE_TIMEOUT, jobs.recv());
                self.shared.stopping.run_until_cancelled(next).await?.ok()?
            }
            next => next.ok(),
        }
    }

    async fn answer(&mut self, Job { batch, reply }: Job) {
        let outcome = self.outcome_of(batch).await;
        self.settle(outcome.as_ref().err()).await;
        // A sender that has gone away learns the outcome when it resends.
        let _ = reply.send(outcome);
    }

    async fn outcome_of(&mut self, batch: Batch) -> Result<Reply, Refusal> {
        if self.shared.stopping.is_cancelled() {
            return Err(Refusal::Stopping);
        }
        if let Some(session) = &mut self.session {
            return session.answer(batch).await.map(Reply::Ours);
        }
        let remembered = self.owner.take();
        let mut failure = None;
        if let Some(address) = remembered.clone() {
            match self.forward(address, &batch).await {
                Err(refusal) if refusal.means_owner_has_gone() => failure = Some(refusal),
                outcome => return outcome,
            }
        }
        match open(&self.shared, &batch).await {
            Ok(Opening::Opened(session)) => {
                self.session.insert(session).answer(batch).await.map(Reply::Ours)
            }
            Ok(Opening::Answered(answer)) => Ok(Reply::Ours(answer)),
            Err(Refusal::OwnedElsewhere(address)) => {
                match failure.filter(|_| remembered.as_ref() == Some(&address)) {
                    Some(refusal) => Err(refusal),
                    None => self.forward(address, &batch).await,
                }
            }
            Err(refusal) => {
                // Without the database, the last known owner is still the best guess.
                self.owner = remembered.filter(|_| self.shared.store.is_away());
                Err(refusal)
            }
        }
    }

    /// Sends a batch on, unless it has been forwarded once already or would come back to us.
    async fn forward(&mut self, address: String, batch: &Batch) -> Result<Reply, Refusal> {
        if batch.caller.is_forwarded || address == self.shared.replica.address {
            return Err(Refusal::OwnedElsewhere(address));
        }
        let outcome = self.shared.peers.forward(&address, &batch.caller, &batch.encoded).await;
        if !(batch.last && outcome.is_ok()
            || outcome.as_ref().is_err_and(Refusal::means_owner_has_gone))
        {
            self.owner = Some(address);
        }
        outcome.map(Reply::Relayed)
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
