//! Deletes what has grown old, a week at a time, but for the rows of players who have a hold or
//! a case that acts as one.

use std::num::NonZero;

use sqlx::AssertSqlSafe;
use tracing::info;

use super::cases::Turn;
use super::privacy::freeze_holds;
use super::{Result, Store};
use crate::server::options::Retention;

/// A partitioned table, and which rows of an old week are younger than the week. `CUTOFF` stands
/// for the oldest time to keep.
type Table = (&'static str, &'static str);

/// These are partitioned by their match's start, and a match can last for weeks.
const INCIDENTS: [Table; 3] = [
    ("incidents", "began_at >= CUTOFF"),
    ("clips", "began_at >= CUTOFF"),
    ("notes", "began_at >= CUTOFF"),
];
const STATISTICS: [Table; 3] = [
    ("player_minutes", "false"),
    ("episodes", "false"),
    (
        "agreements",
        "match_key IN (SELECT match_key FROM matches
                       WHERE started_at < CUTOFF AND coalesce(closed_at, now()) >= CUTOFF)",
    ),
];

/// Matches that are deleted in one statement.
const CHUNK: i64 = 5_000;

impl Store {
    pub(in crate::server) async fn expire(&self, retention: Retention) -> Result<()> {
        let Retention { keep_statistics, keep_incidents } = retention;
        let mut outcome = self.expire_feed().await.and(self.expire_match_minutes().await);
        for (tables, days) in [(&STATISTICS[..], keep_statistics), (&INCIDENTS, keep_incidents)] {
            let Some(days) = days else { continue };
            for (table, is_young) in tables {
                for week in self.old_weeks(table, days).await? {
                    // A week that is busy waits for the next round, and the others go on.
                    outcome = outcome
                        .and(self.attempt(self.expire_week(table, is_young, &week, days)).await);
                }
            }
        }
        if keep_incidents.is_some() {
            outcome = outcome.and(self.refresh_all(Turn::Wait).await);
        }
        if let Some(days) = keep_statistics {
            self.expire_checkpoints(days).await?;
        }
        if let Some(days) = keep_statistics.max(keep_incidents) {
            while self.expire_matches(days).await? {}
        }
        outcome
    }

    /// The partitions that ended over `days` ago, quoted for SQL.
    async fn old_weeks(&self, table: &str, days: NonZero<u16>) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            r"SELECT quote_ident(relname) FROM pg_inherits JOIN pg_class ON oid = inhrelid
              WHERE inhparent = $1::regclass
                AND to_date(substring(relname FROM '_(\d{8})$'), 'YYYYMMDD') + 7 + $2
                    <= (now() AT TIME ZONE 'UTC')::date
              ORDER BY relname",
        );
        self.attempt(query.bind(table).bind(i32::from(days.get())).fetch_all(&self.pool)).await
    }

    /// Emptying a partition and putting a few rows back is far quicker than deleting the rest.
    async fn expire_week(
        &self,
        table: &str,
        is_young: &str,
        week: &str,
        days: NonZero<u16>,
    ) -> sqlx::Result<()> {
        let is_young = is_young.replace("CUTOFF", &format!("now() - interval '{days} days'"));
        let stays = format!("(player IN (TABLE held_players) OR {is_young})");
        let mut transaction = self.pool.begin().await?;
        // One replica at a time, so the week may be gone by then. The key is "expiring" in ASCII.
        // Writes queue behind a table's lock that is waited for, so those waits are short.
        let ready = "SELECT pg_advisory_xact_lock(x'6578706972696e67'::bigint);
                     SELECT set_config('lock_timeout', '2s', true)";
        sqlx::raw_sql(ready).execute(&mut *transaction).await?;
        let exists = "SELECT EXISTS (SELECT FROM pg_class WHERE quote_ident(relname) = $1)";
        if !sqlx::query_scalar(exists).bind(week).fetch_one(&mut *transaction).await? {
            return Ok(());
        }
        let is_due = format!(
            "SELECT NOT EXISTS (TABLE {week}) OR EXISTS (SELECT FROM {week} t WHERE {stays} IS NOT TRUE)"
        );
        if !sqlx::query_scalar(AssertSqlSafe(is_due)).fetch_one(&mut *transaction).await? {
            return Ok(());
        }
        freeze_holds(&mut transaction).await?;
        // As a union, the held rows are found by an index. Other weeks are not locked meanwhile.
        let set_aside = format!(
            "LOCK {week} IN EXCLUSIVE MODE;
             CREATE TEMPORARY TABLE staying ON COMMIT DROP AS
             SELECT * FROM {week} t WHERE player IN (TABLE held_players) AND ({is_young}) IS NOT TRUE
             UNION ALL SELECT * FROM {week} t WHERE {is_young}"
        );
        let kept = sqlx::raw_sql(AssertSqlSafe(set_aside)).execute(&mut *transaction).await?;
        if table == "incidents" {
            // No trigger sees a partition being emptied.
            let note = format!(
                "INSERT INTO stale_cases (player)
                 SELECT DISTINCT player FROM {week} WHERE {stays} IS NOT TRUE"
            );
            sqlx::raw_sql(AssertSqlSafe(note)).execute(&mut *transaction).await?;
        }
        let clear = match kept.rows_affected() {
            0 => format!("DROP TABLE {week}"),
            _ => format!("TRUNCATE {week}; INSERT INTO {week} TABLE staying"),
        };
        sqlx::raw_sql(AssertSqlSafe(clear)).execute(&mut *transaction).await?;
        transaction.commit().await?;
        info!(partition = week, kept = kept.rows_affected(), "deleted a week that has expired");
        Ok(())
    }

    /// They name players, and an erasure finds a player's matches by their statistics.
    async fn expire_checkpoints(&self, days: NonZero<u16>) -> Result<()> {
        let query = sqlx::query(
            "WITH expired AS (
                 UPDATE matches SET close_reason = 'expired'
                 WHERE match_key IN (SELECT match_key FROM checkpoints)
                   AND close_reason = 'abandoned' AND started_at < now() - make_interval(days => $1)
                 RETURNING match_key
             )
             DELETE FROM checkpoints WHERE match_key IN (TABLE expired)",
        );
        self.changes_a_row(query.bind(i32::from(days.get()))).await.map(drop)
    }

    /// Deletes some of the old matches that nothing is left of, and says whether there were any.
    async fn expire_matches(&self, days: NonZero<u16>) -> Result<bool> {
        let query = sqlx::query(
            "WITH cutoff (time) AS (SELECT now() - make_interval(days => $1)),
             witnesses AS (
                 DELETE FROM witnesses w USING cutoff
                 WHERE since < time AND NOT EXISTS (SELECT FROM incidents WHERE player = w.player)
             )
             DELETE FROM matches WHERE closed_at IS NOT NULL AND match_key IN (
                 SELECT match_key FROM matches m, cutoff
                 WHERE started_at < time AND closed_at < time
                   AND NOT EXISTS (SELECT FROM player_minutes WHERE match_key = m.match_key)
                   AND NOT EXISTS (SELECT FROM episodes WHERE match_key = m.match_key)
                   AND NOT EXISTS (SELECT FROM agreements WHERE match_key = m.match_key)
                   AND NOT EXISTS (SELECT FROM incidents WHERE match_key = m.match_key)
                   AND NOT EXISTS (SELECT FROM clips WHERE match_key = m.match_key)
                   AND NOT EXISTS (SELECT FROM notes WHERE match_key = m.match_key)
                 LIMIT $2)",
        );
        self.changes_a_row(query.bind(i32::from(days.get())).bind(CHUNK)).await
    }
}
