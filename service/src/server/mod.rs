//! The service.
//!
//! A batch comes in through [`api`], waits its turn in [`matches`], is judged on one of the
//! [`workers`], and is answered at once. What was found reaches the [`store`] in the background.

mod api;
mod caller;
mod data_dir;
mod error;
mod feed;
mod geometry;
mod housekeeping;
mod levels;
mod limits;
mod listener;
mod logging;
mod matches;
mod metrics;
mod ops;
mod options;
mod peers;
mod postgres;
mod recorder;
mod running;
mod self_checks;
mod signals;
mod store;
mod telemetry;
#[cfg(test)]
mod tests;
mod time;
mod tls;
mod tokens;
mod webhooks;
mod workers;

use std::pin::pin;
use std::sync::Arc;

use anyhow::Context;
use tokio_util::sync::CancellationToken;

use self::logging::LogFormat;
pub(crate) use self::logging::init_tracing;
pub(crate) use self::options::{Deployment, Options};
pub(crate) use self::running::{Running, start};
pub(crate) use self::signals::{closed_output, stop_signal};
use self::telemetry::Exporters;
pub(crate) use self::tls::read_pem;

/// Runs the service until it is told to stop.
pub(crate) fn serve(options: Options, deployment: Deployment) -> anyhow::Result<()> {
    let format = deployment.log_format;
    init_tracing("info", format);
    if matches!(format, LogFormat::Json) {
        std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a thread panicked")));
    }
    let runtime = tokio::runtime::Runtime::new().context("cannot start the service's threads")?;
    let exporters = Exporters::start(runtime.handle())?;
    let served = runtime.block_on(async {
        let mut stop = pin!(stop_signal());
        let running: Running = tokio::select! {
            // The signals are caught before there is a Postgres to leave behind.
            biased;
            () = &mut stop => return Ok(()),
            started = running::deploy(options, deployment) => started?,
        };
        stop.await;
        running.shutdown().await
    });
    exporters.flush();
    // Dropping the runtime would wait for anything that blocks, such as looking up a host.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    served
}

/// What every request and match needs.
struct Shared {
    store: store::Store,
    /// For whatever an analyst can ask.
    reports: store::Store,
    replica: store::Replica,
    tokens: tokens::Tokens,
    levels: levels::Levels,
    /// The threads that replay moves.
    judges: workers::Workers,
    peers: peers::Peers,
    /// Present if the API is served over TLS.
    tls: Option<Arc<tls::Tls>>,
    feed: feed::Feed,
    metrics: Arc<metrics::Metrics>,
    traces: telemetry::Traces,
    /// Present if matches are recorded.
    recorder: Option<recorder::Recorder>,
    /// Cancelled when the service begins to stop.
    stopping: CancellationToken,
}
