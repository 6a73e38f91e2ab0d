//! The directory that holds the private cluster and its socket.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::net::UnixStream;
use tokio::time::{Instant, sleep};
use tracing::info;

use super::account::Account;

pub(super) const CLUSTER: &str = "cluster";

/// Nothing listens on it. It is only part of the socket's name.
pub(super) const PORT: u16 = 5432;
const SOCKET: &str = ".s.PGSQL.5432";

/// The longest path of a Unix socket, in bytes, on the strictest system (macOS).
const MAX_SOCKET_PATH: usize = 103;

/// How long an earlier Postgres gets to finish stopping.
const VACATE_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Only the database's user may enter the directory, and that is all that guards the socket.
pub(super) struct Home {
    path: PathBuf,
    ours: Handle,
}

impl Home {
    pub(super) fn open(path: PathBuf, account: Account) -> Result<Self> {
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
            // A copy or a restored backup may have other permissions.
            fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            account.take_ownership(&path)?;
            Handle::open(&path)
        };
        let ours = open().with_context(|| format!("cannot use {}", path.display()))?;
        ensure!(
            ours.path.join(SOCKET).as_os_str().len() <= MAX_SOCKET_PATH,
            "{} is too long a path for Postgres's socket: choose a shorter --data-dir",
            path.display()
        );
        Ok(Self { path, ours })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Where this process finds the socket.
    pub(super) fn socket_directory(&self) -> &Path {
        &self.ours.path
    }

    /// Waits until no earlier Postgres process is left, and returns a handle for the next one to
    /// inherit. Drop it once that has started.
    ///
    /// The handle is locked, and every process that Postgres forks shares it. So the lock is free
    /// exactly when they are all gone, which process ids cannot tell: they are reused, and zombies
    /// keep theirs.
    pub(super) async fn vacate(&self) -> Result<Handle> {
        let handle = Handle::open(&self.path)?;
        let deadline = Instant::now() + VACATE_TIMEOUT;
        let mut asked = false;
        while let Err(error) = handle.directory.try_lock() {
            if let TryLockError::Error(error) = error {
                return Err(error).with_context(|| format!("cannot lock {}", self.path.display()));
            }
            ensure!(
                Instant::now() < deadline,
                "an earlier Postgres is still using {}: stop it, and start again",
                self.path.display()
            );
            asked = asked || self.stop_orphan().await;
            sleep(POLL_INTERVAL).await;
        }
        for stale in [format!("{CLUSTER}/postmaster.pid"), format!("{SOCKET}.lock")] {
            let _ = fs::remove_file(self.path.join(stale));
        }
        fcntl(&handle.directory, FcntlArg::F_SETFD(FdFlag::empty()))?;
        Ok(handle)
    }

    /// Asks whatever listens on our socket to stop. Returns whether there was something.
    async fn stop_orphan(&self) -> bool {
        let socket = UnixStream::connect(self.ours.path.join(SOCKET)).await;
        let pid = socket.ok().and_then(|socket| socket.peer_cred().ok()?.pid());
        // It is 0 for a process in another container, and to `kill` that means our own group.
        let Some(pid) = pid.filter(|&pid| pid > 0) else { return false };
        info!(pid, "stopping the Postgres that an earlier run left behind");
        kill(Pid::from_raw(pid), Signal::SIGINT).is_ok()
    }
}

/// An open directory, and a path that reaches it from any process that holds it open.
///
/// On Linux that path is `/proc/self/fd/N`. It is short enough for any socket, and it lets an
/// unprivileged Postgres into this one directory even when it may not enter those above it.
pub(super) struct Handle {
    directory: File,
    pub(super) path: PathBuf,
}

impl Handle {
    fn open(path: &Path) -> io::Result<Self> {
        let directory = File::open(path)?;
        let by_descriptor = PathBuf::from(format!("/proc/self/fd/{}", directory.as_raw_fd()));
        let path = if by_descriptor.is_dir() { by_descriptor } else { path.to_owned() };
        Ok(Self { directory, path })
    }
}
