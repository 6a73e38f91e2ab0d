//! Levels and profiles, by hash and by name.

use sqlx::Row;
use tokio_stream::StreamExt;

use super::{Result, Store};

/// A level travels in parts of this size. The driver copies a value twice, and each connection keeps
/// the buffers that it has needed.
const PART_BYTES: i32 = 1 << 20;

/// What surrounds the rows of a binary `COPY`.
const COPY_HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const COPY_TRAILER: &[u8] = &[0xff, 0xff];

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
        (hash, is_approximate): (&str, bool),
        content: &[u8],
    ) -> Result<()> {
        if !self.has_level(hash).await? {
            self.attempt(self.copy_level(hash, content)).await?;
        }
        let query = sqlx::query(
            "INSERT INTO level_names (name, build, hash, approximate) VALUES ($1, $2, $3, $4)
             ON CONFLICT (name, build) DO UPDATE SET hash = $3, approximate = $4, uploaded_at = now()",
        );
        self.changes_a_row(query.bind(name).bind(build).bind(hash).bind(is_approximate))
            .await
            .map(drop)
    }

    pub(in crate::server) async fn has_level(&self, hash: &str) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM levels WHERE hash = $1)");
        self.attempt(query.bind(hash).fetch_one(&self.pool)).await
    }

    async fn copy_level(&self, hash: &str, content: &[u8]) -> sqlx::Result<()> {
        let length = |field: &[u8]| (field.len() as u32).to_be_bytes();
        let row_start =
            [COPY_HEADER, &[0, 2], &length(hash.as_bytes()), hash.as_bytes(), &length(content)];
        let mut connection = self.pool.acquire().await?;
        // If this is cancelled, the driver is left out of step with the server.
        connection.close_on_drop();
        let statement = "COPY levels (hash, content) FROM STDIN (FORMAT binary)";
        let mut copy = connection.copy_in_raw(statement).await?;
        let parts = row_start.into_iter().chain(content.chunks(PART_BYTES as usize));
        for part in parts.chain([COPY_TRAILER]) {
            copy.send(part).await?;
        }
        match copy.finish().await {
            // Another upload has stored the same level meanwhile.
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// The hash of the level that `name` means for `build`, and whether it is approximate.
    pub(in crate::server) async fn find_level(
        &self,
        name: &str,
        build: &str,
    ) -> Result<Option<(String, bool)>> {
        let query = sqlx::query_as(
            "SELECT hash, approximate FROM level_names WHERE name = $1 AND build IN ($2, '')
             ORDER BY build = '' LIMIT 1",
        );
        self.attempt(query.bind(name).bind(build).fetch_optional(&self.pool)).await
    }

    pub(in crate::server) async fn level_content(&self, hash: &str) -> Result<Vec<u8>> {
        // The subquery unpacks the value once, rather than for every part.
        let query = sqlx::query(
            "SELECT substring(content FROM start FOR $2), length(content)
             FROM (SELECT content || '' AS content FROM levels WHERE hash = $1 OFFSET 0) AS level,
                  generate_series(1, length(content), $2) AS start",
        );
        let mut parts = query.bind(hash).bind(PART_BYTES).fetch(&self.pool);
        self.attempt(async {
            let mut content = Vec::new();
            while let Some(part) = parts.try_next().await? {
                let length = part.try_get::<i32, _>(1)? as usize;
                content.reserve_exact(length - content.len());
                content.extend_from_slice(part.try_get(0)?);
            }
            if content.is_empty() { Err(sqlx::Error::RowNotFound) } else { Ok(content) }
        })
        .await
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
