//! What the queries behind reports and listings share.

use sqlx::postgres::PgRow;
use sqlx::{Postgres, QueryBuilder, Row, Transaction};
use surefoot_proto::v1::{NetworkConditions, Vector, VerdictCounts};

use super::Store;
use crate::server::time::Time;

/// Whole minutes, from `since` up to but not including `until`.
#[derive(Debug, Clone, Copy)]
pub(in crate::server) struct Period {
    pub(in crate::server) since: Time,
    pub(in crate::server) until: Time,
}

/// Which play to count. An empty name lets everything through.
#[derive(Debug, Clone, Copy)]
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
    pub(super) fn push_to(&self, query: &mut QueryBuilder<Postgres>, time: &'static str) {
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

/// Part of a listing. `Key` is an entry's place in the listing's order.
pub(in crate::server) struct Page<T, Key> {
    pub(in crate::server) entries: Vec<T>,
    /// The last entry's key, if more follow.
    pub(in crate::server) next: Option<Key>,
}

impl<T, Key> Page<T, Key> {
    /// A page of `size` entries, from a query that asked for one more to learn whether it is last.
    pub(super) fn of(
        rows: &[PgRow],
        size: u32,
        entry: impl Fn(&PgRow) -> sqlx::Result<T>,
        key: impl Fn(&PgRow) -> sqlx::Result<Key>,
    ) -> sqlx::Result<Self> {
        let (listed, rest) = rows.split_at(rows.len().min(size as usize));
        Ok(Self {
            entries: listed.iter().map(entry).collect::<sqlx::Result<_>>()?,
            next: listed.last().filter(|_| !rest.is_empty()).map(key).transpose()?,
        })
    }
}

impl Store {
    /// A view of one moment, so that the parts of a report add up while matches go on.
    pub(super) async fn snapshot(&self) -> sqlx::Result<Transaction<'static, Postgres>> {
        self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }
}

pub(super) fn count(row: &PgRow, column: &str) -> sqlx::Result<u64> {
    row.try_get(column).map(i64::cast_unsigned)
}

/// A share or a rate, which is 0 when there is nothing to divide by.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

pub(super) fn time(row: &PgRow, column: &str) -> sqlx::Result<Option<prost_types::Timestamp>> {
    Ok(Some(row.try_get::<Time, _>(column)?.to_proto()))
}

/// The columns `x`, `y` and `z`, unless they are NULL.
pub(super) fn location(row: &PgRow) -> sqlx::Result<Option<Vector>> {
    Ok(match (row.try_get("x")?, row.try_get("y")?, row.try_get("z")?) {
        (Some(x), Some(y), Some(z)) => Some(Vector { x, y, z }),
        _ => None,
    })
}

pub(super) fn verdicts(row: &PgRow) -> sqlx::Result<VerdictCounts> {
    Ok(VerdictCounts {
        clean: count(row, "clean")?,
        desync: count(row, "desync")?,
        violation: count(row, "violation")?,
        unverified: count(row, "unverified")?,
    })
}

/// The player's link during a clip, unless no clip was joined to the row.
pub(super) fn network(row: &PgRow) -> sqlx::Result<Option<NetworkConditions>> {
    let Some(round_trip) = row.try_get::<Option<f32>, _>("round_trip")? else { return Ok(None) };
    let measure = |column: &str| row.try_get::<f32, _>(column).map(f64::from);
    Ok(Some(NetworkConditions {
        round_trip: round_trip.into(),
        loss: measure("loss")?,
        longest_silence: measure("longest_silence")?,
        move_rate: measure("move_rate")?,
    }))
}
