//! What the service does by the clock.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tracing::info;

use super::options::Retention;
use super::store::StoreError;
use super::{Shared, self_checks, webhooks};

/// How soon a revocation takes effect. It is also how soon the database's return is noticed.
const TOKEN_INTERVAL: Duration = Duration::from_secs(1);
const FEED_INTERVAL: Duration = Duration::from_millis(500);
/// How far the review queue trails the incidents.
const CASE_INTERVAL: Duration = Duration::from_secs(1);
/// For what is cheap to ask about and seldom due.
const TIDY_INTERVAL: Duration = Duration::from_secs(10);
const MEMORY_INTERVAL: Duration = Duration::from_secs(5 * 60);
const PARTITION_INTERVAL: Duration = Duration::from_secs(60 * 60);

/// Runs until the service stops. A chore that fails is logged by the store, and comes round again.
pub(super) async fn run(shared: Arc<Shared>, retention: Retention) {
    let Shared { store, tokens, feed, levels, peers, tls, .. } = &*shared;
    let expiry = async {
        // At once too, since a replica may not live for an hour.
        let _ = store.expire(retention).await;
        every(PARTITION_INTERVAL, || store.expire(retention)).await;
    };
    let chores = async {
        tokio::join!(
            every(TOKEN_INTERVAL, || tokens.refresh()),
            every(FEED_INTERVAL, || feed.publish(store)),
            every(CASE_INTERVAL, || store.refresh_cases()),
            every(TIDY_INTERVAL, || self_checks::review_if_due(&shared)),
            every(TIDY_INTERVAL, || tidy(&shared)),
            every(TIDY_INTERVAL, || webhooks::tidy(&shared)),
            every(TIDY_INTERVAL, || async {
                tls.iter().filter(|tls| tls.reload()).for_each(|_| peers.hang_up());
            }),
            every(MEMORY_INTERVAL, || async { (levels.sweep(), peers.hang_up()) }),
            every(PARTITION_INTERVAL, || store.make_partitions_ahead()),
            expiry,
        )
    };
    shared.stopping.run_until_cancelled(chores).await;
}

async fn tidy(Shared { store, metrics, .. }: &Shared) -> Result<(), StoreError> {
    let matches = store.abandon_matches().await?;
    if matches > 0 {
        metrics.abandoned_matches.inc_by(matches);
        info!(matches, "closed abandoned matches");
    }
    store.repeat_erasures().await
}

async fn every<Chore: Future>(interval: Duration, chore: impl Fn() -> Chore) {
    loop {
        sleep(interval).await;
        chore().await;
    }
}
