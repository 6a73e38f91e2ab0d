//! The levels and profiles that there are.

use sqlx::Row;
use sqlx::postgres::PgRow;
use surefoot_proto::v1::{GetProfileResponse, LevelSummary, ProfileSummary};

use crate::server::store::reading::{count, time};
use crate::server::store::{Page, Result, Store};
use crate::server::time::Time;

/// A level's name and build.
type LevelKey = (String, String);

impl Store {
    pub(in crate::server) async fn list_levels(
        &self,
        size: u32,
        after: Option<LevelKey>,
    ) -> Result<Page<LevelSummary, LevelKey>> {
        // A match whose build has a row of its own for the same level counts only there.
        let query = sqlx::query(
            "WITH listed AS (
                 SELECT * FROM level_names WHERE (name, build) > ($1, $2)
                 ORDER BY name, build LIMIT $3
             ), played AS (
                 SELECT level AS name, build, level_hash AS hash, count(*) AS matches FROM matches
                 WHERE level = ANY (ARRAY(SELECT DISTINCT name FROM listed))
                 GROUP BY level, build, level_hash
             ), credited AS (
                 SELECT name, coalesce(own.build, '') AS build, hash, sum(matches) AS matches
                 FROM played LEFT JOIN level_names own USING (name, build, hash) GROUP BY 1, 2, 3
             )
             SELECT listed.*, coalesce(matches, 0)::bigint AS matches,
                    (SELECT length(content)::bigint FROM levels WHERE hash = listed.hash) AS size
             FROM listed LEFT JOIN credited USING (name, build, hash) ORDER BY name, build",
        );
        let (name, build) = after.unwrap_or_default();
        let query = query.bind(name).bind(build).bind(i64::from(size) + 1);
        self.attempt(async {
            Page::of(&query.fetch_all(&self.pool).await?, size, level, |row| {
                Ok((row.try_get("name")?, row.try_get("build")?))
            })
        })
        .await
    }

    /// The uploaded profiles, with `built_in` among them.
    pub(in crate::server) async fn list_profiles(
        &self,
        built_in: &[&str],
        size: u32,
        after: Option<String>,
    ) -> Result<Page<ProfileSummary, String>> {
        let query = sqlx::query(
            "SELECT * FROM (SELECT name, hash, uploaded_at FROM profile_names WHERE name <> ALL ($1)
                            UNION ALL SELECT unnest($1), '', NULL) AS every
             WHERE name > $2 ORDER BY name LIMIT $3",
        );
        let query = query.bind(built_in).bind(after.unwrap_or_default()).bind(i64::from(size) + 1);
        self.attempt(async {
            Page::of(&query.fetch_all(&self.pool).await?, size, profile, |row| row.try_get("name"))
        })
        .await
    }

    pub(in crate::server) async fn uploaded_profile(
        &self,
        name: &str,
    ) -> Result<Option<GetProfileResponse>> {
        let query = sqlx::query(
            "SELECT name, hash, uploaded_at, content FROM profile_names JOIN profiles USING (hash)
             WHERE name = $1",
        );
        let query = query.bind(name).try_map(|row| {
            Ok(GetProfileResponse { summary: Some(profile(&row)?), toml: row.try_get("content")? })
        });
        self.attempt(query.fetch_optional(&self.pool)).await
    }
}

fn level(row: &PgRow) -> sqlx::Result<LevelSummary> {
    Ok(LevelSummary {
        name: row.try_get("name")?,
        build: row.try_get("build")?,
        hash: row.try_get("hash")?,
        upload_time: time(row, "uploaded_at")?,
        size: count(row, "size")?,
        approximate: row.try_get("approximate")?,
        matches: count(row, "matches")?,
    })
}

fn profile(row: &PgRow) -> sqlx::Result<ProfileSummary> {
    Ok(ProfileSummary {
        name: row.try_get("name")?,
        hash: row.try_get("hash")?,
        upload_time: row.try_get::<Option<Time>, _>("uploaded_at")?.map(Time::to_proto),
    })
}
