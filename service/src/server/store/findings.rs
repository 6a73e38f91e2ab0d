//! Writes what a match has found, in one fenced transaction.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::PgConnection;
use surefoot_judge::Reason;
use tokio::time::Instant;

use super::agreement::add_agreements;
use super::episodes::{EpisodeRow, Packed, pack};
use super::incidents::{upsert_incidents, upsert_notes};
use super::leases::renew;
use super::matches::close;
use super::writing::{column, is_unpartitioned};
use super::{AgreementRow, Checkpoint, Fenced, IncidentRow, Lease, NoteRow, Result, Store, feed};
use crate::server::self_checks::Trail;
use crate::server::time::Time;

/// One transaction's worth of a match. Even an empty one renews the lease.
///
/// It is safe to repeat a write whose outcome is unknown, as long as its commit is unchanged.
#[derive(Debug, Default)]
pub(in crate::server) struct Write {
    /// No two have the same player and number.
    pub(in crate::server) incidents: Vec<IncidentRow>,
    /// Likewise.
    pub(in crate::server) notes: Vec<NoteRow>,
    pub(in crate::server) commit: Option<Commit>,
}

/// Everything that makes a match durable up to one batch.
#[derive(Debug, Default)]
pub(in crate::server) struct Commit {
    pub(in crate::server) sequence: u64,
    /// Counts to add to those stored. No two have the same player and minute.
    pub(in crate::server) minutes: Vec<MinuteRow>,
    /// Also to add. No two have the same player, profile and mode.
    pub(in crate::server) agreements: Vec<AgreementRow>,
    /// Each has a row among the minutes.
    pub(in crate::server) episodes: Vec<EpisodeRow>,
    /// The state to go on from, or `None` if the match ends here.
    pub(in crate::server) checkpoint: Option<Checkpoint>,
}

#[derive(Debug, PartialEq)]
pub(in crate::server) struct MinuteRow {
    pub(in crate::server) player: String,
    pub(in crate::server) minute: Time,
    pub(in crate::server) counts: Counts,
}

/// Play time, moves by verdict, and where they led.
#[derive(Debug, Default, PartialEq)]
pub(in crate::server) struct Counts {
    pub(in crate::server) played_ns: i64,
    pub(in crate::server) clean: i64,
    pub(in crate::server) desync: i64,
    pub(in crate::server) violation: i64,
    pub(in crate::server) unverified: BTreeMap<Reason, i64>,
    pub(in crate::server) trail: Trail,
    /// Where the game server's own pawn stood and the level has no floor or no room.
    pub(in crate::server) off_level: Trail,
    /// The sum of the round-trip times that were reported, and their number.
    pub(in crate::server) round_trip_us: i64,
    pub(in crate::server) round_trips: i32,
}

impl Store {
    pub(in crate::server) async fn write_match(
        &self,
        lease: Lease,
        write: &Write,
    ) -> Result<std::result::Result<(), Fenced>> {
        let began = Instant::now();
        let outcome = self.attempt(async {
            match self.transact(lease, write).await {
                Err(error) if is_unpartitioned(&error) => {
                    self.make_partitions_for(lease, write).await?;
                    self.transact(lease, write).await
                }
                outcome => outcome,
            }
        });
        let outcome = outcome.await;
        self.metrics.write_seconds.observe(began.elapsed().as_secs_f64());
        outcome
    }

    /// Makes this week's partitions and next week's, so that writes seldom have to.
    pub(in crate::server) async fn make_partitions_ahead(&self) -> Result<()> {
        let query = "SELECT ensure_partitions(now()), ensure_partitions(now() + '168 hours')";
        self.attempt(sqlx::query(query).execute(&self.pool)).await.map(drop)
    }

    async fn make_partitions_for(&self, lease: Lease, write: &Write) -> sqlx::Result<()> {
        let mut times = BTreeSet::from([lease.started_at]);
        if let Some(commit) = &write.commit {
            times.extend(commit.minutes.iter().map(|row| row.minute));
        }
        let query = sqlx::query(
            "SELECT ensure_partitions(week)
             FROM (SELECT DISTINCT date_trunc('week', unnest($1), 'UTC')) AS weeks (week)",
        );
        query.bind(Vec::from_iter(times)).execute(&self.pool).await.map(drop)
    }

