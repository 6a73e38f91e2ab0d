//! Sends a match's batches to the service, as a game server would.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::bail;
use surefoot_proto::v1::{BatchResult, MoveBatch};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use crate::cli::client::Client;

/// How many batches the bots may play before the service has taken them.
const BATCHES_AHEAD: usize = 16;

/// Returns how many batches are durable, once the service has answered them all.
pub(super) async fn stream(
    client: &Client,
    mut batches: impl Iterator<Item = MoveBatch> + Send + 'static,
    mut answered: impl FnMut(&BatchResult),
) -> anyhow::Result<u64> {
    let (sender, receiver) = mpsc::channel(BATCHES_AHEAD);
    // The bots run the simulation, which must stay off the threads that serve the API.
    thread::spawn(move || batches.all(|batch| sender.blocking_send(batch).is_ok()));

    let mut results = client.stream_moves(ReceiverStream::new(receiver)).await?;
    let mut durable = 0;
    while let Some(result) = results.message().await.map_err(|status| client.explain(&status))? {
        if let Some(refusal) = &result.refusal {
            bail!("the service refused batch {}: {}", result.sequence, refusal.message);
        }
        answered(&result);
        durable = result.durable_sequence;
    }
    Ok(durable)
}

/// Names the game's build in a match's first batch.
pub(super) fn on_build(build: &'static str) -> impl Fn(MoveBatch) -> MoveBatch {
    move |mut batch| {
        if let Some(start) = &mut batch.start {
            start.build = build.to_owned();
        }
        batch
    }
}

/// Blocks so that one batch comes each `interval`. Once `stopping`, the next batch ends the match.
pub(super) fn paced(
    mut batches: impl Iterator<Item = MoveBatch>,
    interval: Duration,
    stopping: CancellationToken,
) -> impl Iterator<Item = MoveBatch> {
    let mut due = Some(Instant::now());
    std::iter::from_fn(move || {
        let now_due = due?;
        let mut batch = batches.next()?;
        thread::sleep(now_due.saturating_duration_since(Instant::now()));
        batch.last |= stopping.is_cancelled();
        due = (!batch.last).then(|| now_due + interval);
        Some(batch)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_that_is_stopped_ends_with_its_next_batch() {
        let stopping = CancellationToken::new();
        let endless = (1..).map(|sequence| MoveBatch { sequence, ..Default::default() });
        let sent = paced(endless, Duration::ZERO, stopping.clone()).map(|batch| {
            if batch.sequence == 2 {
                stopping.cancel();
            }
            (batch.sequence, batch.last)
        });
        assert_eq!(Vec::from_iter(sent), [(1, false), (2, false), (3, true)]);
    }
}
