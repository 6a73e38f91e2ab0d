//! Matches, from their creation to their close, and the profiles that are pinned to them.

use sqlx::{PgConnection, PgExecutor};

use super::leases::renew;
use super::{Fenced, LEASE, Lease, NamedProfile, Replica, Result, Store};

/// What stays the same throughout a match.
#[derive(Debug, Clone, Default, sqlx::FromRow)]
pub(in crate::server) struct MatchSetup {
    pub(in crate::server) level: String,
    pub(in crate::server) build: String,
    pub(in crate::server) default_profile: String,
    pub(in crate::server) reports_all_effects: bool,
    /// Whose match it is. `None` leaves it to admins.
    pub(in crate::server) sender: Option<String>,
    pub(in crate::server) approximate_level: bool,
}

/// A match as the database has it.
#[derive(Debug, sqlx::FromRow)]
pub(in crate::server) struct MatchRecord {
    #[sqlx(flatten)]
    pub(in crate::server) setup: MatchSetup,
    pub(in crate::server) level_hash: Option<String>,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) durable_sequence: u64,
    pub(in crate::server) closed: bool,
    /// The address of another replica whose lease is still running.
    pub(in crate::server) held_at: Option<String>,
}

impl Store {
    pub(in crate::server) async fn find_match(
        &self,
        match_id: &str,
        us: &Replica,
    ) -> Result<Option<MatchRecord>> {
        let query = sqlx::query_as(
            "SELECT level, build, default_profile, reports_all_effects, sender, level_hash,
                    approximate_level,
                    durable_sequence, coalesce(close_reason <> 'abandoned', false) AS closed,
                    CASE WHEN owner <> $2 AND lease_expires_at > now() THEN owner_address END
                        AS held_at
             FROM matches WHERE match_id = $1",
        );
        self.attempt(query.bind(match_id).bind(&us.id).fetch_optional(&self.pool)).await
    }

    /// Records a new match with its level and first profiles. `None` if it exists already.
    pub(in crate::server) async fn create_match(
        &self,
        match_id: &str,
        setup: &MatchSetup,
        level_hash: Option<&str>,
        profiles: &[NamedProfile],
        us: &Replica,
    ) -> Result<Option<Lease>> {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            let lease: Option<Lease> = sqlx::query_as(
                "INSERT INTO matches (match_id, level, build, level_hash, default_profile,
                                      reports_all_effects, owner, owner_address, lease_expires_at,
                                      sender, approximate_level)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, now() + $9, $10, $11)
                 ON CONFLICT DO NOTHING
                 RETURNING match_key, epoch, started_at",
            )
            .bind(match_id)
            .bind(&setup.level)
            .bind(&setup.build)
            .bind(level_hash)
            .bind(&setup.default_profile)
            .bind(setup.reports_all_effects)
            .bind(&us.id)
            .bind(&us.address)
            .bind(LEASE)
            .bind(&setup.sender)
            .bind(setup.approximate_level)
            .fetch_optional(&mut *transaction)
            .await?;
            if let Some(lease) = lease {
                insert_pins(&mut transaction, lease, profiles).await?;
            }
            transaction.commit().await?;
            Ok(lease)
        })
        .await
    }

    /// Pins profiles to a match, and returns all its pins. A name that is pinned keeps its pin.
    pub(in crate::server) async fn pin_profiles(
        &self,
        lease: Lease,
        profiles: &[NamedProfile],
    ) -> Result<std::result::Result<Vec<NamedProfile>, Fenced>> {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            if renew(&mut transaction, lease).await?.is_none() {
                return Ok(Err(Fenced));
            }
            insert_pins(&mut transaction, lease, profiles).await?;
            let pinned = pinned_profiles(&mut *transaction, lease.match_key).await?;
            transaction.commit().await?;
            Ok(Ok(pinned))
        })
        .await
    }

    /// Closes a match that the judge cannot go on with.
    pub(in crate::server) async fn fail_match(&self, lease: Lease) -> Result<()> {
        self.attempt(close(&self.pool, lease, "failed")).await
    }
}

/// Closes a match. It keeps its epoch, so an owner that never heard the outcome can ask again.
pub(super) async fn close(
    executor: impl PgExecutor<'_>,
    lease: Lease,
    reason: &str,
) -> sqlx::Result<()> {
    let query = sqlx::query(
        "WITH closed AS (
             UPDATE matches
             SET closed_at = now(), close_reason = $3,
                 owner = NULL, owner_address = NULL, lease_expires_at = NULL
             WHERE match_key = $1 AND epoch = $2 AND closed_at IS NULL
             RETURNING match_key
         )
         DELETE FROM checkpoints WHERE match_key IN (SELECT match_key FROM closed)",
    );
    query.bind(lease.match_key).bind(lease.epoch).bind(reason).execute(executor).await.map(drop)
}

async fn insert_pins(
    transaction: &mut PgConnection,
    lease: Lease,
    profiles: &[NamedProfile],
) -> sqlx::Result<()> {
    let (names, hashes): (Vec<&str>, Vec<&str>) =
        profiles.iter().map(|profile| (&*profile.name, &*profile.hash)).unzip();
    let query = sqlx::query(
        "INSERT INTO match_profiles (match_key, name, hash)
         SELECT $1, * FROM unnest($2, $3) ON CONFLICT DO NOTHING",
    );
    query.bind(lease.match_key).bind(names).bind(hashes).execute(transaction).await.map(drop)
}

pub(super) async fn pinned_profiles(
    executor: impl PgExecutor<'_>,
    match_key: i64,
) -> sqlx::Result<Vec<NamedProfile>> {
    let query = sqlx::query_as(
        "SELECT name, hash, content FROM match_profiles JOIN profiles USING (hash)
         WHERE match_key = $1",
    );
    query.bind(match_key).fetch_all(executor).await
}
