//! What the service does by the clock.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::{Shared, self_checks};

/// How soon a revocation takes effect. It is also how soon the database's return is noticed.
const TOKEN_INTERVAL: Duration = Duration::from_secs(1);
const LEVEL_INTERVAL: Duration = Duration::from_secs(5 * 60);
const PARTITION_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// How often to ask whether a review of faults is due.
const REVIEW_INTERVAL: Duration = Duration::from_secs(10);

/// Runs until the service stops. A chore that fails is logged by the store, and comes round again.
pub(super) async fn run(shared: Arc<Shared>) {
    let chores = async {
        tokio::join!(
            every(TOKEN_INTERVAL, || shared.tokens.refresh()),
            every(LEVEL_INTERVAL, || async { shared.levels.sweep() }),
            every(PARTITION_INTERVAL, || shared.store.make_partitions_ahead()),
            every(REVIEW_INTERVAL, || self_checks::review_if_due(&shared)),
        )
    };
    shared.stopping.run_until_cancelled(chores).await;
}

async fn every<Chore: Future>(interval: Duration, chore: impl Fn() -> Chore) {
    loop {
        sleep(interval).await;
        chore().await;
    }
}
