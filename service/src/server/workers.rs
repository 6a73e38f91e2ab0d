//! Runs heavy work off the I/O threads.

use std::sync::Arc;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;

use super::error::Refusal;

/// A fixed number of threads, taken in turn, so that a flood of work cannot starve other callers.
pub(super) struct Workers {
    free: Arc<Semaphore>,
    /// Tokio's shared pool would pass the work round ever more threads, and glibc keeps a heap for
    /// each that grows to its own peak.
    pool: Handle,
    /// Of `pool`, until this is dropped.
    owner: Option<Runtime>,
    /// What to tell the caller if the work panics.
    failure: &'static str,
}

impl Workers {
    pub(super) fn new(threads: usize, failure: &'static str) -> Self {
        let owner = Builder::new_current_thread().max_blocking_threads(threads).build();
        #[expect(clippy::expect_used, reason = "with no I/O, it asks nothing of the system")]
        let owner = owner.expect("a runtime with no drivers can always be built");
        let pool = owner.handle().clone();
        Self { free: Arc::new(Semaphore::new(threads)), pool, owner: Some(owner), failure }
    }

    /// Waits for a thread and runs `work` on it. A panic there fails this call only.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = Arc::clone(&self.free).acquire_owned().await;
        let work = self.pool.spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        work.await.map_err(|panic| Refusal::fault(self.failure, panic))
    }
}

impl Drop for Workers {
    /// It must not wait for an import whose uploader has been cut off.
    fn drop(&mut self) {
        if let Some(owner) = self.owner.take() {
            owner.shutdown_background();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use tokio::task::JoinSet;

    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn any_number_of_jobs_run_on_the_same_few_threads() {
        let workers = Arc::new(Workers::new(2, "the work failed"));

        let jobs = JoinSet::from_iter((0..5000).map(|_| {
            let workers = Arc::clone(&workers);
            async move { workers.run(|| std::thread::current().id()).await.unwrap() }
        }));

        assert!(HashSet::<_>::from_iter(jobs.join_all().await).len() <= 2);
    }

    #[tokio::test]
    async fn a_panic_fails_one_job_and_frees_its_thread() {
        let workers = Workers::new(1, "the work failed");

        let failed = workers.run(|| panic!("on purpose")).await;

        assert!(matches!(failed, Err(Refusal::Fault("the work failed"))));
        assert_eq!(workers.run(|| 7).await.unwrap(), 7);
    }
}
