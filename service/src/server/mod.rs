//! The service.
//!
//! A batch comes in through [`api`], waits its turn in [`matches`], is judged on one of the
//! [`workers`], and is answered at once. What was found reaches the [`store`] in the background.

mod api;
mod data_dir;
mod error;
mod housekeeping;
mod levels;
mod limits;
mod logging;
mod matches;
mod metrics;
mod ops;
mod options;
mod postgres;
mod recorder;
mod running;
mod self_checks;
mod signals;
mod store;
#[cfg(test)]
mod tests;
mod time;
mod tokens;
mod workers;

use std::pin::pin;
use std::sync::Arc;

use anyhow::Context;
use tokio_util::sync::CancellationToken;

pub(crate) use self::logging::init_tracing;
pub(crate) use self::options::Options;
pub(crate) use self::running::{Running, start};
pub(crate) use self::signals::stop_signal;

/// Runs the service until it is told to stop.
pub(crate) fn serve(options: Options) -> anyhow::Result<()> {
    init_tracing("info");
    let runtime = tokio::runtime::Runtime::new().context("cannot start the service's threads")?;
    let served = runtime.block_on(async {
        let mut stop = pin!(stop_signal());
        let running: Running = tokio::select! {
            // The signals are caught before there is a Postgres to leave behind.
            biased;
            () = &mut stop => return Ok(()),
            started = start(options) => started?,
        };
        stop.await;
        running.shutdown().await
    });
    // Dropping the runtime would wait for anything that blocks, such as looking up a host.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    served
}

/// What every request and match needs.
struct Shared {
    store: store::Store,
    replica: store::Replica,
    tokens: tokens::Tokens,
    levels: levels::Levels,
    /// The threads that replay moves.
    judges: workers::Workers,
    metrics: Arc<metrics::Metrics>,
    /// Present if matches are recorded.
    recorder: Option<recorder::Recorder>,
    /// Cancelled when the service begins to stop.
    stopping: CancellationToken,
}
