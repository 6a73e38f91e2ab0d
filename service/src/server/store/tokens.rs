//! The hashes of tokens.

use super::{Result, Store};
use crate::server::caller::Role;
use crate::server::time::Time;

/// The SHA-256 of a token.
pub(in crate::server) type TokenHash = [u8; 32];

/// A token in force.
#[derive(Debug, PartialEq, sqlx::FromRow)]
pub(in crate::server) struct TokenRecord {
    pub(in crate::server) hash: TokenHash,
    pub(in crate::server) name: String,
    pub(in crate::server) sender: String,
    #[sqlx(try_from = "String")]
    pub(in crate::server) role: Role,
    pub(in crate::server) created_at: Time,
}

macro_rules! columns {
    () => {
        "hash, name, coalesce(sender, name) AS sender, role, created_at"
    };
}

impl Store {
    /// By name.
    pub(in crate::server) async fn tokens_in_force(&self) -> Result<Vec<TokenRecord>> {
        let query = sqlx::query_as(concat!(
            "SELECT ",
            columns!(),
            r#" FROM tokens WHERE revoked_at IS NULL ORDER BY name COLLATE "C""#
        ));
        self.attempt(query.fetch_all(&self.pool)).await
    }

    /// `None` if a token in force has this name.
    pub(in crate::server) async fn add_token(
        &self,
        hash: &TokenHash,
        name: &str,
        sender: &str,
        role: Role,
    ) -> Result<Option<TokenRecord>> {
        let query = sqlx::query_as(concat!(
            "INSERT INTO tokens (hash, name, sender, role) VALUES ($1, $2, nullif($3, ''), $4)
             ON CONFLICT DO NOTHING RETURNING ",
            columns!()
        ));
        let query = query.bind(hash).bind(name).bind(sender).bind(role.label());
        self.attempt(query.fetch_optional(&self.pool)).await
    }

    /// Returns whether there was such a token in force.
    pub(in crate::server) async fn revoke_token(&self, name: &str) -> Result<bool> {
        let query = "UPDATE tokens SET revoked_at = now() WHERE name = $1 AND revoked_at IS NULL";
        self.changes_a_row(sqlx::query(query).bind(name)).await
    }

    /// Makes a new `hash` the admin token called `name`, in place of any other. Returns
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
                 WHERE name = $1 AND hash <> $2 AND revoked_at IS NULL
                   AND NOT EXISTS (SELECT FROM tokens WHERE hash = $2)",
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
