//! The leases that give each match a single owner.

use std::time::Duration;

use sqlx::PgConnection;

use super::matches::pinned_profiles;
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
