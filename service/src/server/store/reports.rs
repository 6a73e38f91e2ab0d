//! Reads findings back, in the form that the API gives them out.

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Postgres, QueryBuilder, Row, Transaction};
use surefoot_proto::v1::{
    CorrectionGroup, CorrectionStatistics, Incident, MatchPlayed, PlayerReport, UnverifiedCount,
    Vector, VerdictCounts,
};

use super::{Result, Store};
use crate::server::time::Time;

const MATCHES_LISTED: i64 = 100;

/// Opens a query on `player_minutes` with the columns that [`totals`] reads.
const SELECT_TOTALS: &str = "
    SELECT coalesce(sum(played_ns), 0)::float8 / 1e9 AS play_time,
           coalesce(sum(clean), 0)::bigint AS clean,
           coalesce(sum(desync), 0)::bigint AS desync,
           coalesce(sum(violation), 0)::bigint AS violation,
           coalesce(sum(unverified), 0)::bigint AS unverified";

/// Whole minutes, from `since` up to but not including `until`.
#[derive(Debug, Clone, Copy)]
pub(in crate::server) struct Period {
    pub(in crate::server) since: Time,
    pub(in crate::server) until: Time,
}

/// Which play to count. An empty name lets everything through.
#[derive(Debug)]
pub(in crate::server) struct Filter<'a> {
    pub(in crate::server) player: &'a str,
    pub(in crate::server) match_id: &'a str,
    pub(in crate::server) level: &'a str,
    pub(in crate::server) build: &'a str,
    pub(in crate::server) period: Period,
}

impl Filter<'_> {
    /// Adds a `WHERE` clause for a table of findings whose time is in the column `time`. It holds
    /// only the conditions in use, so that each combination gets a plan that suits it.
    fn push_to(&self, query: &mut QueryBuilder<Postgres>, time: &'static str) {
        query.push(format_args!(" WHERE {time} >= ")).push_bind(self.period.since);
        query.push(format_args!(" AND {time} < ")).push_bind(self.period.until);
        if !self.player.is_empty() {
            query.push(" AND player = ").push_bind(self.player);
        }
        let of_match = [("match_id", self.match_id), ("level", self.level), ("build", self.build)];
        for (column, name) in of_match.into_iter().filter(|(_, name)| !name.is_empty()) {
            query.push(" AND match_key IN (SELECT match_key FROM matches WHERE ");
            query.push(column).push(" = ").push_bind(name).push(")");
        }
    }
}

impl Store {
    /// `None` if the player has never been seen, in any period.
    pub(in crate::server) async fn player_report(
        &self,
        player: &str,
        period: Period,
        max_incidents: u32,
    ) -> Result<Option<PlayerReport>> {
        let filter = Filter { player, match_id: "", level: "", build: "", period };
        self.attempt(async {
            let mut snapshot = self.snapshot().await?;
            if !has_been_seen(&mut snapshot, player).await? {
                return Ok(None);
            }
            let (play_time, verdicts) = play(&mut snapshot, &filter).await?;
            let verified = verdicts.clean + verdicts.desync + verdicts.violation;
            let moves = verified + verdicts.unverified;
            let (incidents, incident_count) =
                incidents(&mut snapshot, &filter, max_incidents).await?;
            Ok(Some(PlayerReport {
                player: player.to_owned(),
                moves,
                verdicts: Some(verdicts),
                play_time,
                verified_share: ratio(verified as f64, moves as f64),
                unverified: unverified(&mut snapshot, &filter).await?,
                incidents,
                incident_count,
                corrections: Some(corrections(&mut snapshot, &filter, play_time).await?),
                matches: matches_played(&mut snapshot, &filter).await?,
            }))
        })
        .await
    }

    pub(in crate::server) async fn correction_statistics(
        &self,
        filter: &Filter<'_>,
    ) -> Result<CorrectionStatistics> {
        self.attempt(async {
            let mut snapshot = self.snapshot().await?;
            let (play_time, _) = play(&mut snapshot, filter).await?;
            corrections(&mut snapshot, filter, play_time).await
        })
        .await
    }

    /// A view of one moment, so that the parts of a report add up while matches go on.
    async fn snapshot(&self) -> sqlx::Result<Transaction<'static, Postgres>> {
        self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }
}

async fn has_been_seen(snapshot: &mut PgConnection, player: &str) -> sqlx::Result<bool> {
    let query = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM player_minutes WHERE player = $1)
             OR EXISTS (SELECT FROM incidents WHERE player = $1)",
    );
    query.bind(player).fetch_one(snapshot).await
}

