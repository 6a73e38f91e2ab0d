//! Who may call the API.

use std::collections::HashSet;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tracing::info;

use super::data_dir::{DataDir, random_hex};
use super::store::{Store, TokenHash};

pub(super) const ADMIN_TOKEN_FILE: &str = "admin-token";

/// Tokens are stored with a fast hash, which is safe only for ones too long to guess.
const MIN_TOKEN_LENGTH: usize = 32;

/// How long the bearer of an unknown token waits for the list to be read again.
const REFRESH_WAIT: Duration = Duration::from_secs(1);

/// The tokens in force. The list is kept in memory, so that it holds while the database is away.
pub(super) struct Tokens {
    store: Store,
    in_force: RwLock<HashSet<TokenHash>>,
    /// When the latest refresh began. It is locked during one, so a flood of wrong tokens keeps
    /// one database connection busy at most.
    refreshed: Mutex<Instant>,
}

impl Tokens {
    pub(super) async fn load(store: Store) -> Result<Self> {
        let in_force = store.admin_tokens().await.context("cannot read the tokens")?;
        Ok(Self { store, in_force: RwLock::new(in_force), refreshed: Mutex::new(Instant::now()) })
    }

    pub(super) async fn accepts(&self, token: &str) -> bool {
        let hash = hash(token);
        if self.knows(&hash) {
            return true;
        }
        // Another replica may have issued it a moment ago.
        let _ = timeout(REFRESH_WAIT, self.refresh()).await;
        self.knows(&hash)
    }

    /// Reads the list again. If the database is away, the old list stays.
    pub(super) async fn refresh(&self) {
        let asked = Instant::now();
        let mut refreshed = self.refreshed.lock().await;
        if *refreshed > asked {
            return;
        }
        *refreshed = Instant::now();
        if let Ok(tokens) = self.store.admin_tokens().await {
            *self.in_force.write().unwrap_or_else(PoisonError::into_inner) = tokens;
        }
    }

    fn knows(&self, hash: &TokenHash) -> bool {
        self.in_force.read().unwrap_or_else(PoisonError::into_inner).contains(hash)
    }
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
    let register = async |token: &str| {
        store.set_admin_token(&name, &hash(token)).await.context("cannot store the admin token")
    };

    if let Some(token) = data_dir.read(ADMIN_TOKEN_FILE)? {
        ensure!(
            token.len() >= MIN_TOKEN_LENGTH && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "{} must hold one word of at least {MIN_TOKEN_LENGTH} ASCII characters: delete it to \
             have a new token made",
            path.display()
        );
        let in_force = register(&token).await?;
        if in_force {
            return Ok(token);
        }
    }
    let token = format!("surefoot_{}", random_hex::<32>()?);
    data_dir.write(ADMIN_TOKEN_FILE, &token)?;
    register(&token).await?;
    info!(file = %path.display(), "wrote a new admin token");
    Ok(token)
}

fn hash(token: &str) -> TokenHash {
    Sha256::digest(token).into()
}
