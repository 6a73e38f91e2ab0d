//! Keeps cases in step with incidents, faults and the passing of time.
//!
//! Triggers note what has changed, in the transaction that changes it. A refresh deletes the notes
//! before it reads the incidents, so whatever it does not see leaves a note for the next.

use sqlx::PgConnection;

use super::folded;
use crate::server::store::risk::with_terms;
use crate::server::store::{Result, Store};

/// The lock under which every case changes. It is "casework" in ASCII.
const LOCK_KEY: i64 = 0x6361_7365_776f_726b;

/// Players that are refreshed in one transaction, which a reviewer's step may have to wait for.
const BATCH: u16 = 500;

/// Notes the players whom changed faults may hold back or release.
const FOLLOW_FAULTS: &str = "
    WITH changed AS (DELETE FROM changed_faults RETURNING fault_key)
    INSERT INTO stale_cases (player)
    SELECT DISTINCT player
    FROM faults f JOIN matches USING (level_hash, level, build) JOIN incidents i USING (match_key)
    WHERE fault_key IN (TABLE changed) AND NOT shadow AND (f.mode IS NOT NULL OR
          -- A wider cube than the fault's, which is safe from rounding.
          greatest(abs(i.x - f.x), abs(i.y - f.y), abs(i.z - f.z)) <= half_extent + 1)";

/// What to do when another replica is refreshing.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::server::store) enum Turn {
    Wait,
    Pass,
}

impl Store {
    /// Brings every case up to date, unless another replica is doing so.
    pub(in crate::server) async fn refresh_cases(&self) -> Result<()> {
        self.refresh_all(Turn::Pass).await
    }

    pub(in crate::server::store) async fn refresh_all(&self, turn: Turn) -> Result<()> {
        while self.attempt(self.refresh_batch(turn)).await? {}
        Ok(())
    }

    /// Brings one case up to date. It waits for nobody if it is so already.
    pub(in crate::server) async fn refresh_case(&self, player: &str) -> Result<()> {
        let is_stale = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM stale_cases WHERE player = $1) OR EXISTS (TABLE changed_faults)
                 OR EXISTS (SELECT FROM cases WHERE player = $1 AND decays_at <= now())",
        );
        self.attempt(async {
            if !is_stale.bind(player).fetch_one(&self.pool).await? {
                return Ok(());
            }
            let mut transaction = self.pool.begin().await?;
            wait_for_turn(&mut transaction).await?;
            refresh(&mut transaction, &[player.to_owned()]).await?;
            transaction.commit().await
        })
        .await
    }

    /// Says whether there may be more to do.
    async fn refresh_batch(&self, turn: Turn) -> sqlx::Result<bool> {
        // Outside the lock, since it may read every incident on a level.
        if sqlx::query_scalar("SELECT EXISTS (TABLE changed_faults)").fetch_one(&self.pool).await? {
            sqlx::query(FOLLOW_FAULTS).execute(&self.pool).await?;
        }
        let mut transaction = self.pool.begin().await?;
        let try_turn = sqlx::query_scalar::<_, bool>("SELECT pg_try_advisory_xact_lock($1)");
        if turn == Turn::Wait {
            wait_for_turn(&mut transaction).await?;
        } else if !try_turn.bind(LOCK_KEY).fetch_one(&mut *transaction).await? {
            return Ok(false);
        }
        // Newest first, so that live incidents do not wait behind an upgrade's or a fault's backlog.
        let due = sqlx::query_scalar(
            "(SELECT player FROM stale_cases ORDER BY turn DESC LIMIT $1) UNION ALL
             (SELECT player FROM cases WHERE decays_at <= now() ORDER BY decays_at LIMIT $1)",
        );
        let mut players: Vec<String> =
            due.bind(i64::from(BATCH)).fetch_all(&mut *transaction).await?;
        let is_full = players.len() >= BATCH.into();
        players.sort_unstable();
        players.dedup();
        if !players.is_empty() {
            refresh(&mut transaction, &players).await?;
        }
        transaction.commit().await?;
        Ok(is_full)
    }
}

/// Keeps others from changing any case until the transaction ends. Take it after other locks.
pub(super) async fn wait_for_turn(transaction: &mut PgConnection) -> sqlx::Result<()> {
    let lock = sqlx::query("SELECT pg_advisory_xact_lock($1)");
    lock.bind(LOCK_KEY).execute(transaction).await.map(drop)
}

