//! One game server's part: match after match on one stream.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_stream::wrappers::ReceiverStream;

use super::results::Tally;
use super::traffic::{EncodedBatch, Traffic};
use crate::cli::client::Client;

/// Batches that may be unanswered. A paced batch that this holds up is still timed from when it
/// was due, so a slow service cannot flatter itself by slowing the sender.
const PACED_WINDOW: usize = 64;
const UNPACED_WINDOW: usize = 2;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

/// Between one match's end and the next one's start.
const INTERMISSION: Duration = Duration::from_millis(100);

pub(super) struct Sender {
    pub(super) client: Client,
    pub(super) traffic: Arc<Traffic>,
    /// What the names of its matches begin with.
    pub(super) name: String,
    pub(super) is_paced: bool,
}

impl Sender {
    pub(super) async fn play(self, period: Range<Instant>) -> anyhow::Result<Tally> {
        let window = if self.is_paced { PACED_WINDOW } else { UNPACED_WINDOW };
        let ((batches, outgoing), (due, mut awaited)) = (mpsc::channel(1), mpsc::channel(window));
        let mut results = self.client.stream_moves(ReceiverStream::new(outgoing)).await?;
        let mut tally = Tally::new()?;
        let receive = async {
            while let Some(due) = awaited.recv().await {
                let result = timeout(ANSWER_TIMEOUT, results.message()).await;
                let result = result.context("the service has not answered for a minute")?;
                let result = result.map_err(|status| self.client.explain(&status))?;
                let result = result.context("the service ended the stream")?;
                if let Some(refusal) = result.refusal {
                    bail!("the service refused batch {}: {}", result.sequence, refusal.message);
                }
                tally.add(&result, Instant::now().saturating_duration_since(due))?;
            }
            Ok(())
        };
        let send = async {
            // If a channel has closed, the receiving side says why.
            self.send(period, batches, due).await;
            Ok(())
        };
        tokio::try_join!(receive, send)?;
        Ok(tally)
    }

    async fn send(
        &self,
        period: Range<Instant>,
        batches: mpsc::Sender<EncodedBatch>,
        awaited: mpsc::Sender<Instant>,
    ) -> Option<()> {
        let (takes, mut start) = (&self.traffic.takes, period.start);
        for round in 1.. {
            let match_id = format!("{}-{round}", self.name);
            for (index, take) in takes.iter().enumerate() {
                if self.is_paced {
                    sleep_until((start + take.due).min(period.end)).await;
                }
                let place = awaited.reserve().await.ok()?;
                let due =
                    if self.is_paced { (start + take.due).min(period.end) } else { Instant::now() };
                place.send(due);
                // Batches that are late are still sent, since they are the slowest of all.
                let is_over = due >= period.end;
                let last = is_over || index + 1 == takes.len();
                batches.send(self.traffic.copy(&match_id, index, last)).await.ok()?;
                if is_over {
                    return Some(());
                }
            }
            start += takes.last()?.due + INTERMISSION;
        }
        None
    }
}
