//! How the game server's outcomes compare with the reference.

use sqlx::{PgConnection, Row};
use surefoot_judge::Agreement;
use surefoot_proto::v1::AgreementGroup;
use surefoot_sim::Mode;

use super::reading::count;
use super::writing::column;
use super::{Lease, Result, Store};
use crate::server::limits;
use crate::server::time::Time;

const MICROMETRES_PER_CM: f64 = 1e4;

/// The most that one move adds to a sum of errors, in cm, so that no match can overflow it.
const LARGEST_SUMMED_ERROR: f32 = 1e4;

#[derive(Debug)]
pub(in crate::server) struct AgreementRow {
    pub(in crate::server) player: String,
    pub(in crate::server) profile: String,
    pub(in crate::server) mode: Mode,
    pub(in crate::server) counts: AgreementCounts,
}

#[derive(Debug, Default)]
pub(in crate::server) struct AgreementCounts {
    moves: i64,
    disagreed: i64,
    error_um: i64,
    /// In cm.
    max_error: f32,
}

impl AgreementCounts {
    pub(in crate::server) fn add(&mut self, agreement: &Agreement) {
        self.moves += 1;
        self.disagreed += i64::from(!agreement.agrees);
        let error = f64::from(agreement.error.min(LARGEST_SUMMED_ERROR));
        self.error_um += (error * MICROMETRES_PER_CM).round() as i64;
        self.max_error = self.max_error.max(agreement.error);
    }
}

pub(super) async fn add_agreements(
    transaction: &mut PgConnection,
    lease: Lease,
    rows: &[AgreementRow],
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO agreements AS stored (match_key, match_started_at, player, profile, mode,
                                           moves, disagreed, error_um, max_error)
         SELECT $1, $2, * FROM unnest($3, $4, $5, $6, $7, $8, $9)
         ON CONFLICT (match_key, player, profile, mode, match_started_at) DO UPDATE
         SET moves = stored.moves + excluded.moves,
             disagreed = stored.disagreed + excluded.disagreed,
             error_um = stored.error_um + excluded.error_um,
             max_error = greatest(stored.max_error, excluded.max_error)",
    )
    .bind(lease.match_key)
    .bind(lease.started_at)
    .bind(column(rows, |row| &*row.player))
    .bind(column(rows, |row| &*row.profile))
    .bind(column(rows, |row| row.mode.to_string()))
    .bind(column(rows, |row| row.counts.moves))
    .bind(column(rows, |row| row.counts.disagreed))
    .bind(column(rows, |row| row.counts.error_um))
    .bind(column(rows, |row| row.counts.max_error))
    .execute(transaction)
    .await
    .map(drop)
}

impl Store {
    /// An empty name lets everything through.
    pub(in crate::server) async fn agreement(
        &self,
        level: &str,
        build: &str,
        mode: Option<Mode>,
        since: Time,
    ) -> Result<Vec<AgreementGroup>> {
        let query = sqlx::query(
            "SELECT level, build, profile, mode, count(DISTINCT player) AS players,
                    sum(moves)::bigint AS moves, sum(disagreed)::bigint AS disagreed,
                    (sum(error_um) / sum(moves))::float8 AS mean_error_um,
                    max(max_error)::float8 AS max_error
             FROM agreements JOIN matches USING (match_key)
             WHERE $1 IN ('', level) AND $2 IN ('', build) AND $3 IN ('', mode)
               AND match_started_at >= $4
             GROUP BY level, build, profile, mode
             ORDER BY sum(disagreed) / sum(moves) DESC, level, build, profile, mode
             LIMIT $5",
        );
        let mode = mode.map(|mode| mode.to_string()).unwrap_or_default();
        let query = query.bind(level).bind(build).bind(mode).bind(since);
        let query = query.bind(i64::from(limits::PAGE)).try_map(|row| {
            Ok(AgreementGroup {
                players: count(&row, "players")?,
                level: row.try_get("level")?,
                build: row.try_get("build")?,
                profile: row.try_get("profile")?,
                mode: row.try_get("mode")?,
                moves: count(&row, "moves")?,
                disagreed: count(&row, "disagreed")?,
                mean_error: row.try_get::<f64, _>("mean_error_um")? / MICROMETRES_PER_CM,
                max_error: row.try_get("max_error")?,
            })
        });
        self.attempt(query.fetch_all(&self.pool)).await
    }
}