/// Deletes a case with its log and decisions, and counts those rows. Their erasure must be on record.
pub(in crate::server::store) async fn erase(
    transaction: &mut PgConnection,
    player: &str,
) -> sqlx::Result<u64> {
    wait_for_turn(transaction).await?;
    let deleted = sqlx::query_scalar::<_, i64>(
        "DELETE FROM cases WHERE player = $1
         RETURNING 1 + last_step + (SELECT count(*) FROM decided_incidents WHERE player = $1)",
    );
    let rows = deleted.bind(player).fetch_optional(&mut *transaction).await?;
    refresh(transaction, &[player.to_owned()]).await?;
    Ok(rows.map_or(0, i64::cast_unsigned))
}

/// No player may be given twice, and it must be the transaction's turn.
pub(super) async fn refresh(
    transaction: &mut PgConnection,
    players: &[String],
) -> sqlx::Result<()> {
    let notes = sqlx::query("DELETE FROM stale_cases WHERE player = ANY ($1)");
    notes.bind(players).persistent(false).execute(&mut *transaction).await?;
    sum_up(transaction, players).await?;
    take_own_steps(transaction, players).await?;
    let unread = sqlx::query(
        "DELETE FROM cases c WHERE player = ANY ($1) AND last_step = 1 AND incidents = 0
         AND (SELECT true FROM incidents WHERE player = c.player LIMIT 1) IS NULL",
    );
    unread.bind(players).persistent(false).execute(transaction).await.map(drop)
}

/// Fills the cache, and adds the cases that are missing. These statements are planned afresh each
/// time, since they serve one player or hundreds, in tables that start empty.
async fn sum_up(transaction: &mut PgConnection, players: &[String]) -> sqlx::Result<()> {
    let mut query = with_terms(None, Some(players));
    query.push(", asked (player, folded) AS (SELECT * FROM unnest(").push_bind(players);
    query.push(", ").push_bind(Vec::from_iter(players.iter().map(|player| folded(player))));
    query.push(
        ")), scores AS (
             SELECT player, sum(hundredths) AS risk, min(decays_at) AS decays_at
             FROM terms GROUP BY player
         ), counts AS (
             SELECT player, count(*) AS incidents, count(*) - count(decision) AS undecided,
                    count(DISTINCT match_key) AS matches, max(began_at) AS last_incident_at,
                    array_agg(DISTINCT rule ORDER BY rule) AS rules
             FROM standing GROUP BY player
         )
         INSERT INTO cases (player, folded_player, risk, decays_at, incidents, undecided, matches,
                            rules, last_incident_at)
         SELECT player, folded, coalesce(risk, 0), decays_at, coalesce(incidents, 0),
                coalesce(undecided, 0), coalesce(matches, 0), coalesce(rules, '{}'), last_incident_at
         FROM asked LEFT JOIN scores USING (player) LEFT JOIN counts USING (player)
         WHERE incidents > 0 OR (SELECT true FROM cases WHERE player = asked.player)
         ON CONFLICT (player) DO UPDATE
         SET risk = excluded.risk, decays_at = excluded.decays_at, incidents = excluded.incidents,
             undecided = excluded.undecided, matches = excluded.matches, rules = excluded.rules,
             last_incident_at = excluded.last_incident_at",
    );
    query.build().persistent(false).execute(transaction).await.map(drop)
}

/// Opens cases, makes decided ones new again, and takes that back when its cause is gone.
async fn take_own_steps(transaction: &mut PgConnection, players: &[String]) -> sqlx::Result<()> {
    let query = sqlx::query(
        "WITH moved AS (
             UPDATE cases c SET last_step = last_step + 1, changed_at = statement_timestamp(),
                 state = CASE WHEN undecided > 0 THEN 'new' ELSE (
                     SELECT state FROM case_steps WHERE player = c.player AND number = last_step - 1
                 ) END
             WHERE player = ANY ($1) AND CASE
                 WHEN state IN ('in_review', 'appealed') THEN false
                 WHEN state = 'new' THEN last_step = 0 OR last_step > 1 AND undecided = 0
                 ELSE undecided > 0 END
             RETURNING player, last_step, state
         )
         INSERT INTO case_steps (player, number, state, author, reason)
         SELECT player, last_step, state, '', CASE
             WHEN last_step = 1 THEN 'The player has an incident that stands'
             WHEN state = 'new' THEN 'The player has an incident that no decision covers'
             ELSE 'The undecided incidents no longer stand, so the last decision applies again' END
         FROM moved",
    );
    query.bind(players).persistent(false).execute(transaction).await.map(drop)
}
