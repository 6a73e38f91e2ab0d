//! Faults, as an operator sees and decides them.

use std::collections::HashMap;

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Row};
use surefoot_proto::v1::fault::Subject;
use surefoot_proto::v1::{Fault, FaultEvidence, FaultState, FaultyMode, FaultySpot, Incident};

use super::reading::{count, location, time};
use super::{Page, Result, Store};

impl Store {
    /// An empty name lets everything through.
    pub(in crate::server) async fn list_faults(
        &self,
        level: &str,
        build: &str,
        size: u32,
        after: Option<i64>,
    ) -> Result<Page<Fault, i64>> {
        let query = sqlx::query(
            "SELECT fault_key FROM faults
             WHERE $1 IN ('', level) AND $2 IN ('', build) AND fault_key < $3
             ORDER BY fault_key DESC LIMIT $4",
        );
        let query = query.bind(level).bind(build).bind(after.unwrap_or(i64::MAX));
        self.attempt(async {
            let mut snapshot = self.snapshot().await?;
            let rows = query.bind(i64::from(size) + 1).fetch_all(&mut *snapshot).await?;
            let key = |row: &PgRow| row.try_get::<i64, _>("fault_key");
            let Page { entries, next } = Page::of(&rows, size, key, key)?;
            Ok(Page { entries: counted(&mut snapshot, &entries).await?, next })
        })
        .await
    }

    /// Records a decision, or withdraws it. `None` if there is no such fault.
    pub(in crate::server) async fn decide_fault(
        &self,
        key: i64,
        decision: Option<&str>,
        comment: &str,
    ) -> Result<Option<Fault>> {
        let query = sqlx::query(
            "UPDATE faults SET decision = $2, comment = $3, decided_at = now() WHERE fault_key = $1",
        );
        self.attempt(async {
            let mut connection = self.pool.acquire().await?;
            query.bind(key).bind(decision).bind(comment).execute(&mut *connection).await?;
            Ok(counted(&mut connection, &[key]).await?.pop())
        })
        .await
    }

    pub(in crate::server) async fn count_suspected_faults(&self) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT count(*) FROM faults WHERE state = 'suspected'");
        self.attempt(query.fetch_one(&self.pool)).await
    }
}

/// The faults that hold these incidents, each with how many of them it holds.
pub(super) async fn holding(
    connection: &mut PgConnection,
    incidents: &[Incident],
) -> sqlx::Result<Vec<Fault>> {
    let keys = Vec::from_iter(incidents.iter().map(|incident| incident.held_by.cast_signed()));
    let mut faults = by_keys(connection, &keys).await?;
    for fault in &mut faults {
        fault.held_incidents = incidents.iter().filter(|it| it.held_by == fault.id).count() as u64;
    }
    Ok(faults)
}

/// Faults, each with how many incidents it holds in all. That reads every incident on their levels.
async fn counted(connection: &mut PgConnection, keys: &[i64]) -> sqlx::Result<Vec<Fault>> {
    let query = sqlx::query_as(
        "SELECT held_by, count(*) FROM reviewed_incidents
         WHERE (level_hash, level, build) IN (SELECT level_hash, level, build FROM faults
                                              WHERE fault_key = ANY($1))
           AND held_by = ANY($1) AND NOT shadow
         GROUP BY held_by",
    );
    let held: HashMap<i64, i64> =
        HashMap::from_iter(query.bind(keys).fetch_all(&mut *connection).await?);
    let mut faults = by_keys(connection, keys).await?;
    for fault in &mut faults {
        fault.held_incidents = held.get(&fault.id.cast_signed()).map_or(0, |it| it.cast_unsigned());
    }
    Ok(faults)
}

/// Newest first.
async fn by_keys(connection: &mut PgConnection, keys: &[i64]) -> sqlx::Result<Vec<Fault>> {
    let query = sqlx::query(
        "SELECT *, CASE WHEN decision IS NULL THEN changed_at ELSE decided_at END AS since
         FROM faults WHERE fault_key = ANY($1) ORDER BY fault_key DESC",
    );
    query.bind(keys).fetch_all(connection).await?.iter().map(fault).collect()
}

fn fault(row: &PgRow) -> sqlx::Result<Fault> {
    let subject = match row.try_get("mode")? {
        Some(mode) => Subject::Mode(FaultyMode {
            profile: row.try_get("profile")?,
            profile_hash: row.try_get("profile_hash")?,
            mode,
        }),
        None => Subject::Spot(FaultySpot {
            centre: location(row)?,
            half_extent: row.try_get("half_extent")?,
            max_spread: row.try_get("max_spread")?,
        }),
    };
    let evidence = FaultEvidence {
        exposed: count(row, "exposed")?,
        failed: count(row, "failed")?,
        counted: count(row, "counted")?,
        backed: count(row, "backed")?,
        matches: count(row, "matches")?,
    };
    let state = format!("FAULT_STATE_{}", row.try_get::<&str, _>("state")?.to_uppercase());
    Ok(Fault {
        id: count(row, "fault_key")?,
        state: FaultState::from_str_name(&state).unwrap_or_default().into(),
        level: row.try_get("level")?,
        build: row.try_get("build")?,
        level_hash: row.try_get("level_hash")?,
        summary: summary(&subject, &evidence),
        subject: Some(subject),
        evidence: Some(evidence),
        comment: row.try_get("comment")?,
        find_time: time(row, "found_at")?,
        change_time: time(row, "since")?,
        held_incidents: 0,
    })
}

fn summary(subject: &Subject, evidence: &FaultEvidence) -> String {
    let FaultEvidence { exposed, failed, counted, backed, matches } = evidence;
    let what = match subject {
        Subject::Spot(FaultySpot { centre, .. }) => {
            let at = centre.unwrap_or_default();
            format!(
                "{failed} of the {exposed} players who came near ({:.0}, {:.0}, {:.0}) failed there",
                at.x, at.y, at.z
            )
        }
        Subject::Mode(FaultyMode { profile, mode, .. }) => format!(
            "The server often disagrees with profile {profile:?} in the mode {mode}, for {failed} \
             of {exposed} players"
        ),
    };
    let plural = if *matches == 1 { "" } else { "es" };
    format!(
        "{what}. {counted} of them count, in {matches} match{plural}; the server backs {backed}."
    )
}
