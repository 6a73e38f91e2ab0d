//! Runs heavy work off the I/O threads.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task;

use super::error::Refusal;

/// A fixed number of threads, taken in turn, so that a flood of work cannot starve other callers.
pub(super) struct Workers {
    free: Arc<Semaphore>,
    /// What to tell the caller if the work panics.
    failure: &'static str,
}

impl Workers {
    pub(super) fn new(threads: usize, failure: &'static str) -> Self {
        Self { free: Arc::new(Semaphore::new(threads)), failure }
    }

    /// Waits for a thread and runs `work` on it. A panic there fails this call only.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = Arc::clone(&self.free).acquire_owned().await;
        let work = task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        work.await.map_err(|panic| Refusal::fault(self.failure, panic))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_one_job_and_frees_its_thread() {
        let workers = Workers::new(1, "the work failed");

        let failed = workers.run(|| panic!("on purpose")).await;

        assert!(matches!(failed, Err(Refusal::Fault("the work failed"))));
        assert_eq!(workers.run(|| 7).await.unwrap(), 7);
    }
}
