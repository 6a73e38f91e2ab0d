//! The user that Postgres runs as.

use std::ffi::OsStr;
use std::process::Stdio;
use std::{env, fs, io, os::unix::fs::MetadataExt, path::Path};

use anyhow::{Context, Result};
use nix::unistd::{Uid, User};
use tokio::process::Command;

/// Who runs Postgres for root, best first.
const UNPRIVILEGED_USERS: [&str; 3] = ["postgres", "_postgres", "nobody"];

/// All that Postgres gets of our environment, which may hold secrets and misleading `PG*` settings.
const KEPT_VARIABLES: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

/// Postgres refuses to run as root, so root lends it another user.
#[derive(Debug, Clone, Copy)]
pub(super) enum Account {
    Ours,
    Other { uid: u32, gid: u32 },
}

impl Account {
    /// The account for the cluster in `directory`, which need not exist yet.
    pub(super) fn choose(directory: &Path) -> Result<Self> {
        if !Uid::effective().is_root() {
            return Ok(Self::Ours);
        }
        if let Ok(existing) = fs::metadata(directory)
            && existing.uid() != 0
        {
            return Ok(Self::Other { uid: existing.uid(), gid: existing.gid() });
        }
        UNPRIVILEGED_USERS
            .iter()
            .filter_map(|name| User::from_name(name).ok().flatten())
            .find(|user| !user.uid.is_root())
            .map(|user| Self::Other { uid: user.uid.as_raw(), gid: user.gid.as_raw() })
            .context(
                "Postgres will not run as root, and there is no user `postgres` or `nobody`: add \
                 one, run as another user, or set DATABASE_URL",
            )
    }

    pub(super) fn take_ownership(self, path: &Path) -> io::Result<()> {
        match self {
            Self::Ours => Ok(()),
            Self::Other { uid, gid } => std::os::unix::fs::chown(path, Some(uid), Some(gid)),
        }
    }

    /// A command that runs as this account.
    pub(super) fn command(self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .env("LC_ALL", "C")
            .current_dir("/")
            .stdin(Stdio::null())
            // Ctrl-C goes to the terminal's process group. Postgres must outlive our last write.
            .process_group(0);
        if let Self::Other { uid, gid } = self {
            command.uid(uid).gid(gid);
        }
        command
    }
}
