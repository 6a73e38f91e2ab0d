//! Finds the Postgres server programs on this machine.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail};

use super::account::Account;
use crate::server::store::OLDEST_POSTGRES;

/// Directories whose entries with the given prefix each hold one version's `bin`: Debian's, Red
/// Hat's, and Homebrew's on Apple silicon, Intel and Linux.
const INSTALL_ROOTS: [(&str, &str); 5] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/home/linuxbrew/.linuxbrew/opt", "postgresql"),
];

/// The directory that holds `postgres` and `initdb`, of a version that `account` can run.
///
/// An existing cluster can be opened only by the major version that made it.
pub(super) async fn find(account: Account, cluster_version: Option<u32>) -> Result<PathBuf> {
    let mut unsuitable = String::new();
    for directory in candidates(account).await {
        let problem = match major_version(account, &directory).await {
            Some(found) if cluster_version.map_or(found >= OLDEST_POSTGRES, |v| v == found) => {
                return Ok(directory);
            }
            Some(found) => format!("is version {found}"),
            None => "cannot be run by the database's user".to_owned(),
        };
        unsuitable += &format!(" The one in {} {problem}.", directory.display());
    }
    let (wanted, debian, homebrew) = match cluster_version {
        Some(version) => (
            format!("{version}, which made the data directory's database,"),
            format!("postgresql-{version}"),
            format!("postgresql@{version}"),
        ),
        None => {
            (format!("{OLDEST_POSTGRES} or later"), "postgresql".into(), "postgresql@17".into())
        }
    };
    bail!(
        "the server programs of Postgres {wanted} were not found.{unsuitable} Install them \
         (`apt install {debian}` or `brew install {homebrew}`), add their directory to PATH, or \
         set DATABASE_URL to use an existing server"
    )
}

/// Directories that hold both programs: those on `PATH` first, then the newest installed.
async fn candidates(account: Account) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let configured = output(account, Path::new("pg_config"), "--bindir").await;
    let mut found = Vec::new();
    for directory in env::split_paths(&path)
        .chain(configured.map(|text| PathBuf::from(text.trim())))
        .chain(INSTALL_ROOTS.iter().flat_map(|(root, prefix)| installed_under(root, prefix)))
    {
        if let Ok(directory) = directory.canonicalize()
            && ["postgres", "initdb"].iter().all(|program| directory.join(program).is_file())
            && !found.contains(&directory)
        {
            found.push(directory);
        }
    }
    found
}

fn installed_under(root: &str, prefix: &str) -> Vec<PathBuf> {
    let mut versions: Vec<_> = (fs::read_dir(root).into_iter().flatten().flatten())
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path().join("bin"))
        .collect();
    versions.sort_by(|a, b| b.cmp(a));
    versions
}

async fn major_version(account: Account, directory: &Path) -> Option<u32> {
    parse_major_version(&output(account, &directory.join("postgres"), "--version").await?)
}

async fn output(account: Account, program: &Path, flag: &str) -> Option<String> {
    let output = account.command(program).arg(flag).output().await.ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The first number in `text`.
pub(super) fn parse_major_version(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_major_version_is_read_from_releases_betas_and_clusters() {
        assert_eq!(parse_major_version("postgres (PostgreSQL) 15.8 (Debian 15.8-0)\n"), Some(15));
        assert_eq!(parse_major_version("postgres (PostgreSQL) 18beta1"), Some(18));
        assert_eq!(parse_major_version("16\n"), Some(16));
        assert_eq!(parse_major_version("postgres"), None);
    }
}
