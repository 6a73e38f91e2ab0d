//! Who may call the API.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;
use std::{fs, io, mem};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tracing::{info, warn};

use super::caller::Bearer;
use super::data_dir::{DataDir, random_hex};
use super::options::Quotas;
use super::store::{Store, TokenHash, TokenRecord};

pub(super) const ADMIN_TOKEN_FILE: &str = "admin-token";

/// Tokens are stored with a fast hash, which is safe only for ones too long to guess.
const MIN_TOKEN_LENGTH: usize = 32;

/// How long the bearer of an unknown token waits for the list to be read again.
const REFRESH_WAIT: Duration = Duration::from_secs(1);

/// The name of the token in `--admin-token-file`.
const SHARED_ADMIN: &str = "admin";

/// The tokens in force. The list is kept in memory, so that it holds while the database is away.
pub(super) struct Tokens {
    store: Store,
    quotas: Quotas,
    in_force: RwLock<HashMap<TokenHash, Arc<Bearer>>>,
    /// When the latest refresh began. It is locked during one, so a flood of wrong tokens keeps
    /// one database connection busy at most.
    refreshed: Mutex<Instant>,
}

impl Tokens {
    pub(super) async fn load(store: Store, quotas: Quotas) -> Result<Self> {
        let records = store.tokens_in_force().await.context("cannot read the tokens")?;
        let refreshed = Mutex::new(Instant::now());
        let tokens = Self { store, quotas, in_force: RwLock::default(), refreshed };
        tokens.replace(records);
        Ok(tokens)
    }

    pub(super) async fn bearer_of(&self, token: &str) -> Option<Arc<Bearer>> {
        let hash = hash(token);
        if let Some(bearer) = self.get(&hash) {
            return Some(bearer);
        }
        // Another replica may have issued it a moment ago.
        let _ = timeout(REFRESH_WAIT, self.refresh()).await;
        self.get(&hash)
    }

    /// Reads the list again. If the database is away, the old list stays.
    pub(super) async fn refresh(&self) {
        let asked = Instant::now();
        let mut refreshed = self.refreshed.lock().await;
        if *refreshed > asked {
            return;
        }
        *refreshed = Instant::now();
        if let Ok(records) = self.store.tokens_in_force().await {
            self.replace(records);
        }
    }

    /// A token that is unchanged keeps its streams, and what it has used of its rates.
    fn replace(&self, records: Vec<TokenRecord>) {
        let mut in_force = self.in_force.write().unwrap_or_else(PoisonError::into_inner);
        let mut old = mem::take(&mut *in_force);
        for record in records {
            let bearer = match old.entry(record.hash) {
                Entry::Occupied(known) if known.get().token == record => known.remove(),
                _ => Arc::new(Bearer::new(record, self.quotas)),
            };
            in_force.insert(bearer.token.hash, bearer);
        }
        old.values().for_each(|bearer| bearer.revoked.cancel());
    }

    fn get(&self, hash: &TokenHash) -> Option<Arc<Bearer>> {
        self.in_force.read().unwrap_or_else(PoisonError::into_inner).get(hash).cloned()
    }
}

/// Makes the token in `file` the admin token that replicas share, and returns it.
pub(super) async fn adopt_admin_token(file: &Path, store: &Store) -> Result<String> {
    let text = fs::read_to_string(file)
        .with_context(|| format!("cannot read {} (see --admin-token-file)", file.display()))?;
    let token = text.trim_start_matches('\u{feff}').trim();
    check_form(token, file, "put a random one there")?;
    if !register(store, SHARED_ADMIN, token).await? {
        // A replica with the old file may restart in the middle of a change of token.
        warn!(file = %file.display(), "the admin token has been revoked, and stays so");
    }
    Ok(token.to_owned())
}

/// Makes the data directory's admin token valid in the database, and returns it.
///
/// The file is the authority: a new database learns its token, and if the file has been deleted or
/// edited, the token that it held is revoked. Other data directories' tokens are left alone.
pub(super) async fn establish_admin_token(
    data_dir: &DataDir,
    replica_id: &str,
    store: &Store,
) -> Result<String> {
    let name = format!("admin-{replica_id}");
    let path = data_dir.path().join(ADMIN_TOKEN_FILE);
    if let Some(token) = data_dir.read(ADMIN_TOKEN_FILE)? {
        check_form(&token, &path, "delete it to have a new token made")?;
        if register(store, &name, &token).await? {
            return Ok(token);
        }
    }
    let token = new_token()?;
    data_dir.write(ADMIN_TOKEN_FILE, &token)?;
    register(store, &name, &token).await?;
    info!(file = %path.display(), "wrote a new admin token");
    Ok(token)
}

/// Returns whether the token is in force.
async fn register(store: &Store, name: &str, token: &str) -> Result<bool> {
    store.set_admin_token(name, &hash(token)).await.context("cannot store the admin token")
}

fn check_form(token: &str, file: &Path, remedy: &str) -> Result<()> {
    ensure!(
        token.len() >= MIN_TOKEN_LENGTH && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "{} must hold one word of at least {MIN_TOKEN_LENGTH} ASCII characters: {remedy}",
        file.display()
    );
    Ok(())
}

/// Whether a replica might take a token of this name for its own, and so revoke it.
pub(super) fn is_reserved(name: &str) -> bool {
    let is_replica_id = |id: &str| id.len() == 16 && id.bytes().all(|it| it.is_ascii_hexdigit());
    name == SHARED_ADMIN || name.strip_prefix("admin-").is_some_and(is_replica_id)
}

pub(super) fn new_token() -> io::Result<String> {
    Ok(format!("surefoot_{}", random_hex::<32>()?))
}

pub(super) fn hash(token: &str) -> TokenHash {
    Sha256::digest(token).into()
}
