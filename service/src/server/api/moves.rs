//! The two doors for batches of moves.

use std::pin::Pin;
use std::sync::Arc;

use opentelemetry::Context;
use surefoot_formats::encode_verdict;
use surefoot_proto::v1::move_service_server::MoveService;
use surefoot_proto::v1::{self as wire, BatchResult, MoveBatch};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming};

use super::{batch, to_wire};
use crate::server::Shared;
use crate::server::caller::Caller;
use crate::server::error::{Refusal, oversized_message};
use crate::server::matches::{Answer, Matches, Reply, Ticket};
use crate::server::store::{IncidentRow, NoteRow};
use crate::server::telemetry::end_span;

/// Batches that one stream may have unanswered. Past that it is not read, and flow control holds
/// the sender up.
const STREAM_WINDOW: usize = 32;

#[derive(Clone)]
pub(super) struct Moves {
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
    pub(super) fn new(shared: Arc<Shared>, matches: Arc<Matches>) -> Self {
        Self { shared, matches }
    }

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
            let keeps_original =
                self.shared.recorder.is_some() || !self.matches.is_resident(&match_id);
            let caller = Caller { trace: trace.clone(), ..caller.clone() };
            self.matches.submit(batch::decode(batch, caller, keeps_original)?).await
        };
        Pending { ticket: ticket.await, match_id, sequence, trace }
    }

    /// Waits for a batch's outcome. If it was refused, the result only names it.
    async fn resolve(&self, pending: Pending) -> (BatchResult, Option<Refusal>) {
        let Pending { match_id, sequence, ticket, trace } = pending;
        let mut result = BatchResult { match_id, sequence, ..Default::default() };
        let (outcome, refusal) = match async { ticket?.answer().await }.await {
            Ok(Reply::Ours(answer)) => {
                fill(&mut result, answer);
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

fn fill(result: &mut BatchResult, Answer { progress, judged }: Answer) {
    result.durable_sequence = progress.durable;
    result.next_sequence = progress.judged + 1;
    let Some(judged) = judged else {
        result.duplicate = result.sequence != 0;
        return;
    };
    result.verdicts.reserve(judged.judgements.len());
    for (index, judgement) in (0..).zip(&judged.judgements) {
        let (verdict, label) = encode_verdict(judgement.verdict);
        result.push_verdicts(verdict);
        let error = judgement.error;
        result.details.extend(label.map(|it| wire::MoveDetail { index, label: it.into(), error }));
    }
    let incidents = judged
        .incidents
        .into_iter()
        .map(|row| incident(&result.match_id, row, judged.approximate_level));
    (result.shadow_incidents, result.incidents) = incidents.partition(|it| it.shadow);
    result.notes = judged.notes.into_iter().map(|row| note(&result.match_id, row)).collect();
    result.warnings = judged.warnings;
}

fn incident(
    match_id: &str,
    IncidentRow { began_at, incident, .. }: IncidentRow,
    approximate_level: bool,
) -> wire::Incident {
    wire::Incident {
        match_id: match_id.to_owned(),
        player: incident.player,
        number: incident.number,
        rule: incident.rule.label().to_owned(),
        from_timestamp: incident.from,
        to_timestamp: incident.to,
        moves: incident.moves,
        location: incident.location.map(to_wire),
        measured: incident.measured,
        limit: incident.limit,
        unit: incident.unit,
        summary: incident.summary,
        time: Some(began_at.to_proto()),
        shadow: incident.shadow,
        advantage: incident.advantage.map(|it| wire::Advantage {
            attempted: it.attempted,
            gained: it.gained,
            unit: it.unit,
        }),
        held_by: 0,
        approximate_level,
    }
}

fn note(match_id: &str, NoteRow { began_at, note }: NoteRow) -> wire::Note {
    wire::Note {
        match_id: match_id.to_owned(),
        player: note.player,
        number: note.number,
        pattern: note.pattern.label().to_owned(),
        from_timestamp: note.from,
        to_timestamp: note.to,
        count: note.count,
        summary: note.summary,
        time: Some(began_at.to_proto()),
    }
}
