//! Brings the schema up to date.

use std::time::Duration;

use anyhow::{Context, ensure};
use sqlx::migrate::MigrateError;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::time::{sleep, timeout};
use tracing::warn;

/// The oldest major version of Postgres that the schema runs on.
pub(in crate::server) const OLDEST_POSTGRES: u32 = 15;

/// A migration that cannot have its locks is tried this often, with this pause.
const MIGRATION_TRIES: u32 = 20;
const MIGRATION_PAUSE: Duration = Duration::from_secs(1);

/// Postgres's codes for a lock that was not had in time, and for a deadlock.
const LOCK_FAILURES: [&str; 2] = ["55P03", "40P01"];

const FIRST_CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn migrate(options: &PgConnectOptions) -> anyhow::Result<()> {
    let cannot_connect = || {
        let (host, port) = (options.get_host(), options.get_port());
        format!("cannot connect to Postgres at {host}:{port} (see DATABASE_URL)")
    };
    let connection = timeout(FIRST_CONNECTION_TIMEOUT, options.connect()).await;
    let mut connection = connection.with_context(cannot_connect)?.with_context(cannot_connect)?;

    let version = connection.server_version_num().map_or(OLDEST_POSTGRES, |number| number / 10_000);
    ensure!(
        version >= OLDEST_POSTGRES,
        "DATABASE_URL names Postgres {version}: Surefoot needs {OLDEST_POSTGRES} or later"
    );
    // Otherwise every start logs that the table of migrations exists already.
    sqlx::query("SET client_min_messages = warning").execute(&mut connection).await?;
    let mut outcome = Ok(());
    for _ in 0..MIGRATION_TRIES {
        outcome = surefoot_migrations::MIGRATOR.run_direct(None, &mut connection, false).await;
        let Err(MigrateError::ExecuteMigration(sqlx::Error::Database(error), _)) = &outcome else {
            break;
        };
        if !error.code().is_some_and(|code| LOCK_FAILURES.contains(&&*code)) {
            break;
        }
        warn!("a backup or a long query is in the way of updating the schema");
        sleep(MIGRATION_PAUSE).await;
    }
    outcome.context(
        "cannot update the schema: Surefoot needs a database of its own, which no newer version \
         has used, and the right to create tables in it",
    )?;
    Ok(connection.close().await?)
}
