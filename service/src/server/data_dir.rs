//! The data directory, which belongs to one running service at a time.

use std::env;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};

const LOCK_FILE: &str = "lock";
const REPLICA_ID_FILE: &str = "replica-id";

/// An open data directory. The kernel frees its lock when the process ends, however it ends.
pub(super) struct DataDir {
    path: PathBuf,
    _lock: File,
}

impl DataDir {
    /// Opens `path` or the user's default directory, and creates it if need be.
    pub(super) fn open(path: Option<&Path>) -> Result<Self> {
        let path = match path {
            Some(path) => path::absolute(path).context("--data-dir is not a usable path")?,
            None => default_path()?,
        };
        let cannot_use =
            || format!("cannot use {} as the data directory (see --data-dir)", path.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&path).with_context(cannot_use)?;
        let lock = private_file().open(path.join(LOCK_FILE)).with_context(cannot_use)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(
                "another surefoot is using the data directory {}: stop it, or choose another \
                 with --data-dir",
                path.display()
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot_use),
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The name under which this directory's service holds leases. It outlives the process, so a
    /// restart takes its own matches back without waiting for their leases to expire.
    pub(super) fn replica_id(&self) -> Result<String> {
        if let Some(id) = self.read(REPLICA_ID_FILE)? {
            return Ok(id);
        }
        let id = random_hex::<8>()?;
        self.write(REPLICA_ID_FILE, &id)?;
        Ok(id)
    }

    /// The line in a small file, or `None` if the file is missing or blank.
    pub(super) fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.path.join(name);
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Some(text.trim().to_owned()).filter(|line| !line.is_empty())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// Replaces a small file, all at once, with one that only its owner can read.
    pub(super) fn write(&self, name: &str, line: &str) -> Result<()> {
        let (path, draft) = (self.path.join(name), self.path.join(format!("{name}.new")));
        let write = || {
            let _ = fs::remove_file(&draft);
            let mut file = private_file().create_new(true).open(&draft)?;
            writeln!(file, "{line}")?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Options that append to a file, and create it readable by its owner only.
pub(super) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.append(true).create(true).mode(0o600);
    options
}

/// `BYTES` bytes from the system's secure generator, in hexadecimal.
pub(super) fn random_hex<const BYTES: usize>() -> io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

fn default_path() -> Result<PathBuf> {
    env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".local/share")))
        .map(|data| data.join("surefoot"))
        .context("this user has no home directory: name a data directory with --data-dir")
}
