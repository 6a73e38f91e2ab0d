//! Incidents and notes, which are written at once and again as they grow.

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Postgres, QueryBuilder, Row};
use surefoot_judge::{Incident, Note};
use surefoot_proto::v1 as wire;
use surefoot_runner::Circumstances;

use super::reading::{count, location, time};
use super::writing::{column, literal};
use super::{Filter, Lease};
use crate::server::time::Time;

#[derive(Debug, Clone, PartialEq)]
pub(in crate::server) struct IncidentRow {
    pub(in crate::server) began_at: Time,
    pub(in crate::server) incident: Incident,
    pub(in crate::server) circumstances: Circumstances,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::server) struct NoteRow {
    pub(in crate::server) began_at: Time,
    pub(in crate::server) note: Note,
}

/// Every incident is one of these.
#[derive(Clone, Copy)]
pub(super) enum Standing {
    Stands,
    Shadow,
    Held,
}

pub(super) async fn upsert_incidents(
    transaction: &mut PgConnection,
    lease: Lease,
    rows: &[IncidentRow],
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO incidents (match_key, match_started_at, disputed_modes, began_at, player,
                                number, rule, from_timestamp, to_timestamp, moves, x, y, z,
                                measured, allowed, unit, summary, shadow,
                                attempted, gained, advantage_unit, profile, spread)
         SELECT $1, $2, unnest($3)::text[], unnest($4), unnest($5), unnest($6), unnest($7),
                unnest($8), unnest($9), unnest($10), unnest($11), unnest($12), unnest($13),
                unnest($14), unnest($15), unnest($16), unnest($17), unnest($18), unnest($19),
                unnest($20), unnest($21), unnest($22), unnest($23)
         ON CONFLICT (player, match_key, number, match_started_at) DO UPDATE
         SET began_at = excluded.began_at, rule = excluded.rule,
             from_timestamp = excluded.from_timestamp, to_timestamp = excluded.to_timestamp,
             moves = excluded.moves, x = excluded.x, y = excluded.y, z = excluded.z,
             measured = excluded.measured, allowed = excluded.allowed, unit = excluded.unit,
             summary = excluded.summary, shadow = excluded.shadow,
             attempted = excluded.attempted, gained = excluded.gained,
             advantage_unit = excluded.advantage_unit, profile = excluded.profile,
             spread = excluded.spread, disputed_modes = excluded.disputed_modes",
    )
    .bind(lease.match_key)
    .bind(lease.started_at)
    .bind(column(rows, |row| literal(&row.circumstances.disputed_modes)))
    .bind(column(rows, |row| row.began_at))
    .bind(column(rows, |row| &*row.incident.player))
    .bind(column(rows, |row| i64::from(row.incident.number)))
    .bind(column(rows, |row| row.incident.rule.label()))
    .bind(column(rows, |row| row.incident.from))
    .bind(column(rows, |row| row.incident.to))
    .bind(column(rows, |row| i64::from(row.incident.moves)))
    .bind(column(rows, |row| row.incident.location.map(|at| at.x)))
    .bind(column(rows, |row| row.incident.location.map(|at| at.y)))
    .bind(column(rows, |row| row.incident.location.map(|at| at.z)))
    .bind(column(rows, |row| row.incident.measured))
    .bind(column(rows, |row| row.incident.limit))
    .bind(column(rows, |row| &*row.incident.unit))
    .bind(column(rows, |row| &*row.incident.summary))
    .bind(column(rows, |row| row.incident.shadow))
    .bind(column(rows, |row| row.incident.advantage.as_ref().map(|it| it.attempted)))
    .bind(column(rows, |row| row.incident.advantage.as_ref().map(|it| it.gained)))
    .bind(column(rows, |row| row.incident.advantage.as_ref().map(|it| &*it.unit)))
    .bind(column(rows, |row| row.circumstances.profile.as_deref()))
    .bind(column(rows, |row| row.circumstances.spread))
    .execute(transaction)
    .await
    .map(drop)
}

