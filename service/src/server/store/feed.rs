//! The feed: each recent incident once, in an order that never changes.

use std::time::Duration;

use sqlx::PgConnection;
use surefoot_proto::v1 as wire;

use super::incidents::incident;
use super::reading::count;
use super::writing::column;
use super::{IncidentRow, Lease, Result, Store};

/// An incident's first moves understate it, so it is left to grow for this long.
const RIPE_AFTER: Duration = Duration::from_secs(1);

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Rows that are given positions, or read, in one go.
const CHUNK: i64 = 1_000;

/// The positions that a watcher can go on from.
#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub(in crate::server) struct Ends {
    #[sqlx(try_from = "i64")]
    pub(in crate::server) expired: u64,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) latest: u64,
}

/// The feed from one position to another.
pub(in crate::server) struct Stretch {
    pub(in crate::server) ends: Ends,
    pub(in crate::server) incidents: Vec<(u64, wire::Incident)>,
    /// The position that it goes up to. Erased incidents leave gaps.
    pub(in crate::server) through: u64,
}

/// Adds incidents that are not in the feed yet. A resend finds them there. Those that are about to
/// be erased are left out, since nothing can take an announcement back.
pub(super) async fn announce(
    transaction: &mut PgConnection,
    lease: Lease,
    rows: &[IncidentRow],
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO incident_feed (match_key, player, number)
         SELECT $1, * FROM unnest($2, $3) AS found (player, number)
         WHERE NOT EXISTS (SELECT FROM erasures WHERE player = found.player AND requested_at >= $4)
         ON CONFLICT DO NOTHING",
    )
    .bind(lease.match_key)
    .bind(column(rows, |row| &*row.incident.player))
    .bind(column(rows, |row| i64::from(row.incident.number)))
    .bind(lease.started_at)
    .execute(transaction)
    .await
    .map(drop)
}

impl Store {
    /// Gives positions to what is ripe, and queues it for every webhook. Returns the latest position.
    pub(in crate::server) async fn publish_incidents(&self) -> Result<u64> {
        self.attempt(async {
            let (latest, is_due): (i64, bool) = sqlx::query_as(
                "SELECT latest, EXISTS (SELECT FROM incident_feed
                                        WHERE position IS NULL AND stored_at < now() - $1)
                 FROM feed_ends",
            )
            .bind(RIPE_AFTER)
            .fetch_one(&self.pool)
            .await?;
            Ok(if is_due { self.give_positions().await? } else { latest }.cast_unsigned())
        })
        .await
    }

    async fn give_positions(&self) -> sqlx::Result<i64> {
        let mut transaction = self.pool.begin().await?;
        // A statement of its own, so that the next one sees what the lock's last holder did.
        sqlx::query("SELECT FROM feed_ends FOR UPDATE").execute(&mut *transaction).await?;
        let query = sqlx::query_scalar(
            "WITH ripe AS (
                 SELECT player, match_key, number,
                        row_number() OVER (ORDER BY stored_at, match_key, player, number) AS nth
                 FROM incident_feed WHERE position IS NULL AND stored_at < now() - $1
                 ORDER BY nth LIMIT $2
             ), placed AS (
                 UPDATE incident_feed f SET position = latest + nth FROM ripe, feed_ends
                 WHERE (f.player, f.match_key, f.number) = (ripe.player, ripe.match_key, ripe.number)
                 RETURNING position
             ), queued AS (
                 INSERT INTO outbox (webhook_key, position)
                 SELECT webhook_key, position FROM placed, webhooks
             )
             UPDATE feed_ends SET latest = coalesce((SELECT max(position) FROM placed), latest)
             RETURNING latest",
        );
        let latest = query.bind(RIPE_AFTER).bind(CHUNK).fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(latest)
    }

    /// The next incidents after a position.
    pub(in crate::server) async fn read_feed(&self, after: u64) -> Result<Stretch> {
        self.attempt(async {
            let mut snapshot = self.snapshot().await?;
            let ends: Ends = sqlx::query_as("SELECT expired, latest FROM feed_ends")
                .fetch_one(&mut *snapshot)
                .await?;
            let after = after.max(ends.expired).min(ends.latest);
            let through = ends.latest.min(after + CHUNK.cast_unsigned());
            let query = sqlx::query(
                "SELECT * FROM incident_feed JOIN reviewed_incidents USING (player, match_key, number)
                 WHERE position > $1 AND position <= $2 ORDER BY position",
            );
            let query = query.bind(after.cast_signed()).bind(through.cast_signed());
            let incidents = (query.fetch_all(&mut *snapshot).await?.iter())
                .map(|row| Ok((count(row, "position")?, incident(row)?)))
                .collect::<sqlx::Result<_>>()?;
            Ok(Stretch { ends, incidents, through })
        })
        .await
    }

    pub(super) async fn expire_feed(&self) -> Result<()> {
        let query = sqlx::query(
            "WITH ends AS (
                 UPDATE feed_ends SET expired = greatest(
                     expired, (SELECT max(position) FROM incident_feed WHERE stored_at < now() - $1))
                 RETURNING expired
             )
             DELETE FROM incident_feed USING ends WHERE position <= expired",
        );
        self.changes_a_row(query.bind(KEPT_FOR)).await.map(drop)
    }
}
