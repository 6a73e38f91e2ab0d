//! Everything that is read from or written to Postgres.

mod agreement;
mod assets;
mod audit;
pub(super) mod cases;
mod clips;
mod corrections;
mod episodes;
mod faults;
mod feed;
mod findings;
mod hearings;
mod incidents;
mod leases;
mod matches;
pub(super) mod overview;
mod privacy;
mod reading;
mod reports;
mod retention;
mod risk;
mod schema;
mod tokens;
mod webhooks;
mod writing;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgPoolOptions};
use sqlx::query::Query;
use sqlx::{ConnectOptions, Connection, PgPool, Postgres};
use tokio::time::timeout;
use tracing::{info, warn};

pub(super) use self::agreement::{AgreementCounts, AgreementRow};
pub(super) use self::assets::NamedProfile;
pub(super) use self::clips::IncidentFile;
pub(super) use self::corrections::EpisodeFilter;
pub(super) use self::episodes::EpisodeRow;
pub(super) use self::feed::{Ends, Stretch};
pub(super) use self::findings::{Commit, Counts, MinuteRow, Write};
pub(super) use self::hearings::{Hearing, KnownFault, Subject};
pub(super) use self::incidents::{IncidentRow, NoteRow};
pub(super) use self::leases::{Checkpoint, Claim, Fenced, LEASE, Lease, Replica};
pub(super) use self::matches::{MatchRecord, MatchSetup};
pub(super) use self::reading::{Filter, Page, Period};
pub(super) use self::schema::OLDEST_POSTGRES;
pub(super) use self::tokens::{TokenHash, TokenRecord};
pub(super) use self::webhooks::{Delivery, WebhookRecord};
use super::metrics::Metrics;

/// Reports have connections of their own, so that no number of slow ones can keep a match unwritten.
const MATCH_CONNECTIONS: u32 = 10;
const REPORT_CONNECTIONS: u32 = 6;

/// How long a caller waits to hear that the database is away.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);

/// Longer than any healthy operation, the transfer of the largest level included.
const OPERATION_TIMEOUT: Duration = Duration::from_secs(60);

/// A replica that freezes in a transaction holds its match's row, and so would block the replica
/// that takes over. This ends its session before the lease expires. Compiling the queries on
/// `reviewed_incidents` takes about a second each time, which is more than it saves. A statement
/// runs on after its caller has gone, and so has a limit of its own.
const SESSION_SETUP: &str =
    "SELECT set_config('idle_in_transaction_session_timeout', '15s', false),
            set_config('jit', 'off', false),
            set_config('statement_timeout', '60s', false)";

/// An operation failed, and has been logged. A write may have happened all the same.
#[derive(Debug, thiserror::Error)]
pub(super) enum StoreError {
    #[error("{0}")]
    Failed(sqlx::Error),
    #[error("the database did not answer in time")]
    TimedOut,
}

impl StoreError {
    /// Whether it is a value that Postgres cannot take, so that trying again is of no use.
    pub(super) fn is_about_the_data(&self) -> bool {
        let Self::Failed(sqlx::Error::Database(error)) = self else { return false };
        error.code().is_some_and(|code| code.starts_with("22") || code.starts_with("23"))
    }
}

type Result<T> = std::result::Result<T, StoreError>;

/// A pool of connections. Clones share it.
#[derive(Clone)]
pub(super) struct Store {
    pool: PgPool,
    metrics: Arc<Metrics>,
    /// `None` for reports, whose waits say only that there are many of them.
    away: Option<Arc<AtomicBool>>,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub(super) async fn open(
        options: PgConnectOptions,
        metrics: Arc<Metrics>,
    ) -> anyhow::Result<Self> {
        let options = options.application_name("surefoot").disable_statement_logging();
        schema::migrate(&options).await?;
        let pool = pool_of(MATCH_CONNECTIONS, options);
        metrics.database_up.set(1);
        let store = Self { pool, metrics, away: Some(Arc::default()) };
        store.make_partitions_ahead().await.context("cannot create partitions")?;
        Ok(store)
    }

    /// The same database, through the connections for reports. Call it once.
    pub(super) fn for_reports(&self) -> Self {
        let pool = pool_of(REPORT_CONNECTIONS, (*self.pool.connect_options()).clone());
        Self { pool, metrics: Arc::clone(&self.metrics), away: None }
    }

    pub(super) async fn ping(&self) -> Result<()> {
        self.attempt(async { sqlx::query("SELECT").execute(&self.pool).await.map(drop) }).await
    }

    /// This machine's address as the database sees it, unless they talk over a Unix socket.
    pub(super) async fn own_ip(&self) -> Result<Option<String>> {
        self.attempt(sqlx::query_scalar("SELECT host(inet_client_addr())").fetch_one(&self.pool))
            .await
    }

    /// Whether the latest operation could not reach the database.
    pub(super) fn is_away(&self) -> bool {
        self.away.as_ref().is_some_and(|away| away.load(Ordering::Relaxed))
    }

    pub(super) async fn close(&self) {
        let _ = timeout(ACQUIRE_TIMEOUT, self.pool.close()).await;
    }

    /// Records whether the database is away, and says whether that is news.
    fn notes_change(&self, is_away: bool) -> bool {
        let Some(away) = &self.away else { return false };
        self.metrics.database_up.set((!is_away).into());
        away.swap(is_away, Ordering::Relaxed) != is_away
    }

    async fn changes_a_row(&self, statement: Query<'_, Postgres, PgArguments>) -> Result<bool> {
        Ok(self.attempt(statement.execute(&self.pool)).await?.rows_affected() > 0)
    }

    /// Bounds, counts and logs one operation. An outage is logged once, however much fails in it.
    async fn attempt<T>(&self, operation: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        let error = match timeout(OPERATION_TIMEOUT, operation).await {
            Ok(Ok(value)) => {
                if self.notes_change(false) {
                    info!("the database is back");
                }
                return Ok(value);
            }
            Ok(Err(error)) => StoreError::Failed(error),
            Err(_) => StoreError::TimedOut,
        };
        self.metrics.database_errors.inc();
        if !matches!(error, StoreError::Failed(sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut)) {
            warn!(%error, "a database operation failed");
        } else if self.notes_change(true) {
            warn!(%error, "the database is away; open matches are still being judged");
        }
        Err(error)
    }
}

fn pool_of(connections: u32, options: PgConnectOptions) -> PgPool {
    PgPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .after_connect(|connection, _| {
            Box::pin(async { sqlx::query(SESSION_SETUP).execute(connection).await.map(drop) })
        })
        // Each would keep room for the largest checkpoint that it has ever written.
        .after_release(|connection, _| {
            connection.shrink_buffers();
            Box::pin(async { Ok(true) })
        })
        .connect_lazy_with(options)
}
