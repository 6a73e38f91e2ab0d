//! Creates and starts the private cluster.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection};
use tokio::process::{Child, Command};
use tokio::time::sleep;
use tracing::info;

use super::account::Account;
use super::home::{CLUSTER, Home, PORT};
use super::programs;
use crate::server::data_dir::private_file;

const USER: &str = "surefoot";
const DATABASE: &str = "postgres";

/// Where `initdb` works, so that a cluster appears whole or not at all.
const DRAFT: &str = "cluster.new";

/// Postgres's code for a connection that comes before it has started or recovered.
const STILL_STARTING: &str = "57P03";

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const LOG_LINES_QUOTED: usize = 6;

pub(super) struct Cluster {
    home: Home,
    account: Account,
    programs: PathBuf,
    log: PathBuf,
}

impl Cluster {
    /// Finds the cluster in `data_dir`, or creates it.
    pub(super) async fn open(data_dir: &Path) -> Result<Self> {
        let path = data_dir.join("postgres");
        let account = Account::choose(&path)?;
        let home = Home::open(path, account)?;
        let version = fs::read_to_string(home.path().join(CLUSTER).join("PG_VERSION")).ok();
        let version = version.as_deref().and_then(programs::parse_major_version);
        let programs = programs::find(account, version).await?;

        let cluster = Self { home, account, programs, log: data_dir.join("postgres.log") };
        if version.is_none() {
            cluster.create().await?;
        }
        Ok(cluster)
    }

    pub(super) fn connect_options(&self) -> PgConnectOptions {
        PgConnectOptions::new_without_pgpass()
            .socket(self.home.socket_directory())
            .port(PORT)
            .ssl_mode(PgSslMode::Disable)
            .username(USER)
            .database(DATABASE)
    }

    async fn create(&self) -> Result<()> {
        info!(directory = %self.home.path().display(), "creating the private database");
        let handle = self.home.vacate().await?;
        let (draft, cluster) = (self.home.path().join(DRAFT), self.home.path().join(CLUSTER));
        let _ = fs::remove_dir_all(&draft);

        let mut initdb = self.account.command(self.programs.join("initdb"));
        initdb.arg("--pgdata").arg(handle.path.join(DRAFT)).args(["--username", USER]);
        initdb.args(["--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"]);
        initdb.args(["--data-checksums", "--no-instructions"]);
        let status = self.spawn(initdb)?.exited().await?;
        if !status.success() {
            return Err(self.failure("initdb", status));
        }
        fs::rename(&draft, &cluster)
            .and_then(|()| File::open(self.home.path())?.sync_all())
            .with_context(|| format!("cannot create {}", cluster.display()))
    }

    /// Starts the server, and waits until it has recovered and takes connections.
    pub(super) async fn start(&self) -> Result<Process> {
        let handle = self.home.vacate().await?;
        // The quotes keep a path with spaces or commas in one piece.
        let mut sockets = OsString::from("--unix_socket_directories=\"");
        sockets.extend([handle.path.as_os_str(), "\"".as_ref()]);

        let mut postgres = self.account.command(self.programs.join("postgres"));
        postgres.arg("-D").arg(handle.path.join(CLUSTER)).arg(sockets);
        postgres.arg(format!("--port={PORT}"));
        postgres.args(["--listen_addresses=", "--unix_socket_permissions=0700"]);
        postgres.args(["--cluster_name=surefoot", "--log_checkpoints=off"]);
        let mut server = self.spawn(postgres)?;
        drop(handle);

        tokio::select! {
            ready = self.accepts_connections() => ready.map(|()| server),
            status = server.exited() => Err(self.failure("Postgres", status?)),
        }
    }

    async fn accepts_connections(&self) -> Result<()> {
        loop {
            match self.connect_options().connect().await {
                Ok(connection) => return Ok(connection.close().await?),
                Err(sqlx::Error::Database(refusal))
                    if refusal.code().is_none_or(|code| code != STILL_STARTING) =>
                {
                    bail!("the private Postgres refuses connections: {}", refusal.message())
                }
                Err(_) => sleep(POLL_INTERVAL).await,
            }
        }
    }

    fn spawn(&self, mut command: Command) -> Result<Process> {
        let log = private_file().open(&self.log);
        let log = log.with_context(|| format!("cannot write {}", self.log.display()))?;
        let child = command.stdout(log.try_clone()?).stderr(log).spawn();
        let program = command.as_std().get_program();
        Ok(Process(child.with_context(|| format!("cannot run {}", program.display()))?))
    }

    fn failure(&self, program: &str, status: ExitStatus) -> anyhow::Error {
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        let last = lines[lines.len().saturating_sub(LOG_LINES_QUOTED)..].join("\n  ");
        anyhow!("{program} failed ({status}). {} ends:\n  {last}", self.log.display())
    }
}

/// A Postgres program that is asked to stop when dropped, so that no early return leaves it behind.
pub(super) struct Process(Child);

impl Process {
    pub(super) async fn exited(&mut self) -> Result<ExitStatus> {
        self.0.wait().await.context("cannot wait for Postgres")
    }

    /// Asks for a fast shutdown: Postgres ends its sessions, writes a checkpoint and exits.
    pub(super) fn interrupt(&self) {
        if let Some(pid) = self.0.id() {
            let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGINT);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.interrupt();
    }
}
