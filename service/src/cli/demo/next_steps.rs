//! Commands to copy, and a link to open, while the demo keeps serving.

use std::path::{self, Path};

/// The token in the service's default data directory, as a shell works it out.
const DEFAULT_TOKEN_FILE: &str = r#""${XDG_DATA_HOME:-$HOME/.local/share}/surefoot/admin-token""#;

pub(super) fn describe(url: &str, data_dir: Option<&Path>, player: &str, token: &str) -> String {
    let token_file = data_dir.map(|directory| shell_path(&directory.join("admin-token")));
    let token_file = token_file.as_deref().unwrap_or(DEFAULT_TOKEN_FILE);
    // The program may not be on the PATH, and the other terminal may be in another directory.
    let surefoot = std::env::current_exe().map_or("surefoot".to_owned(), |path| shell_path(&path));
    format!(
        "
Serving at {url} until Ctrl-C. In another terminal, try:

  export SUREFOOT_SERVER={url}
  export SUREFOOT_TOKEN=$(cat {token_file})
  {surefoot} report {player}
  {surefoot} report {player} --json
  {surefoot} risk
  {surefoot} corrections
  {surefoot} level upload --help

Bots are playing now. This link signs you in to the dashboard as an analyst:

  {url}/#token={token}
"
    )
}

fn shell_path(path: &Path) -> String {
    let path = path::absolute(path).as_deref().unwrap_or(path).display().to_string();
    if path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return path;
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}
