//! Cuts a match's clips and stores them, in the background.

use std::sync::Arc;
use std::time::Duration;

use surefoot_evidence::{Cut, EvidenceError, Extraction};
use surefoot_runner::MatchConfig;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::TaskTracker;
use tracing::{Instrument, error};

use super::batch_buffer::{BatchRange, Begun};
use super::session::TURN;
use crate::server::Shared;
use crate::server::error::Refusal;
use crate::server::store::Lease;

/// With this many ranges being cut, a sender that is faster than real time waits.
const MOST_CUTTING: usize = 4;

/// With this many waiting for the database, no more is judged. It is some tens of megabytes.
const MOST_UNSTORED: usize = 256;

/// The longest that a commit waits for the clips before it, which is well within a lease.
const PATIENCE: Duration = Duration::from_secs(5);

const RETRY_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) struct Clipper {
    shared: Arc<Shared>,
    lease: Lease,
    cutting: TaskTracker,
    unstored: TaskTracker,
}

impl Clipper {
    pub(super) fn new(shared: Arc<Shared>, lease: Lease) -> Self {
        let (cutting, unstored) = (TaskTracker::new(), TaskTracker::new());
        // A closed tracker still takes tasks, and can be waited on until it has none.
        let _ = (cutting.close(), unstored.close());
        Self { shared, lease, cutting, unstored }
    }

    /// The work outlives the session. It needs no lease, since any owner would cut the same.
    pub(super) fn start(&self, config: MatchConfig, range: BatchRange) {
        let (clipper, cutting) = (self.clone(), self.cutting.token());
        let work = async move {
            let incidents = range.incidents.clone();
            let cuts = clipper.cut(config, range).await.unwrap_or_default();
            drop(cutting);
            let stored = if clipper.store(&cuts, &incidents).await { cuts.len() } else { 0 };
            clipper.shared.metrics.evidence_failures.inc_by((incidents.len() - stored) as u64);
        };
        self.unstored.spawn(work.in_current_span());
    }

    /// Holds a sender back until there is room for what its next batch may bring.
    pub(super) async fn make_room(&self) -> Result<(), Refusal> {
        if self.cutting.len() >= MOST_CUTTING {
            self.cutting.wait().await;
        }
        if self.unstored.len() >= MOST_UNSTORED { Err(Refusal::Backlogged) } else { Ok(()) }
    }

    /// What is durable is never sent again, so its clips go first.
    pub(super) async fn stored(self) {
        let _ = timeout(PATIENCE, self.unstored.wait()).await;
    }

    async fn cut(&self, config: MatchConfig, range: BatchRange) -> Option<Vec<Cut>> {
        let (judges, BatchRange { start, batches, incidents }) = (&self.shared.judges, range);
        let wanted = incidents.into_keys().collect();
        let extraction = judges.run(move || Extraction::new(config, &start, batches, wanted));
        let mut extraction = extraction.await.ok()?.inspect_err(report).ok()?;
        loop {
            let turn = judges.run(move || {
                let over_at = Instant::now() + TURN;
                // One clip that cannot be cut costs no other.
                while extraction.advance().inspect_err(report).unwrap_or(true) {
                    if Instant::now() >= over_at {
                        return (extraction, false);
                    }
                }
                (extraction, true)
            });
            match turn.await.ok()? {
                (rest, false) => extraction = rest,
                (done, true) => return Some(done.finish()),
            }
        }
    }

    async fn store(&self, cuts: &[Cut], incidents: &Begun) -> bool {
        let Shared { store, stopping, .. } = &*self.shared;
        let began_at = |cut: &Cut| incidents.get(&(cut.player.clone(), cut.number)).copied();
        let clips = Vec::from_iter(cuts.iter().filter_map(|cut| Some((began_at(cut)?, cut))));
        while let Err(error) = store.put_clips(self.lease, &clips).await {
            if error.is_about_the_data() || stopping.is_cancelled() {
                error!(%error, clips = clips.len(), "gave up storing incidents' moves");
                return false;
            }
            sleep(RETRY_PAUSE).await;
        }
        true
    }
}

fn report(cause: &EvidenceError) {
    error!(%cause, "an incident's moves could not be kept");
}
