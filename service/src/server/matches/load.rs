//! A match's part in the replica's metrics.

use std::sync::Arc;
use std::time::Duration;

use surefoot_judge::Verdict;

use super::batch::Judged;
use crate::server::metrics::{Metrics, Share, VERDICTS};

/// Its shares of the gauges are taken off when it is dropped.
pub(super) struct Load {
    metrics: Arc<Metrics>,
    _open: Share,
    players: Share,
    pub(super) undurable_batches: Share,
}

impl Load {
    pub(super) fn new(metrics: &Arc<Metrics>) -> Self {
        Self {
            metrics: Arc::clone(metrics),
            _open: Share::of(&metrics.open_matches, 1),
            players: Share::of(&metrics.players, 0),
            undurable_batches: Share::of(&metrics.undurable_batches, 0),
        }
    }

    pub(super) fn count(&mut self, judged: &Judged, took: Duration) {
        let mut counts = VERDICTS.map(|label| (label, 0));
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
        counts.into_iter().for_each(|(verdict, count)| self.metrics.moves.add(verdict, count));
        self.metrics.replay_seconds.observe(took.as_secs_f64());
        self.players.set(judged.players as u64);
    }
}
