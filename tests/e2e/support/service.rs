//! Runs `surefoot serve`.

use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::{NamedTempFile, TempDir};

use super::process::Process;
use super::{Client, eventually, get};

static BINARY: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("SUREFOOT_TEST_BINARY").map_or_else(build, PathBuf::from));

/// Cargo builds a binary only for the tests of its own package.
fn build() -> PathBuf {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--package", "surefoot", "--message-format", "json-render-diagnostics"])
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "surefoot does not build");
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .find_map(|message| message.unwrap()["executable"].as_str().map(PathBuf::from))
        .unwrap()
}

/// The binary, untouched by the settings of whoever runs the tests.
pub(crate) fn surefoot() -> Command {
    let mut command = Command::new(&*BINARY);
    command.env_clear();
    command
}

/// A data directory and an environment, in which services can be started one after another.
#[derive(Clone)]
pub(crate) struct Host {
    pub(crate) data_dir: PathBuf,
    variables: Vec<(&'static str, String)>,
    scratch: Arc<Scratch>,
}

impl Host {
    /// Its data directory is inside one that only we may enter, as a home directory often is.
    pub(crate) fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        fs::set_permissions(&scratch, fs::Permissions::from_mode(0o700)).unwrap();
        let data_dir = scratch.path().join("data");
        Self { data_dir, variables: Vec::new(), scratch: Arc::new(Scratch(scratch)) }
    }

    pub(crate) fn with(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.variables.push((variable, value.to_string()));
        self
    }

    pub(crate) async fn start(&self) -> Service {
        let mut process = self.spawn();
        let ready = eventually("the service is ready", async || {
            assert!(process.child.try_wait().unwrap().is_none(), "the service has exited");
            let log = process.log();
            let mut lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            lines.find(|line| line.contains("ops_listen")).map(str::to_owned)
        })
        .await;
        // In JSON too.
        let ready = ready.replace("\":\"", "=").replace(['"', ','], " ");
        let field = |name| ready.split(' ').find_map(|word| word.strip_prefix(name)).unwrap();
        let given = self.variables.iter().find(|(name, _)| *name == "SUREFOOT_ADMIN_TOKEN_FILE");
        let file = given.map_or(self.data_dir.join("admin-token"), |(_, file)| file.into());
        let token = fs::read_to_string(file).unwrap();
        Service {
            address: field("listen=").parse().unwrap(),
            ops_address: field("ops_listen=").parse().unwrap(),
            token: token.trim().to_owned(),
            process,
            host: self.clone(),
        }
    }

    /// What a service says as it refuses to start.
    pub(crate) async fn fail_to_start(&self) -> String {
        let mut process = self.spawn();
        assert_eq!(process.exited().await.code(), Some(2));
        process.log()
    }

    pub(crate) fn spawn(&self) -> Process {
        let log = NamedTempFile::new_in(&self.scratch.0).unwrap();
        let child = Command::new(&*BINARY)
            .arg("serve")
            .env_remove("DATABASE_URL")
            .env_remove("RUST_LOG")
            .env("SUREFOOT_LISTEN", "127.0.0.1:0")
            .env("SUREFOOT_OPS_LISTEN", "127.0.0.1:0")
            .env("SUREFOOT_DATA_DIR", &self.data_dir)
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::null())
            .stderr(log.reopen().unwrap())
            // As a shell would, so that a test can press Ctrl-C.
            .process_group(0)
            .spawn()
            .unwrap();
        Process { child, log }
    }

    /// The process id of the private Postgres.
    pub(crate) fn postgres(&self) -> Option<Pid> {
        postmaster_in(&self.data_dir)
    }

    /// A URL for `database` in the private Postgres.
    pub(crate) fn database_url(&self, database: &str) -> String {
        let sockets = self.data_dir.join("postgres");
        format!("postgres://surefoot@localhost:5432/{database}?host={}", sockets.display())
    }

    /// Another data directory, whose services use this one's database.
    pub(crate) fn replica(&self) -> Self {
        Self::new().with("DATABASE_URL", self.database_url("postgres"))
    }

    /// Runs statements in the private Postgres.
    pub(crate) async fn execute(&self, sql: &str) {
        let mut connection = PgConnection::connect(&self.database_url("postgres")).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    }

    /// The one number that a query gives, in the private Postgres.
    pub(crate) async fn number(&self, query: &str) -> i64 {
        let mut connection = PgConnection::connect(&self.database_url("postgres")).await.unwrap();
        sqlx::query_scalar(AssertSqlSafe(query)).fetch_one(&mut connection).await.unwrap()
    }
}

fn postmaster_in(data_dir: &Path) -> Option<Pid> {
    let file = fs::read_to_string(data_dir.join("postgres/cluster/postmaster.pid")).ok()?;
    file.lines().next()?.parse().ok().map(Pid::from_raw)
}

struct Scratch(TempDir);

impl Drop for Scratch {
    /// Ends the Postgres that a test leaves if it fails between killing a service and restarting it.
    fn drop(&mut self) {
        let orphan = postmaster_in(&self.0.path().join("data"));
        // One test forges the file with our own id.
        if let Some(orphan) = orphan.filter(|&pid| pid != Pid::this()) {
            let _ = kill(orphan, Signal::SIGQUIT);
        }
    }
}

/// A service that is ready.
pub(crate) struct Service {
    pub(crate) address: SocketAddr,
    pub(crate) ops_address: SocketAddr,
    pub(crate) token: String,
    pub(crate) process: Process,
    pub(crate) host: Host,
}

impl Service {
    /// A service with a new private Postgres.
    pub(crate) async fn start() -> Self {
        Host::new().start().await
    }

    pub(crate) fn client(&self) -> Client {
        Client::new(self.address, &self.token)
    }

    /// A client with a new token.
    pub(crate) fn client_as(&self, name: &str, role: &str) -> Client {
        Client::new(self.address, &self.new_token(name, role))
    }

    pub(crate) fn new_token(&self, name: &str, role: &str) -> String {
        self.command(&["token", "create", name, "--role", role]).trim().to_owned()
    }

    /// The value of one line of `/metrics`.
    pub(crate) async fn metric(&self, series: &str) -> f64 {
        let (_, page) = get(self.ops_address, "/metrics").await;
        let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("{series} is not in\n{page}")).parse().unwrap()
    }

    pub(crate) fn cli(&self, arguments: &[&str]) -> Command {
        let mut command = surefoot();
        command.env("SUREFOOT_SERVER", self.address.to_string()).env("SUREFOOT_TOKEN", &self.token);
        command.args(arguments);
        command
    }

    /// What a client command says as it fails.
    pub(crate) fn failure(&self, arguments: &[&str]) -> String {
        let output = self.cli(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    /// What a client command prints, which must succeed.
    pub(crate) fn command(&self, arguments: &[&str]) -> String {
        let output = self.cli(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.command(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Presses Ctrl-C, and expects a clean exit.
    pub(crate) async fn stop(mut self) -> Host {
        self.process.signal(Signal::SIGINT);
        assert!(self.process.exited().await.success());
        self.host
    }

    pub(crate) async fn kill(mut self) -> Host {
        self.process.signal(Signal::SIGKILL);
        self.process.exited().await;
        self.host
    }
}
