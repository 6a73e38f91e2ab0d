//! The private Postgres that the service runs when it is given no `DATABASE_URL`.

mod account;
mod cluster;
mod home;
mod programs;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::postgres::PgConnectOptions;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use tracing::{error, info, warn};

use self::cluster::{Cluster, Process};

/// The pause before a restart. It doubles, up to the longest, while restarts fail.
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

const STOP_TIMEOUT: Duration = Duration::from_secs(60);

/// A running cluster, which is started again whenever it dies.
pub(super) struct PrivatePostgres {
    options: PgConnectOptions,
    stop: oneshot::Sender<()>,
    supervisor: AbortOnDropHandle<()>,
}

impl PrivatePostgres {
    /// Starts the cluster in `data_dir`, which the caller has locked.
    pub(super) async fn start(data_dir: &Path) -> Result<Self> {
        let cluster = Cluster::open(data_dir).await?;
        let server = cluster.start().await?;
        let options = cluster.connect_options();
        let (stop, stopped) = oneshot::channel();
        let supervisor = AbortOnDropHandle::new(tokio::spawn(supervise(cluster, server, stopped)));
        Ok(Self { options, stop, supervisor })
    }

    pub(super) fn connect_options(&self) -> PgConnectOptions {
        self.options.clone()
    }

    /// Shuts the cluster down cleanly, and waits for that.
    pub(super) async fn stop(self) -> Result<()> {
        let _ = self.stop.send(());
        let stopped = timeout(STOP_TIMEOUT, self.supervisor).await;
        Ok(stopped.context("Postgres is still shutting down")??)
    }
}

async fn supervise(cluster: Cluster, mut server: Process, mut stop: oneshot::Receiver<()>) {
    loop {
        tokio::select! {
            _ = &mut stop => break,
            _ = server.exited() => warn!("the private Postgres has died; starting it again"),
        }
        tokio::select! {
            _ = &mut stop => return,
            restarted = restart(&cluster) => server = restarted,
        }
        info!("the private Postgres is running again");
    }
    server.interrupt();
    let _ = server.exited().await;
}

async fn restart(cluster: &Cluster) -> Process {
    let mut pause = FIRST_PAUSE;
    loop {
        sleep(pause).await;
        match cluster.start().await {
            Ok(server) => return server,
            Err(error) => error!("{error:#}"),
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