pub(super) async fn upsert_notes(
    transaction: &mut PgConnection,
    lease: Lease,
    rows: &[NoteRow],
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO notes AS stored (match_key, match_started_at, began_at, player, number,
                                      pattern, from_timestamp, to_timestamp, occurrences, summary)
         SELECT $1, $2, * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT (player, match_key, number, match_started_at) DO UPDATE
         SET began_at = least(stored.began_at, excluded.began_at), pattern = excluded.pattern,
             from_timestamp = excluded.from_timestamp, to_timestamp = excluded.to_timestamp,
             occurrences = excluded.occurrences, summary = excluded.summary",
    )
    .bind(lease.match_key)
    .bind(lease.started_at)
    .bind(column(rows, |row| row.began_at))
    .bind(column(rows, |row| &*row.note.player))
    .bind(column(rows, |row| i64::from(row.note.number)))
    .bind(column(rows, |row| row.note.pattern.label()))
    .bind(column(rows, |row| row.note.from))
    .bind(column(rows, |row| row.note.to))
    .bind(column(rows, |row| i64::from(row.note.count)))
    .bind(column(rows, |row| &*row.note.summary))
    .execute(transaction)
    .await
    .map(drop)
}

/// The latest `most` incidents of one standing, oldest first, and how many there are in all.
pub(super) async fn latest_incidents(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
    standing: Standing,
    most: u32,
) -> sqlx::Result<(Vec<wire::Incident>, u64)> {
    let mut query =
        QueryBuilder::new("SELECT *, count(*) OVER () AS total FROM reviewed_incidents");
    filter.push_to(&mut query, "began_at");
    query.push(match standing {
        Standing::Stands => " AND stands",
        Standing::Shadow => " AND shadow",
        Standing::Held => " AND NOT stands AND NOT shadow",
    });
    latest(snapshot, query, most, incident).await
}

/// Likewise for notes.
pub(super) async fn latest_notes(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
    most: u32,
) -> sqlx::Result<(Vec<wire::Note>, u64)> {
    let mut query = QueryBuilder::new(
        "SELECT notes.*, match_id, count(*) OVER () AS total
         FROM notes JOIN matches USING (match_key)",
    );
    filter.push_to(&mut query, "began_at");
    latest(snapshot, query, most, note).await
}

async fn latest<T>(
    snapshot: &mut PgConnection,
    mut query: QueryBuilder<Postgres>,
    most: u32,
    entry: fn(&PgRow) -> sqlx::Result<T>,
) -> sqlx::Result<(Vec<T>, u64)> {
    query.push(" ORDER BY began_at DESC, match_key DESC, number DESC");
    let rows = query.push(" LIMIT ").push_bind(i64::from(most)).build().fetch_all(snapshot).await?;
    let total = rows.first().map_or(Ok(0), |row| count(row, "total"))?;
    Ok((rows.iter().rev().map(entry).collect::<sqlx::Result<_>>()?, total))
}

pub(super) fn incident(row: &PgRow) -> sqlx::Result<wire::Incident> {
    let advantage = match row.try_get("advantage_unit")? {
        Some(unit) => Some(wire::Advantage {
            attempted: row.try_get("attempted")?,
            gained: row.try_get("gained")?,
            unit,
        }),
        None => None,
    };
    let (shadow, held_by): (bool, Option<i64>) = (row.try_get("shadow")?, row.try_get("held_by")?);
    Ok(wire::Incident {
        match_id: row.try_get("match_id")?,
        player: row.try_get("player")?,
        number: count(row, "number")? as u32,
        rule: row.try_get("rule")?,
        from_timestamp: row.try_get("from_timestamp")?,
        to_timestamp: row.try_get("to_timestamp")?,
        moves: count(row, "moves")? as u32,
        location: location(row)?,
        measured: row.try_get("measured")?,
        limit: row.try_get("allowed")?,
        unit: row.try_get("unit")?,
        summary: row.try_get("summary")?,
        time: time(row, "began_at")?,
        shadow,
        advantage,
        approximate_level: row.try_get("approximate_level")?,
        held_by: held_by.filter(|_| !shadow).map_or(0, i64::cast_unsigned),
    })
}

fn note(row: &PgRow) -> sqlx::Result<wire::Note> {
    Ok(wire::Note {
        match_id: row.try_get("match_id")?,
        player: row.try_get("player")?,
        number: count(row, "number")? as u32,
        pattern: row.try_get("pattern")?,
        from_timestamp: row.try_get("from_timestamp")?,
        to_timestamp: row.try_get("to_timestamp")?,
        count: count(row, "occurrences")? as u32,
        summary: row.try_get("summary")?,
        time: time(row, "began_at")?,
    })
}
