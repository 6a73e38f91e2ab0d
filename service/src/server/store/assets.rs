//! Levels and profiles, by hash and by name.

use super::{Result, Store};

/// An uploaded profile.
#[derive(Debug, Clone, sqlx::FromRow)]
pub(in crate::server) struct NamedProfile {
    pub(in crate::server) name: String,
    pub(in crate::server) hash: String,
    /// Its canonical TOML.
    pub(in crate::server) content: String,
}

impl Store {
    pub(in crate::server) async fn put_level(
        &self,
        name: &str,
        build: &str,
        hash: &str,
        content: &[u8],
    ) -> Result<()> {
        let query = sqlx::query(
            "WITH stored AS (
                 INSERT INTO levels (hash, content) VALUES ($3, $4) ON CONFLICT DO NOTHING
             )
             INSERT INTO level_names (name, build, hash) VALUES ($1, $2, $3)
             ON CONFLICT (name, build) DO UPDATE SET hash = excluded.hash, uploaded_at = now()",
        );
        let query = query.bind(name).bind(build).bind(hash).bind(content);
        self.attempt(query.execute(&self.pool)).await.map(drop)
    }

    /// The hash of the level that `name` means for `build`.
    pub(in crate::server) async fn level_hash(
        &self,
        name: &str,
        build: &str,
    ) -> Result<Option<String>> {
        let query = sqlx::query_scalar(
            "SELECT hash FROM level_names WHERE name = $1 AND build IN ($2, '')
             ORDER BY build = '' LIMIT 1",
        );
        self.attempt(query.bind(name).bind(build).fetch_optional(&self.pool)).await
    }

    pub(in crate::server) async fn level_content(&self, hash: &str) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT content FROM levels WHERE hash = $1");
        self.attempt(query.bind(hash).fetch_one(&self.pool)).await
    }

    pub(in crate::server) async fn put_profile(&self, profile: &NamedProfile) -> Result<()> {
        let query = sqlx::query(
            "WITH stored AS (
                 INSERT INTO profiles (hash, content) VALUES ($2, $3) ON CONFLICT DO NOTHING
             )
             INSERT INTO profile_names (name, hash) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET hash = excluded.hash, uploaded_at = now()",
        );
        let query = query.bind(&profile.name).bind(&profile.hash).bind(&profile.content);
        self.attempt(query.execute(&self.pool)).await.map(drop)
    }

    /// The profiles that `names` mean now. Names that were never uploaded are left out.
    pub(in crate::server) async fn profiles(&self, names: &[&str]) -> Result<Vec<NamedProfile>> {
        let query = sqlx::query_as(
            "SELECT name, hash, content FROM profile_names JOIN profiles USING (hash)
             WHERE name = ANY($1)",
        );
        self.attempt(query.bind(names).fetch_all(&self.pool)).await
    }
}