async fn play(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<(f64, VerdictCounts)> {
    let mut query = QueryBuilder::new(SELECT_TOTALS);
    filter.push_to(query.push(" FROM player_minutes"), "minute");
    totals(&query.build().fetch_one(snapshot).await?)
}

async fn unverified(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<Vec<UnverifiedCount>> {
    let mut query = QueryBuilder::new(
        "SELECT key, sum(value::bigint)::bigint AS moves FROM player_minutes, jsonb_each(reasons)",
    );
    filter.push_to(&mut query, "minute");
    let rows = query.push(" GROUP BY key ORDER BY moves DESC, key").build().fetch_all(snapshot);
    (rows.await?.iter())
        .map(|row| Ok(UnverifiedCount { reason: row.try_get("key")?, moves: count(row, "moves")? }))
        .collect()
}

/// The latest `most` incidents, oldest first, and how many there are in all.
async fn incidents(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
    most: u32,
) -> sqlx::Result<(Vec<Incident>, u64)> {
    let mut query = QueryBuilder::new(
        "SELECT incidents.*, match_id, count(*) OVER () AS total
         FROM incidents JOIN matches USING (match_key)",
    );
    filter.push_to(&mut query, "began_at");
    query.push(" ORDER BY began_at DESC, match_key DESC, number DESC");
    let rows = query.push(" LIMIT ").push_bind(i64::from(most)).build().fetch_all(snapshot).await?;
    let total = rows.first().map_or(Ok(0), |row| count(row, "total"))?;
    Ok((rows.iter().rev().map(incident).collect::<sqlx::Result<_>>()?, total))
}

fn incident(row: &PgRow) -> sqlx::Result<Incident> {
    let location = match (row.try_get("x")?, row.try_get("y")?, row.try_get("z")?) {
        (Some(x), Some(y), Some(z)) => Some(Vector { x, y, z }),
        _ => None,
    };
    Ok(Incident {
        match_id: row.try_get("match_id")?,
        player: row.try_get("player")?,
        number: count(row, "number")? as u32,
        rule: row.try_get("rule")?,
        from_timestamp: row.try_get("from_timestamp")?,
        to_timestamp: row.try_get("to_timestamp")?,
        moves: count(row, "moves")? as u32,
        location,
        measured: row.try_get("measured")?,
        limit: row.try_get("allowed")?,
        unit: row.try_get("unit")?,
        summary: row.try_get("summary")?,
        time: Some(row.try_get::<Time, _>("began_at")?.to_proto()),
    })
}

async fn matches_played(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<Vec<MatchPlayed>> {
    let mut query = QueryBuilder::new("WITH played AS (");
    query.push(SELECT_TOTALS).push(", match_key FROM player_minutes");
    filter.push_to(&mut query, "minute");
    query.push(" GROUP BY match_key), caught AS (SELECT match_key, count(*) FROM incidents");
    filter.push_to(&mut query, "began_at");
    query.push(
        " GROUP BY match_key)
         SELECT played.*, match_id, level, build, started_at, coalesce(count, 0) AS incidents
         FROM played JOIN matches USING (match_key) LEFT JOIN caught USING (match_key)
         ORDER BY started_at DESC, match_key DESC LIMIT ",
    );
    let rows = query.push_bind(MATCHES_LISTED).build().fetch_all(snapshot).await?;
    (rows.iter().rev())
        .map(|row| {
            let (play_time, verdicts) = totals(row)?;
            Ok(MatchPlayed {
                match_id: row.try_get("match_id")?,
                level: row.try_get("level")?,
                build: row.try_get("build")?,
                start_time: Some(row.try_get::<Time, _>("started_at")?.to_proto()),
                play_time,
                verdicts: Some(verdicts),
                incident_count: count(row, "incidents")?,
            })
        })
        .collect()
}

async fn corrections(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
    play_time: f64,
) -> sqlx::Result<CorrectionStatistics> {
    let mut query = QueryBuilder::new(
        "SELECT cause, mode, count(*) AS episodes, count(*) FILTER (WHERE snapped) AS snapped,
                coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY size), 0) AS median,
                coalesce(percentile_cont(0.95) WITHIN GROUP (ORDER BY size), 0) AS p95,
                coalesce(max(size), 0) AS max
         FROM episodes",
    );
    filter.push_to(&mut query, "ended_at");
    query.push(" GROUP BY GROUPING SETS ((), cause, mode) ORDER BY episodes DESC, cause, mode");

    let mut statistics = CorrectionStatistics { play_time, ..Default::default() };
    for row in query.build().fetch_all(snapshot).await? {
        let episodes = count(&row, "episodes")?;
        let group = CorrectionGroup {
            label: String::new(),
            episodes,
            per_minute: ratio(episodes as f64, play_time / 60.0),
            snapped: count(&row, "snapped")?,
            median_size: row.try_get("median")?,
            p95_size: row.try_get("p95")?,
            max_size: row.try_get("max")?,
        };
        match (row.try_get("cause")?, row.try_get("mode")?) {
            (Some(label), _) => statistics.by_cause.push(CorrectionGroup { label, ..group }),
            (_, Some(label)) => statistics.by_mode.push(CorrectionGroup { label, ..group }),
            (None, None) => statistics.total = Some(group),
        }
    }
    Ok(statistics)
}

/// Play time in seconds, and moves by verdict.
fn totals(row: &PgRow) -> sqlx::Result<(f64, VerdictCounts)> {
    let verdicts = VerdictCounts {
        clean: count(row, "clean")?,
        desync: count(row, "desync")?,
        violation: count(row, "violation")?,
        unverified: count(row, "unverified")?,
    };
    Ok((row.try_get("play_time")?, verdicts))
}

fn count(row: &PgRow, column: &str) -> sqlx::Result<u64> {
    row.try_get(column).map(i64::cast_unsigned)
}

/// A share or a rate, which is 0 when there is nothing to divide by.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
