//! A running service with a database of its own, and what Linux says that it uses.

use std::fs::{self, File, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, SysconfVar, sysconf};
use serde_json::Value;
use tempfile::TempDir;

const START_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Service {
    binary: PathBuf,
    child: Child,
    address: String,
    folder: TempDir,
}

impl Service {
    pub(super) fn start(binary: &Path) -> Result<Self> {
        // Under root, Postgres runs as another user, who must be able to reach its directory.
        let folder =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir()?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
        let child = spawn(binary, &address, folder.path())?;
        let mut service = Self { binary: binary.to_owned(), child, address, folder };
        service.wait_until_ready()?;
        Ok(service)
    }

    /// The same database, under a process that has nothing in memory.
    pub(super) fn restart(&mut self) -> Result<()> {
        self.stop()?;
        self.child = spawn(&self.binary, &self.address, self.folder.path())?;
        self.wait_until_ready()
    }

    fn wait_until_ready(&mut self) -> Result<()> {
        let began = Instant::now();
        loop {
            let log = fs::read_to_string(self.path("log"))?;
            if log.contains(" ready ") {
                return Ok(());
            }
            let is_starting = self.child.try_wait()?.is_none() && began.elapsed() < START_TIMEOUT;
            ensure!(is_starting, "the service did not start:\n{log}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn stop(&mut self) -> Result<()> {
        if self.child.try_wait()?.is_none() {
            kill(Pid::from_raw(self.child.id().try_into()?), Signal::SIGTERM)?;
            self.child.wait()?;
        }
        Ok(())
    }

    /// A place for a file that goes away with the service.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a client command with these words and perhaps a file, and gives the JSON that it prints.
    pub(super) fn ask(&self, words: &str, file: Option<&Path>) -> Result<Value> {
        let output = Command::new(&self.binary)
            .args(words.split(' '))
            .args(file)
            .args(["--json", "--server", &self.address])
            .env("SUREFOOT_TOKEN", fs::read_to_string(self.path("data/admin-token"))?)
            .output()?;
        ensure!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub(super) fn database(&self) -> Result<postgres::Client> {
        let mut config = postgres::Config::new();
        config.host_path(self.path("data/postgres")).user("surefoot").dbname("postgres");
        Ok(config.connect(postgres::NoTls)?)
    }

    /// The service's own, in user and kernel mode. Postgres is not included.
    pub(super) fn cpu_seconds(&self) -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let (_, fields) = stat.rsplit_once(") ").context("/proc has another form")?;
        let ticks: Result<f64, _> = fields.split(' ').skip(11).take(2).map(str::parse::<f64>).sum();
        Ok(ticks? / sysconf(SysconfVar::CLK_TCK)?.context("there is no clock tick")? as f64)
    }

    pub(super) fn resident_kib(&self) -> Result<f64> {
        self.status("VmRSS:")
    }

    pub(super) fn peak_kib(&self) -> Result<f64> {
        self.status("VmHWM:")
    }

    fn status(&self, key: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix(key));
        Ok(line.context("/proc has another form")?.trim_end_matches("kB").trim().parse()?)
    }
}

fn spawn(binary: &Path, address: &str, folder: &Path) -> Result<Child> {
    let mut command = Command::new(binary);
    command.args(["serve", "--listen", address, "--ops-listen", "127.0.0.1:0", "--data-dir"]);
    command.arg(folder.join("data")).env_remove("DATABASE_URL").env_remove("SUREFOOT_RECORD");
    command.env("RUST_LOG", "info").stdin(Stdio::null()).stderr(File::create(folder.join("log"))?);
    command.spawn().with_context(|| format!("cannot run {}", binary.display()))
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
