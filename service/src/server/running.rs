//! Starts the service's parts in order, and stops them in the reverse.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use sqlx::postgres::PgConnectOptions;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic_health::ServingStatus;
use tracing::{error, info, warn};

use super::data_dir::DataDir;
use super::feed::Feed;
use super::levels::Levels;
use super::matches::Matches;
use super::metrics::Metrics;
use super::peers::{self, Peers};
use super::postgres::PrivatePostgres;
use super::recorder::{self, Recorder};
use super::store::{Replica, Store};
use super::telemetry::Traces;
use super::tls::{self, Tls};
use super::tokens::{self, Tokens};
use super::workers::Workers;
use super::{Deployment, Options, Shared, api, housekeeping, listener, ops, webhooks};

/// How long matches get for their last writes. Kubernetes allows 30 s in all by default.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(20);

/// How long recordings then get to reach the disk.
const RECORDING_TIMEOUT: Duration = Duration::from_secs(5);

/// How long callers then get to read their last answers.
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(2);

/// A service that is taking requests.
pub(crate) struct Running {
    address: SocketAddr,
    admin_token: String,
    shared: Arc<Shared>,
    matches: Arc<Matches>,
    health: api::Health,
    tasks: JoinSet<()>,
    /// Closes the ports. They stay open while matches drain, so that probes get an answer.
    drained: CancellationToken,
    postgres: Option<PrivatePostgres>,
    _data_dir: DataDir,
}

/// Starts a lone service, with a private Postgres unless `DATABASE_URL` is set.
pub(crate) async fn start(options: Options) -> Result<Running> {
    deploy(options, Deployment::default()).await
}

pub(super) async fn deploy(options: Options, deployment: Deployment) -> Result<Running> {
    start_on(database_url()?, options, deployment).await
}

pub(super) async fn start_on(
    database: Option<PgConnectOptions>,
    options: Options,
    deployment: Deployment,
) -> Result<Running> {
    tls::choose_cryptography();
    let tls = Tls::load(&deployment.tls)?.map(Arc::new);
    let data_dir = DataDir::open(options.data_dir.as_deref())?;
    let recordings = options.record.as_deref();
    recordings.map(recorder::prepare).transpose()?;
    let api_port = bind(&options.listen, "--listen").await?;
    let ops_port = bind(&options.ops_listen, "--ops-listen").await?;
    let (address, ops_address) = (api_port.local_addr()?, ops_port.local_addr()?);

    let (database, postgres) = match database {
        Some(database) => (database, None),
        None => {
            let postgres = PrivatePostgres::start(data_dir.path()).await?;
            (postgres.connect_options(), Some(postgres))
        }
    };
    let connected = connect(database, &data_dir, address, recordings, &deployment, tls.clone());
    let (shared, admin_token) = match connected.await {
        Ok(connected) => connected,
        Err(error) => {
            if let Some(postgres) = postgres {
                let _ = postgres.stop().await;
            }
            return Err(error);
        }
    };
    let matches = Matches::new(Arc::clone(&shared));
    let (routes, health) = api::routes(&shared, &matches)?;
    health.set(ServingStatus::Serving).await;

    let drained = CancellationToken::new();
    let mut tasks = JoinSet::new();
    tasks.spawn(listener::serve(api_port, tls, routes, drained.clone()));
    tasks.spawn(serve_ops(ops_port, Arc::clone(&shared), drained.clone()));
    tasks.spawn(housekeeping::run(Arc::clone(&shared), deployment.retention));
    tasks.spawn(webhooks::deliver(Arc::clone(&shared)));
    let directory = data_dir.path().display();
    info!(listen = %address, ops_listen = %ops_address, data_dir = %directory, "ready");
    Ok(Running {
        address,
        admin_token,
        shared,
        matches,
        health,
        tasks,
        drained,
        postgres,
        _data_dir: data_dir,
    })
}

