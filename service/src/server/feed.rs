//! Tells this replica's watchers how far the feed of incidents has come.

use tokio::sync::watch;

use super::store::Store;

/// The latest position. Watchers wait on it, and so cost nothing while no incident comes.
#[derive(Default)]
pub(super) struct Feed(watch::Sender<u64>);

impl Feed {
    /// Gives new incidents their positions, and learns of those that other replicas have given.
    pub(super) async fn publish(&self, store: &Store) {
        if let Ok(latest) = store.publish_incidents().await {
            self.0.send_if_modified(|known| std::mem::replace(known, latest) != latest);
        }
    }

    pub(super) async fn passes(&self, position: u64) {
        // It fails only once the sender is dropped, and that is `self`.
        let _ = self.0.subscribe().wait_for(|&latest| latest > position).await;
    }
}
