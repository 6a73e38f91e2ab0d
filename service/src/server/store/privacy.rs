//! Holds, and the erasure of a player.

use std::time::Duration;

use sqlx::{AssertSqlSafe, PgConnection, Row};
use surefoot_proto::v1::{CaseState, ErasePlayerResponse, Hold};

use super::reading::time;
use super::{Page, Result, Store, cases};
use crate::server::time::Time;

/// Every table with a row for a player in a match, in the order that a match's write locks them. The
/// feed takes the outbox with it.
const MATCH_TABLES: [&str; 7] =
    ["incidents", "incident_feed", "notes", "episodes", "player_minutes", "agreements", "clips"];

/// For how long an erasure waits for a match that had not yet written of the player.
const STRAGGLERS: Duration = Duration::from_secs(5 * 60);

impl Store {
    pub(in crate::server) async fn place_hold(
        &self,
        player: &str,
        reason: &str,
        author: &str,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO holds (player, reason, author) VALUES ($1, $2, $3)
             ON CONFLICT (player) DO UPDATE SET reason = $2, author = $3, placed_at = now()",
        );
        self.changes_a_row(query.bind(player).bind(reason).bind(author)).await.map(drop)
    }

    /// Returns whether there was one.
    pub(in crate::server) async fn release_hold(&self, player: &str) -> Result<bool> {
        self.changes_a_row(sqlx::query("DELETE FROM holds WHERE player = $1").bind(player)).await
    }

    pub(in crate::server) async fn list_holds(
        &self,
        size: u32,
        after: Option<String>,
    ) -> Result<Page<Hold, String>> {
        let query = sqlx::query("SELECT * FROM holds WHERE player > $1 ORDER BY player LIMIT $2");
        let query = query.bind(after.unwrap_or_default()).bind(i64::from(size) + 1);
        self.attempt(async {
            Page::of(
                &query.fetch_all(&self.pool).await?,
                size,
                |row| {
                    Ok(Hold {
                        player: row.try_get("player")?,
                        reason: row.try_get("reason")?,
                        author: row.try_get("author")?,
                        place_time: time(row, "placed_at")?,
                    })
                },
                |row| row.try_get("player"),
            )
        })
        .await
    }

    /// Refused if the player has a hold, or with the state of a case that acts as one.
    pub(in crate::server) async fn erase_player(
        &self,
        player: &str,
    ) -> Result<std::result::Result<ErasePlayerResponse, Option<CaseState>>> {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            sqlx::query(
                "INSERT INTO erasures (player) VALUES ($1)
                 ON CONFLICT (player) DO UPDATE SET requested_at = now()",
            )
            .bind(player)
            .execute(&mut *transaction)
            .await?;
            freeze_holds(&mut transaction).await?;
            let open_case = sqlx::query_scalar::<_, String>(
                "SELECT state FROM cases WHERE player = $1 AND state IN ('in_review', 'appealed')",
            );
            if let Some(state) = open_case.bind(player).fetch_optional(&mut *transaction).await? {
                return Ok(Err(Some(cases::state_from(&state))));
            }
            let Some(mut erased) = erase(&mut transaction, player).await? else {
                return Ok(Err(None));
            };
            // Only in this round: a case that opens from now on is about later matches.
            erased.rows += cases::erase(&mut transaction, player).await?;
            transaction.commit().await?;
            Ok(Ok(erased))
        })
        .await
    }

    /// Deletes what open matches have written of erased players since the last time.
    pub(in crate::server) async fn repeat_erasures(&self) -> Result<()> {
        let pending = sqlx::query_scalar("SELECT player FROM erasures").fetch_all(&self.pool);
        let players: Vec<String> = self.attempt(pending).await?;
        for player in players {
            self.attempt(async {
                let mut transaction = self.pool.begin().await?;
                erase(&mut transaction, &player).await?;
                transaction.commit().await
            })
            .await?;
        }
        Ok(())
    }
}

/// Keeps a hold from being placed, and a case from becoming one, until the transaction ends.
pub(super) async fn freeze_holds(transaction: &mut PgConnection) -> sqlx::Result<()> {
    sqlx::query("LOCK holds IN SHARE MODE").execute(transaction).await.map(drop)
}

/// Waits until holds are not frozen, as placing one does.
pub(super) async fn wait_to_hold(transaction: &mut PgConnection) -> sqlx::Result<()> {
    sqlx::query("LOCK holds IN ROW EXCLUSIVE MODE").execute(transaction).await.map(drop)
}

/// One round of a player's erasure, over the matches that began before it was asked for. `None` if
/// they have a hold, or another replica has it in hand.
async fn erase(
    transaction: &mut PgConnection,
    player: &str,
) -> sqlx::Result<Option<ErasePlayerResponse>> {
    freeze_holds(transaction).await?;
    // Whether this round is the last is settled first, so that no match's last write can slip past.
    let pending: Option<(Time, bool)> = sqlx::query_as(
        "SELECT requested_at, requested_at < now() - $2 AND NOT EXISTS (
                    SELECT FROM matches WHERE match_key = ANY (match_keys) AND closed_at IS NULL)
         FROM erasures WHERE player = $1 AND player NOT IN (SELECT player FROM holds)
         FOR UPDATE SKIP LOCKED",
    )
    .bind(player)
    .bind(STRAGGLERS)
    .fetch_optional(&mut *transaction)
    .await?;
    let Some((requested_at, may_be_last)) = pending else { return Ok(None) };

    let mut match_keys: Vec<i64> = Vec::new();
    for table in MATCH_TABLES {
        let deleted = sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!(
            "DELETE FROM {table} t USING matches m
             WHERE player = $1 AND m.match_key = t.match_key AND started_at <= $2
             RETURNING t.match_key"
        )));
        match_keys
            .extend(deleted.bind(player).bind(requested_at).fetch_all(&mut *transaction).await?);
    }
    // The checkpoint of a match that was abandoned names everybody who was ever in it.
    let open_matches: i32 = sqlx::query_scalar(
        "WITH theirs AS (
             SELECT m.match_key, close_reason FROM erasures e
             JOIN matches m ON m.match_key = ANY (e.match_keys || $2) WHERE player = $1
         ), expired AS (
             UPDATE matches SET close_reason = 'expired'
             WHERE match_key IN (SELECT match_key FROM theirs) AND close_reason = 'abandoned'
             RETURNING match_key
         ), checkpoints AS (
             DELETE FROM checkpoints WHERE match_key IN (TABLE expired)
         ), witnesses AS (
             DELETE FROM witnesses WHERE player = $1 AND since <= $3
         )
         UPDATE erasures SET match_keys = ARRAY(SELECT match_key FROM theirs WHERE close_reason IS NULL)
         WHERE player = $1 RETURNING cardinality(match_keys)",
    )
    .bind(player)
    .bind(&match_keys)
    .bind(requested_at)
    .fetch_one(&mut *transaction)
    .await?;
    if may_be_last && open_matches == 0 {
        let done = sqlx::query("DELETE FROM erasures WHERE player = $1");
        done.bind(player).execute(transaction).await?;
    }
    let (rows, open_matches) = (match_keys.len() as u64, open_matches.unsigned_abs().into());
    Ok(Some(ErasePlayerResponse { rows, open_matches }))
}
