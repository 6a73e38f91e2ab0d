//! Matches in play.
//!
//! Each has one task, its [`Actor`], which takes batches in order. While the match is in memory the
//! actor holds a `Session`: a `Replay`, which workers advance, and a `Writer`, which makes it
//! durable in the background. If another replica owns the match, the actor forwards its batches.

mod actor;
mod batch;
mod batch_buffer;
mod checkpoint;
mod clipper;
mod load;
mod opening;
mod profiles;
mod replay;
mod session;
mod tally;
mod writer;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{mpsc, oneshot};
use tokio::task::yield_now;
use tokio_util::task::TaskTracker;
use tracing::{Instrument, info_span};

use self::actor::{Actor, Job};
pub(super) use self::batch::{Answer, Batch, Reply};
use super::error::Refusal;
use super::{Shared, limits};

/// Batches that may wait for one match. Further ones hold up their senders.
const QUEUE_LENGTH: usize = 8;

/// Routes batches to their matches.
pub(super) struct Matches {
    shared: Arc<Shared>,
    queues: Mutex<HashMap<String, mpsc::Sender<Job>>>,
    actors: TaskTracker,
}

/// A batch that has its place in its match's queue.
pub(super) struct Ticket(oneshot::Receiver<Result<Reply, Refusal>>);

impl Ticket {
    pub(super) async fn answer(self) -> Result<Reply, Refusal> {
        self.0.await.unwrap_or(Err(Refusal::Fault("the match's task ended")))
    }
}

impl Matches {
    pub(super) fn new(shared: Arc<Shared>) -> Arc<Self> {
        Arc::new(Self { shared, queues: Mutex::default(), actors: TaskTracker::new() })
    }

    /// Waits for room in the match's queue. Batches are judged in the order that this returns.
    pub(super) async fn submit(self: &Arc<Self>, batch: Batch) -> Result<Ticket, Refusal> {
        let queue = self.queue_of(&batch.match_id)?;
        let (reply, answer) = oneshot::channel();
        // If the actor has panicked, the reply is dropped and the ticket says so.
        let _ = queue.send(Job { batch, reply }).await;
        Ok(Ticket(answer))
    }

    /// Waits until every match has been put away, which they do once the service is stopping.
    pub(super) async fn drained(&self) {
        self.actors.close();
        self.actors.wait().await;
    }

    fn queue_of(self: &Arc<Self>, match_id: &str) -> Result<mpsc::Sender<Job>, Refusal> {
        let mut queues = self.queues();
        if let Some(queue) = queues.get(match_id).filter(|queue| !queue.is_closed()) {
            return Ok(queue.clone());
        }
        if queues.len() >= limits::OPEN_MATCHES {
            return Err(Refusal::over_limit("open matches on one replica", limits::OPEN_MATCHES));
        }
        let (queue, jobs) = mpsc::channel(QUEUE_LENGTH);
        let actor = Actor::new(Arc::clone(&self.shared));
        queues.insert(match_id.to_owned(), queue.clone());
        let span = info_span!("match", id = match_id);
        self.actors.spawn(Arc::clone(self).run(match_id.to_owned(), actor, jobs).instrument(span));
        Ok(queue)
    }

    async fn run(
        self: Arc<Self>,
        match_id: String,
        mut actor: Actor,
        mut jobs: mpsc::Receiver<Job>,
    ) {
        loop {
            actor.work(&mut jobs).await;
            if self.retire(&match_id, &jobs) {
                return;
            }
            // Somebody holds the queue, and is about to use it or let go.
            yield_now().await;
        }
    }

    /// Forgets a queue if no batch is in it or on its way there. Queues are handed out only under
    /// the same lock, so a match never has two actors and no batch is left unanswered.
    fn retire(&self, match_id: &str, jobs: &mpsc::Receiver<Job>) -> bool {
        let mut queues = self.queues();
        let is_unused = jobs.sender_strong_count() == 1 && jobs.is_empty();
        if is_unused {
            queues.remove(match_id);
        }
        is_unused
    }

    fn queues(&self) -> MutexGuard<'_, HashMap<String, mpsc::Sender<Job>>> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
