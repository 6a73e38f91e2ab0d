//! Correction episodes, summed up and one by one.

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Postgres, QueryBuilder, Row};
use surefoot_judge::Cause;
use surefoot_proto::v1::{Correction, CorrectionGroup, CorrectionStatistics};
use surefoot_sim::Mode;

use super::reading::{count, location, ratio, time};
use super::{Filter, Page, Result, Store};
use crate::server::limits;
use crate::server::time::Time;

/// An episode's end, match, number and player.
type EpisodeKey = (Time, i64, i64, String);

/// Which episodes to count, and over which play.
pub(in crate::server) struct EpisodeFilter<'a> {
    pub(in crate::server) play: Filter<'a>,
    pub(in crate::server) mode: Option<Mode>,
    pub(in crate::server) cause: Option<Cause>,
}

impl EpisodeFilter<'_> {
    /// Adds `FROM` and `WHERE`.
    pub(super) fn push_to(&self, query: &mut QueryBuilder<Postgres>) {
        self.play
            .push_to(query.push(" FROM all_episodes JOIN matches USING (match_key)"), "minute");
        if let Some(mode) = self.mode {
            query.push(" AND mode = ").push_bind(mode.to_string());
        }
        if let Some(cause) = self.cause {
            query.push(" AND cause = ").push_bind(cause.label());
        }
    }
}

impl Store {
    pub(in crate::server) async fn correction_statistics(
        &self,
        filter: &EpisodeFilter<'_>,
    ) -> Result<CorrectionStatistics> {
        self.attempt(async { statistics(&mut *self.snapshot().await?, filter).await }).await
    }

    pub(in crate::server) async fn list_corrections(
        &self,
        filter: &EpisodeFilter<'_>,
        size: u32,
        after: Option<EpisodeKey>,
    ) -> Result<Page<Correction, EpisodeKey>> {
        let mut query = QueryBuilder::new("SELECT all_episodes.*, match_id, level, build");
        filter.push_to(&mut query);
        if let Some((ended_at, match_key, number, player)) = after {
            let mut key =
                query.push(" AND (ended_at, match_key, number, player) < (").separated(",");
            key.push_bind(ended_at).push_bind(match_key).push_bind(number).push_bind(player);
            query.push(")");
        }
        query.push(" ORDER BY ended_at DESC, match_key DESC, number DESC, player DESC LIMIT ");
        query.push_bind(i64::from(size) + 1);
        self.attempt(async {
            Page::of(&query.build().fetch_all(&self.pool).await?, size, correction, |row| {
                let (ended_at, match_key) = (row.try_get("ended_at")?, row.try_get("match_key")?);
                Ok((ended_at, match_key, row.try_get("number")?, row.try_get("player")?))
            })
        })
        .await
    }
}

pub(super) async fn statistics(
    snapshot: &mut PgConnection,
    filter: &EpisodeFilter<'_>,
) -> sqlx::Result<CorrectionStatistics> {
    // A level or build has a play time of its own. Causes and modes share the total.
    let mut query = QueryBuilder::new(
        "WITH played AS (
             SELECT CASE WHEN level IS NOT NULL THEN 'level' WHEN build IS NOT NULL THEN 'build'
                         ELSE 'total' END AS kind,
                    coalesce(level, build, '') AS label,
                    coalesce(sum(played_ns), 0)::float8 / 1e9 AS play_time
             FROM player_minutes JOIN matches USING (match_key)",
    );
    filter.play.push_to(&mut query, "minute");
    query.push(
        " GROUP BY GROUPING SETS ((), level, build)
         ), found AS (
             SELECT CASE WHEN level IS NOT NULL THEN 'level' WHEN build IS NOT NULL THEN 'build'
                         WHEN cause IS NOT NULL THEN 'cause' WHEN mode IS NOT NULL THEN 'mode'
                         ELSE 'total' END AS kind,
                    coalesce(level, build, cause, mode, '') AS label,
                    count(*) AS episodes, count(*) FILTER (WHERE snapped) AS snapped,
                    percentile_cont(ARRAY[0.5, 0.95, 1]) WITHIN GROUP (ORDER BY size) AS sizes",
    );
    filter.push_to(&mut query);
    query.push(
        " GROUP BY GROUPING SETS ((), level, build, cause, mode)
         )
         SELECT kind, label, coalesce(episodes, 0) AS episodes, coalesce(snapped, 0) AS snapped,
                coalesce(sizes, '{0,0,0}') AS sizes,
                CASE WHEN kind IN ('cause', 'mode')
                     THEN (SELECT play_time FROM played WHERE kind = 'total')
                     ELSE coalesce(play_time, 0) END AS play_time
         FROM found FULL JOIN played USING (kind, label)
         ORDER BY episodes DESC, label",
    );

    let mut statistics = CorrectionStatistics::default();
    for row in query.build().fetch_all(snapshot).await? {
        let group = group(&row)?;
        let groups = match row.try_get("kind")? {
            "cause" => &mut statistics.by_cause,
            "mode" => &mut statistics.by_mode,
            "level" => &mut statistics.by_level,
            "build" => &mut statistics.by_build,
            _ => {
                (statistics.play_time, statistics.total) = (group.play_time, Some(group));
                continue;
            }
        };
        if groups.len() < limits::PAGE as usize {
            groups.push(group);
        }
    }
    Ok(statistics)
}

fn group(row: &PgRow) -> sqlx::Result<CorrectionGroup> {
    let (episodes, play_time) = (count(row, "episodes")?, row.try_get("play_time")?);
    let [median_size, p95_size, max_size] = row.try_get("sizes")?;
    Ok(CorrectionGroup {
        label: row.try_get("label")?,
        episodes,
        per_minute: ratio(episodes as f64, play_time / 60.0),
        snapped: count(row, "snapped")?,
        median_size,
        p95_size,
        max_size,
        play_time,
    })
}

fn correction(row: &PgRow) -> sqlx::Result<Correction> {
    Ok(Correction {
        match_id: row.try_get("match_id")?,
        player: row.try_get("player")?,
        level: row.try_get("level")?,
        build: row.try_get("build")?,
        time: time(row, "ended_at")?,
        from_timestamp: row.try_get("from_timestamp")?,
        to_timestamp: row.try_get("to_timestamp")?,
        moves: count(row, "moves")? as u32,
        size: row.try_get("size")?,
        location: location(row)?,
        mode: row.try_get("mode")?,
        snapped: row.try_get("snapped")?,
        cause: row.try_get("cause")?,
    })
}
