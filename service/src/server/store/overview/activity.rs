//! The play of the last minutes, step by step.

use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{PgConnection, Postgres, Row};
use surefoot_proto::v1::{Activity, UnverifiedCount, VerdictCounts};

use crate::server::store::reading::{count, time, verdicts};
use crate::server::store::{Result, Store};
use crate::server::time::Time;

/// In minutes. It is as far back as `match_minutes` goes.
pub(in crate::server) const LONGEST_PERIOD: u32 = 24 * 60;

/// A period is shown in the shortest of these steps, in minutes, that gives at most [`MOST_STEPS`].
const STEPS: [u32; 5] = [1, 2, 5, 10, 15];
const MOST_STEPS: u32 = 120;

/// Opens a statement with `played`: each match's minutes since `$1`, none of them later than `$2`.
macro_rules! with_played {
    () => {
        "WITH unsummed AS (
             SELECT least(minute, $2) AS minute, match_key, player,
                    clean, desync, violation, unverified, reasons
             FROM player_minutes WHERE minute >= $1 AND match_key = ANY ($3)
         ), played AS NOT MATERIALIZED (
             SELECT minute, match_key, greatest(entered, most_at_once) AS players,
                    clean, desync, violation, unverified, reasons
             FROM match_minutes WHERE minute >= $1
             UNION ALL
             SELECT minute, match_key,
                    (row_number() OVER (PARTITION BY minute, match_key, player) = 1)::integer,
                    clean, desync, violation, unverified, reasons
             FROM unsummed
         ) "
    };
}

/// The last whole minutes and the present one, by the database's clock.
pub(super) struct Window {
    pub(super) since: Time,
    now: Time,
    minutes: u32,
    /// Its matches that began before there were running totals.
    pub(super) unsummed: Vec<i64>,
}

impl Window {
    pub(super) async fn ending_now(
        snapshot: &mut PgConnection,
        minutes: u32,
    ) -> sqlx::Result<Self> {
        let query = sqlx::query_as(
            "SELECT since, now(), ARRAY(
                 SELECT match_key FROM matches WHERE NOT is_summed AND closed_at IS NULL UNION ALL
                 SELECT match_key FROM matches WHERE NOT is_summed AND closed_at >= since)
             FROM (SELECT date_trunc('minute', now()) - make_interval(mins => $1 - 1)) AS s (since)",
        );
        let (since, now, unsummed) = query.bind(minutes.cast_signed()).fetch_one(snapshot).await?;
        Ok(Self { since, now, minutes, unsummed })
    }

    pub(super) async fn activity(
        &self,
        snapshot: &mut PgConnection,
    ) -> sqlx::Result<Vec<Activity>> {
        let step = STEPS.into_iter().find(|step| self.minutes <= step * MOST_STEPS);
        let query = self.query(concat!(
            with_played!(),
            ", by_minute AS (
                 SELECT minute, sum(players) AS players, sum(clean) AS clean, sum(desync) AS desync,
                        sum(violation) AS violation, sum(unverified) AS unverified
                 FROM played GROUP BY minute
             )
             SELECT start, extract(epoch FROM least(start + step, $5) - start)::float8 AS seconds,
                    coalesce(max(players), 0)::bigint AS players,
                    greatest(sum(clean), 0)::bigint AS clean,
                    greatest(sum(desync), 0)::bigint AS desync,
                    greatest(sum(violation), 0)::bigint AS violation,
                    greatest(sum(unverified), 0)::bigint AS unverified
             FROM make_interval(mins => $4) AS step
             CROSS JOIN generate_series($1, $2, step) AS start
             LEFT JOIN by_minute ON date_bin(step, least(minute, $2), $1) = start
             GROUP BY start, step ORDER BY start"
        ));
        let query = query.bind(step.unwrap_or(self.minutes).cast_signed()).bind(self.now);
        let step = |row| {
            Ok(Activity {
                time: time(&row, "start")?,
                seconds: row.try_get("seconds")?,
                players: count(&row, "players")?,
                verdicts: Some(verdicts(&row)?),
            })
        };
        query.try_map(step).fetch_all(snapshot).await
    }

    pub(super) async fn unverified(
        &self,
        snapshot: &mut PgConnection,
    ) -> sqlx::Result<Vec<UnverifiedCount>> {
        let query = self.query(concat!(
            with_played!(),
            "SELECT key, sum(value::bigint)::bigint AS moves FROM played, jsonb_each(reasons)
             WHERE unverified > 0 GROUP BY key HAVING sum(value::bigint) > 0
             ORDER BY moves DESC, key"
        ));
        let reason =
            |row| Ok(UnverifiedCount { moves: count(&row, "moves")?, reason: row.try_get("key")? });
        query.try_map(reason).fetch_all(snapshot).await
    }

    /// The matches with play in it, and the live ones, whose incidents are stored before their play.
    pub(super) async fn matches(&self, snapshot: &mut PgConnection) -> sqlx::Result<Vec<i64>> {
        let query = self.query(concat!(
            with_played!(),
            "SELECT match_key FROM played GROUP BY match_key
             UNION SELECT match_key FROM matches WHERE closed_at IS NULL AND lease_expires_at > now()"
        ));
        query.try_map(|row| row.try_get(0)).fetch_all(snapshot).await
    }

    fn query(&self, sql: &'static str) -> Query<'_, Postgres, PgArguments> {
        sqlx::query(sql).bind(self.since).bind(self.now.floor_to_minute()).bind(&self.unsummed)
    }
}

impl Store {
    /// Deletes the minutes that no overview can reach any more.
    pub(in crate::server::store) async fn expire_match_minutes(&self) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM match_minutes WHERE minute < now() - make_interval(mins => $1)",
        );
        self.changes_a_row(query.bind(LONGEST_PERIOD.cast_signed())).await.map(drop)
    }
}

pub(in crate::server) fn moves_in(verdicts: &VerdictCounts) -> u64 {
    verdicts.clean + verdicts.desync + verdicts.violation + verdicts.unverified
}