impl Running {
    /// Where gRPC and gRPC-Web are served.
    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn admin_token(&self) -> &str {
        &self.admin_token
    }

    #[cfg(test)]
    pub(super) fn metrics(&self) -> String {
        self.shared.metrics.render()
    }

    /// Makes every judged batch durable, gives up the leases, and stops the private Postgres.
    pub(crate) async fn shutdown(mut self) -> Result<()> {
        info!("stopping");
        self.health.set(ServingStatus::NotServing).await;
        self.shared.stopping.cancel();
        if timeout(DRAIN_TIMEOUT, self.matches.drained()).await.is_err() {
            warn!("gave up waiting for the database; senders will resend what is not durable");
        }
        if let Some(recorder) = &self.shared.recorder
            && timeout(RECORDING_TIMEOUT, recorder.flush()).await.is_err()
        {
            warn!("gave up waiting for the disk; recordings will lack their last batches");
        }
        self.drained.cancel();
        let finished = async { while self.tasks.join_next().await.is_some() {} };
        let _ = timeout(HANG_UP_TIMEOUT, finished).await;
        self.tasks.shutdown().await;

        tokio::join!(self.shared.store.close(), self.shared.reports.close());
        if let Some(postgres) = self.postgres {
            postgres.stop().await?;
        }
        info!("stopped");
        Ok(())
    }
}

/// Opens the store, and loads from it what requests need. Also returns the admin token.
async fn connect(
    database: PgConnectOptions,
    data_dir: &DataDir,
    address: SocketAddr,
    recordings: Option<&Path>,
    deployment: &Deployment,
    tls: Option<Arc<Tls>>,
) -> Result<(Arc<Shared>, String)> {
    let metrics = Arc::new(Metrics::new());
    let store = Store::open(database, Arc::clone(&metrics)).await?;
    let address = peers::own_address(deployment.advertise.as_deref(), address, &store).await?;
    let replica = Replica { id: data_dir.replica_id()?, address };
    store.release_matches_of(&replica).await.context("cannot give up the last run's matches")?;
    let admin_token = match &deployment.admin_token_file {
        Some(file) => tokens::adopt_admin_token(file, &store).await?,
        None => tokens::establish_admin_token(data_dir, &replica.id, &store).await?,
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let record = |into| Recorder::start(into, store.clone(), metrics.recording_failures.clone());
    let shared = Shared {
        recorder: recordings.map(record).transpose()?,
        tokens: Tokens::load(store.clone(), deployment.quotas).await?,
        levels: Levels::new(store.clone()),
        judges: Workers::new(cores, "the judge failed, and the match has been closed"),
        peers: Peers::new(tls.clone(), Arc::clone(&metrics)),
        feed: Feed::default(),
        reports: store.for_reports(),
        traces: Traces::new(),
        stopping: CancellationToken::new(),
        tls,
        replica,
        store,
        metrics,
    };
    Ok((Arc::new(shared), admin_token))
}

async fn bind(address: &str, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address} (choose another HOST:PORT with {flag}; port 0 is any)")
    })
}

/// No error here quotes the URL, which may hold a password.
fn database_url() -> Result<Option<PgConnectOptions>> {
    let Some(url) = env::var_os("DATABASE_URL").filter(|url| !url.is_empty()) else {
        return Ok(None);
    };
    const FORM: &str = "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE, \
                        with special characters percent-encoded; unset it for a private database";
    let url = url.to_str().context(FORM)?;
    ensure!(url.starts_with("postgres://") || url.starts_with("postgresql://"), FORM);
    url.parse().ok().context(FORM).map(Some)
}

async fn serve_ops(port: TcpListener, shared: Arc<Shared>, drained: CancellationToken) {
    let served = axum::serve(port, ops::routes(shared));
    if let Err(error) = served.with_graceful_shutdown(drained.cancelled_owned()).await {
        error!(%error, "the port for probes and metrics has failed");
    }
}
