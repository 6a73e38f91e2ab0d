//! Matches, and the leases that give each one a single owner.

use std::time::Duration;

use sqlx::{PgConnection, PgExecutor};

use super::{NamedProfile, Result, Store};
use crate::server::time::Time;

/// How long a match stays with an owner that has stopped writing. Leases are timed by the
/// database's clock alone.
pub(in crate::server) const LEASE: Duration = Duration::from_secs(20);

const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

/// The start of a statement that ends leases.
macro_rules! release {
    () => {
        "UPDATE matches SET epoch = epoch + 1, owner = NULL, owner_address = NULL,
                            lease_expires_at = NULL, released_at = now()"
    };
}

/// This service, as the owner of leases.
pub(in crate::server) struct Replica {
    pub(in crate::server) id: String,
    pub(in crate::server) address: String,
}

/// The right to write one match, until somebody claims it and so raises its epoch.
#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub(in crate::server) struct Lease {
    pub(super) match_key: i64,
    pub(super) epoch: i64,
    pub(in crate::server) started_at: Time,
}

/// The lease has passed to another owner, and nothing was written.
#[derive(Debug)]
pub(in crate::server) struct Fenced;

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

/// A match's state after its durable sequence.
#[derive(Debug, sqlx::FromRow)]
pub(in crate::server) struct Checkpoint {
    pub(in crate::server) version: i32,
    pub(in crate::server) state: Vec<u8>,
}

/// All that is needed to carry on with a match.
pub(in crate::server) struct Claim {
    pub(in crate::server) lease: Lease,
    pub(in crate::server) durable_sequence: u64,
    pub(in crate::server) checkpoint: Option<Checkpoint>,
    pub(in crate::server) profiles: Vec<NamedProfile>,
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

    /// Takes the lease of an open or abandoned match, unless another replica's is still running.
    pub(in crate::server) async fn claim_match(
        &self,
        match_id: &str,
        us: &Replica,
    ) -> Result<Option<Claim>> {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            let claimed = sqlx::query_as(
                "UPDATE matches
                 SET epoch = epoch + 1, owner = $2, owner_address = $3,
                     lease_expires_at = now() + $4, closed_at = NULL, close_reason = NULL
                 WHERE match_id = $1 AND (closed_at IS NULL OR close_reason = 'abandoned')
                   AND (owner IS NULL OR owner = $2 OR lease_expires_at <= now())
                 RETURNING match_key, epoch, started_at, durable_sequence",
            );
            let claimed = claimed.bind(match_id).bind(&us.id).bind(&us.address).bind(LEASE);
            let claimed: Option<(_, _, _, i64)> = claimed.fetch_optional(&mut *transaction).await?;
            let Some((match_key, epoch, started_at, durable)) = claimed else { return Ok(None) };

            let checkpoint =
                sqlx::query_as("SELECT version, state FROM checkpoints WHERE match_key = $1")
                    .bind(match_key)
                    .fetch_optional(&mut *transaction)
                    .await?;
            let profiles = pinned_profiles(&mut *transaction, match_key).await?;
            transaction.commit().await?;
            let lease = Lease { match_key, epoch, started_at };
            let durable_sequence = durable.cast_unsigned();
            Ok(Some(Claim { lease, durable_sequence, checkpoint, profiles }))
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

    /// Gives up a lease, so that any replica may take the match at once.
    pub(in crate::server) async fn release_match(&self, lease: Lease) -> Result<()> {
        let query = sqlx::query(concat!(release!(), " WHERE match_key = $1 AND epoch = $2"));
        let query = query.bind(lease.match_key).bind(lease.epoch);
        self.attempt(query.execute(&self.pool)).await.map(drop)
    }

    /// Gives up the leases of a run that was killed, to which other replicas are still forwarding.
    pub(in crate::server) async fn release_matches_of(&self, us: &Replica) -> Result<()> {
        let query = sqlx::query(concat!(release!(), " WHERE owner = $1 AND closed_at IS NULL"));
        self.attempt(query.bind(&us.id).execute(&self.pool)).await.map(drop)
    }

    /// Closes the matches that nobody has held for [`ABANDONED_AFTER`], and counts them.
    pub(in crate::server) async fn abandon_matches(&self) -> Result<u64> {
        // Replicas from before the fourth migration do not say when they let go.
        let undated = "UPDATE matches SET released_at = now()
                       WHERE closed_at IS NULL AND owner IS NULL AND released_at IS NULL";
        self.changes_a_row(sqlx::query(undated)).await?;
        let query = sqlx::query(concat!(
            release!(),
            ", closed_at = now(), close_reason = 'abandoned'
             WHERE closed_at IS NULL AND coalesce(lease_expires_at, released_at) < now() - $1"
        ));
        Ok(self.attempt(query.bind(ABANDONED_AFTER).execute(&self.pool)).await?.rows_affected())
    }

    /// Closes a match that the judge cannot go on with.
    pub(in crate::server) async fn fail_match(&self, lease: Lease) -> Result<()> {
        self.attempt(close(&self.pool, lease, "failed")).await
    }
}

/// Begins every write to a match. It extends the lease, and keeps claimants waiting until the
/// transaction ends. Returns the durable sequence, or `None` if the lease is lost.
pub(super) async fn renew(
    transaction: &mut PgConnection,
    lease: Lease,
) -> sqlx::Result<Option<u64>> {
    let query = sqlx::query_scalar(
        "UPDATE matches SET lease_expires_at = CASE WHEN owner IS NOT NULL THEN now() + $3 END
         WHERE match_key = $1 AND epoch = $2
         RETURNING durable_sequence",
    );
    let query = query.bind(lease.match_key).bind(lease.epoch).bind(LEASE);
    Ok(query.fetch_optional(transaction).await?.map(i64::cast_unsigned))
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

async fn pinned_profiles(
    executor: impl PgExecutor<'_>,
    match_key: i64,
) -> sqlx::Result<Vec<NamedProfile>> {
    let query = sqlx::query_as(
        "SELECT name, hash, content FROM match_profiles JOIN profiles USING (hash)
         WHERE match_key = $1",
    );
    query.bind(match_key).fetch_all(executor).await
}
