//! The two doors for batches of moves.

use std::pin::Pin;
use std::sync::Arc;

use opentelemetry::Context;
use surefoot_proto::v1::move_service_server::{MoveService, MoveServiceServer};
use surefoot_proto::v1::{self as wire, BatchResult, MoveBatch};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};

use super::{batch, batch_result};
use crate::server::Shared;
use crate::server::caller::Caller;
use crate::server::error::{Refusal, oversized_message};
use crate::server::limits::MESSAGE_BYTES;
use crate::server::matches::{Matches, Reply, Ticket};
use crate::server::telemetry::end_span;

/// Batches that one stream may have unanswered. Past that it is not read, and flow control holds
/// the sender up.
const STREAM_WINDOW: usize = 32;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>, matches: &Arc<Matches>) -> Routes {
    let moves = Moves { shared: Arc::clone(shared), matches: Arc::clone(matches) };
    routes.add_service(MoveServiceServer::new(moves).max_decoding_message_size(MESSAGE_BYTES))
}

#[derive(Clone)]
struct Moves {
    shared: Arc<Shared>,
    matches: Arc<Matches>,
}

/// A batch that has been queued or refused, but not yet answered.
struct Pending {
    match_id: String,
    sequence: u64,
    ticket: Result<Ticket, Refusal>,
    /// Holds the batch's span.
    trace: Context,
}

#[tonic::async_trait]
impl MoveService for Moves {
    type StreamMovesStream = Pin<Box<dyn Stream<Item = Result<BatchResult, Status>> + Send>>;

    async fn stream_moves(
        &self,
        request: Request<Streaming<MoveBatch>>,
    ) -> Result<Response<Self::StreamMovesStream>, Status> {
        let caller = Caller::of(&request)?;
        let permit = caller.open_stream(&self.shared.metrics)?;
        // Reading runs ahead of answering, so that a stream's matches are judged side by side.
        let (window, pending) = mpsc::channel(STREAM_WINDOW);
        tokio::spawn(self.clone().read(caller, request.into_inner(), window));

        let moves = self.clone();
        let results = ReceiverStream::new(pending).then(move |pending: Result<_, Status>| {
            let (moves, _open) = (moves.clone(), &permit);
            async move {
                let (mut result, refusal) = moves.resolve(pending?).await;
                if let Some(refusal) = refusal {
                    moves.shared.metrics.refusals.add(refusal.reason(), 1);
                    result.next_sequence = refusal.expected_sequence().unwrap_or_default();
                    let (code, message) = (refusal.code().into(), refusal.to_string());
                    result.refusal = Some(wire::Refusal { code, message });
                }
                Ok(result)
            }
        });
        Ok(Response::new(Box::pin(results)))
    }

    async fn submit_moves(
        &self,
        request: Request<MoveBatch>,
    ) -> Result<Response<BatchResult>, Status> {
        let caller = Caller::of(&request)?;
        match self.resolve(self.submit(&caller, request.into_inner()).await).await {
            (result, None) => Ok(Response::new(result)),
            (_, Some(refusal)) => Err(refusal.into()),
        }
    }
}

impl Moves {
    /// Queues a stream's batches until it ends or breaks, its token is revoked, or the service stops.
    async fn read(
        self,
        caller: Caller,
        mut batches: Streaming<MoveBatch>,
        window: mpsc::Sender<Result<Pending, Status>>,
    ) {
        while let Ok(place) = window.reserve().await {
            let next = tokio::select! {
                biased;
                () = self.shared.stopping.cancelled() => Err(Refusal::Stopping.into()),
                () = caller.bearer.revoked.cancelled() => Err(Refusal::WrongToken.into()),
                () = window.closed() => return,
                next = batches.message() => next,
            };
            match next {
                Ok(Some(batch)) => place.send(Ok(self.submit(&caller, batch).await)),
                Ok(None) => return,
                Err(status) => {
                    return place.send(Err(oversized_message(&status).map_or(status, Into::into)));
                }
            }
        }
    }

    async fn submit(&self, caller: &Caller, batch: MoveBatch) -> Pending {
        let (match_id, sequence) = (batch.match_id.clone(), batch.sequence);
        let trace = self.shared.traces.batch(&caller.trace, &batch);
        let ticket = async {
            caller.bearer.count_batch()?;
            let caller = Caller { trace: trace.clone(), ..caller.clone() };
            self.matches.submit(batch::decode(batch, caller)?).await
        };
        Pending { ticket: ticket.await, match_id, sequence, trace }
    }

    /// Waits for a batch's outcome. If it was refused, the result only names it.
    async fn resolve(&self, pending: Pending) -> (BatchResult, Option<Refusal>) {
        let Pending { match_id, sequence, ticket, trace } = pending;
        let mut result = BatchResult { match_id, sequence, ..Default::default() };
        let (outcome, refusal) = match async { ticket?.answer().await }.await {
            Ok(Reply::Ours(answer)) => {
                batch_result::fill(&mut result, answer);
                let unjudged = if sequence == 0 { "progress" } else { "duplicate" };
                (if sequence == 0 || result.duplicate { unjudged } else { "judged" }, None)
            }
            // Its owner has counted it.
            Ok(Reply::Relayed(relayed)) => {
                end_span(&trace, "forwarded", None);
                return (relayed, None);
            }
            Err(refusal) => ("refused", Some(refusal)),
        };
        end_span(&trace, outcome, refusal.as_ref().map(Refusal::reason));
        self.shared.metrics.batches.add(outcome, 1);
        (result, refusal)
    }
}
