//! The hashes of tokens.

use std::collections::HashSet;

use super::{Result, Store};

/// The SHA-256 of a token.
pub(in crate::server) type TokenHash = [u8; 32];

impl Store {
    /// The tokens in force that have the role `admin`, the only role that grants anything yet.
    pub(in crate::server) async fn admin_tokens(&self) -> Result<HashSet<TokenHash>> {
        let query = "SELECT hash FROM tokens WHERE role = 'admin' AND revoked_at IS NULL";
        let hashes = self.attempt(sqlx::query_scalar(query).fetch_all(&self.pool)).await?;
        Ok(hashes.into_iter().collect())
    }

    /// Makes `hash` the admin token called `name`, and revokes any other of that name. Returns
    /// whether it is in force, since a revoked token stays revoked.
    pub(in crate::server) async fn set_admin_token(
        &self,
        name: &str,
        hash: &TokenHash,
    ) -> Result<bool> {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            for statement in [
                "UPDATE tokens SET revoked_at = now()
                 WHERE name = $1 AND hash <> $2 AND revoked_at IS NULL",
                "INSERT INTO tokens (name, hash, role) VALUES ($1, $2, 'admin')
                 ON CONFLICT DO NOTHING",
            ] {
                sqlx::query(statement).bind(name).bind(hash).execute(&mut *transaction).await?;
            }
            let in_force = sqlx::query_scalar(
                "SELECT role = 'admin' AND revoked_at IS NULL FROM tokens WHERE hash = $1",
            );
            let in_force = in_force.bind(hash).fetch_one(&mut *transaction).await?;
            transaction.commit().await?;
            Ok(in_force)
        })
        .await
    }
}
