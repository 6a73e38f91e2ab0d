//! Reviews of faults: when one is due, and the transaction in which each level is heard.

mod rulings;
mod testimony;

use std::time::Duration;

use sqlx::{Postgres, Transaction};

pub(in crate::server) use self::testimony::KnownFault;
use super::{Result, Store};
use crate::server::self_checks::Spot;

const DAY: u64 = 86_400;

/// Evidence comes from a level's latest matches: this many at most, and none older than this.
/// That bounds a review's work, and keeps those who failed and those who passed in proportion.
const MATCHES_HEARD: i64 = 500;
const MEMORY: Duration = Duration::from_secs(30 * DAY);

/// After this long, a review whose replica has vanished is taken on by another.
const REVIEW_LEASE: Duration = Duration::from_secs(10 * 60);

/// One version of a level, as one build of the game plays it.
#[derive(Debug, Clone, sqlx::FromRow)]
pub(in crate::server) struct Venue {
    level_hash: String,
    level: String,
    build: String,
}

/// What a fault is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::server) enum Subject {
    Spot(Spot),
    Mode { profile: String, profile_hash: String, mode: String },
}

/// The review of one venue: a transaction that no other replica's review of it overlaps.
pub(in crate::server) struct Hearing {
    transaction: Transaction<'static, Postgres>,
    venue: Venue,
    matches: Vec<i64>,
}

impl Store {
    /// Takes on the next review, if it is due.
    pub(in crate::server) async fn claim_review(&self) -> Result<bool> {
        let query = sqlx::query("UPDATE next_review SET due_at = now() + $1 WHERE due_at <= now()");
        self.changes_a_row(query.bind(REVIEW_LEASE)).await
    }

    pub(in crate::server) async fn schedule_review(&self, pause: Duration) -> Result<()> {
        // An interval holds nothing finer than microseconds.
        let pause = Duration::from_secs(pause.as_secs());
        let query = sqlx::query("UPDATE next_review SET due_at = now() + $1");
        self.attempt(query.bind(pause).execute(&self.pool)).await.map(drop)
    }

    /// The venues that have evidence, or a fault that may have to lapse. Those with no fault come
    /// first: until a new one is on record, its incidents would discredit an old one's witnesses.
    pub(in crate::server) async fn venues(&self) -> Result<Vec<Venue>> {
        let query = sqlx::query_as(
            "SELECT * FROM (
                 SELECT level_hash, level, build FROM matches
                 WHERE started_at > now() - $1 AND level_hash IS NOT NULL
                 UNION
                 SELECT level_hash, level, build FROM faults
                 WHERE finding IN ('suspected', 'doubted')
             ) v
             ORDER BY EXISTS (
                 SELECT FROM faults f
                 WHERE (f.level_hash, f.level, f.build) = (v.level_hash, v.level, v.build)
             ), level, build, level_hash",
        );
        self.attempt(query.bind(MEMORY).fetch_all(&self.pool)).await
    }

    /// Holds a hearing, which `review` is to commit.
    pub(in crate::server) async fn hear<T, Review>(
        &self,
        venue: &Venue,
        review: impl FnOnce(Hearing) -> Review,
    ) -> Result<T>
    where
        Review: Future<Output = sqlx::Result<T>>,
    {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            // The first key is "hear" in ASCII.
            sqlx::query("SELECT pg_advisory_xact_lock(x'68656172'::int, hashtext($1))")
                .bind(&venue.level_hash)
                .execute(&mut *transaction)
                .await?;
            let matches = sqlx::query_scalar(
                "SELECT match_key FROM matches
                 WHERE (level_hash, level, build) = ($1, $2, $3) AND started_at > now() - $4
                 ORDER BY started_at DESC LIMIT $5",
            );
            let matches = matches.bind(&venue.level_hash).bind(&venue.level).bind(&venue.build);
            let matches =
                matches.bind(MEMORY).bind(MATCHES_HEARD).fetch_all(&mut *transaction).await?;
            review(Hearing { transaction, venue: venue.clone(), matches }).await
        })
        .await
    }
}

type Query = sqlx::query::Query<'static, Postgres, sqlx::postgres::PgArguments>;

impl Venue {
    /// A query whose first three parameters are the venue.
    fn query(&self, sql: &'static str) -> Query {
        sqlx::query(sql).bind(&self.level_hash).bind(&self.level).bind(&self.build)
    }
}

impl Hearing {
    pub(in crate::server) async fn commit(self) -> sqlx::Result<()> {
        self.transaction.commit().await
    }
}