    async fn transact(
        &self,
        lease: Lease,
        write: &Write,
    ) -> sqlx::Result<std::result::Result<(), Fenced>> {
        let mut transaction = self.pool.begin().await?;
        let Some(durable) = renew(&mut transaction, lease).await? else { return Ok(Err(Fenced)) };
        if !write.incidents.is_empty() {
            upsert_incidents(&mut transaction, lease, &write.incidents).await?;
            feed::announce(&mut transaction, lease, &write.incidents).await?;
        }
        if !write.notes.is_empty() {
            upsert_notes(&mut transaction, lease, &write.notes).await?;
        }
        if let Some(commit) = write.commit.as_ref().filter(|commit| commit.sequence > durable) {
            add_minutes(&mut transaction, lease, commit).await?;
            if !commit.agreements.is_empty() {
                add_agreements(&mut transaction, lease, &commit.agreements).await?;
            }
            advance(&mut transaction, lease, commit).await?;
        }
        transaction.commit().await.map(Ok)
    }
}

async fn add_minutes(
    transaction: &mut PgConnection,
    lease: Lease,
    Commit { minutes: rows, episodes, .. }: &Commit,
) -> sqlx::Result<()> {
    let packed = pack(episodes);
    let packed = column(rows, |row| packed.get(&(&*row.player, row.minute)));
    sqlx::query(
        "INSERT INTO player_minutes AS stored (match_key, player, minute, played_ns,
                                               clean, desync, violation, unverified, reasons,
                                               trail, episode_counts, episode_measures,
                                               round_trip_us, round_trips, off_level)
         SELECT $1, player, minute, played, clean, desync, violation, unverified, reasons::jsonb,
                trail, counts::integer[], measures::real[], round_trip_us, round_trips, off_level
         FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
             AS sent (player, minute, played, clean, desync, violation, unverified, reasons,
                      trail, counts, measures, round_trip_us, round_trips, off_level)
         ON CONFLICT (player, minute, match_key) DO UPDATE
         SET played_ns = stored.played_ns + excluded.played_ns,
             clean = stored.clean + excluded.clean,
             desync = stored.desync + excluded.desync,
             violation = stored.violation + excluded.violation,
             unverified = stored.unverified + excluded.unverified,
             reasons = add_counts(stored.reasons, excluded.reasons),
             round_trip_us = stored.round_trip_us + excluded.round_trip_us,
             round_trips = least(stored.round_trips::bigint + excluded.round_trips, 2147483647),
             trail = stored.trail || excluded.trail,
             off_level = stored.off_level || excluded.off_level,
             episode_counts = stored.episode_counts || excluded.episode_counts,
             episode_measures = stored.episode_measures || excluded.episode_measures",
    )
    .bind(lease.match_key)
    .bind(column(rows, |row| &*row.player))
    .bind(column(rows, |row| row.minute))
    .bind(column(rows, |row| row.counts.played_ns))
    .bind(column(rows, |row| row.counts.clean))
    .bind(column(rows, |row| row.counts.desync))
    .bind(column(rows, |row| row.counts.violation))
    .bind(column(rows, |row| row.counts.unverified.values().sum::<i64>()))
    .bind(column(rows, |row| serde_json::json!(row.counts.unverified).to_string()))
    .bind(column(rows, |row| row.counts.trail.bytes()))
    .bind(column(&packed, |it| it.map(Packed::counts)))
    .bind(column(&packed, |it| it.map(Packed::measures)))
    .bind(column(rows, |row| row.counts.round_trip_us))
    .bind(column(rows, |row| row.counts.round_trips))
    .bind(column(rows, |row| row.counts.off_level.bytes()))
    .execute(transaction)
    .await
    .map(drop)
}

/// Moves the durable sequence, and saves the checkpoint or closes the match.
async fn advance(
    transaction: &mut PgConnection,
    lease: Lease,
    commit: &Commit,
) -> sqlx::Result<()> {
    sqlx::query("UPDATE matches SET durable_sequence = $2 WHERE match_key = $1")
        .bind(lease.match_key)
        .bind(commit.sequence.cast_signed())
        .execute(&mut *transaction)
        .await?;
    let Some(checkpoint) = &commit.checkpoint else {
        return close(transaction, lease, "finished").await;
    };
    let query = sqlx::query(
        "INSERT INTO checkpoints (match_key, version, state) VALUES ($1, $2, $3)
         ON CONFLICT (match_key) DO UPDATE SET version = excluded.version, state = excluded.state",
    );
    let query = query.bind(lease.match_key).bind(checkpoint.version).bind(&checkpoint.state);
    query.execute(transaction).await.map(drop)
}
