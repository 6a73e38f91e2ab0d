//! Puts a player's audit report together.

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, QueryBuilder, Row};
use surefoot_proto::v1::{MatchPlayed, PlayerReport, UnverifiedCount, VerdictCounts};

use super::incidents::{Standing, latest_incidents, latest_notes};
use super::reading::{count, ratio, time, verdicts};
use super::{EpisodeFilter, Filter, Period, Result, Store, corrections, faults, risk};
use crate::server::limits;

const MATCHES_LISTED: i64 = 100;

/// Opens a query on `player_minutes` with the columns that [`totals`] reads.
const SELECT_TOTALS: &str = "
    SELECT coalesce(sum(played_ns), 0)::float8 / 1e9 AS play_time,
           coalesce(sum(clean), 0)::bigint AS clean,
           coalesce(sum(desync), 0)::bigint AS desync,
           coalesce(sum(violation), 0)::bigint AS violation,
           coalesce(sum(unverified), 0)::bigint AS unverified";

impl Store {
    /// `None` if the player has never been seen, in any period.
    pub(in crate::server) async fn player_report(
        &self,
        player: &str,
        period: Period,
        max_incidents: u32,
    ) -> Result<Option<PlayerReport>> {
        self.attempt(async {
            of_player(&mut *self.snapshot().await?, player, period, max_incidents).await
        })
        .await
    }
}

pub(super) async fn of_player(
    snapshot: &mut PgConnection,
    player: &str,
    period: Period,
    max_incidents: u32,
) -> sqlx::Result<Option<PlayerReport>> {
    let filter = Filter { player, match_id: "", level: "", build: "", period };
    if !has_been_seen(snapshot, player).await? {
        return Ok(None);
    }
    let (play_time, verdicts) = play(snapshot, &filter).await?;
    let verified = verdicts.clean + verdicts.desync + verdicts.violation;
    let moves = verified + verdicts.unverified;
    let (incidents, incident_count) =
        latest_incidents(snapshot, &filter, Standing::Stands, max_incidents).await?;
    let few = max_incidents.min(limits::REPORT_ASIDES);
    let (shadow_incidents, shadow_incident_count) =
        latest_incidents(snapshot, &filter, Standing::Shadow, few).await?;
    let (held_incidents, held_incident_count) =
        latest_incidents(snapshot, &filter, Standing::Held, few).await?;
    let faults = faults::holding(snapshot, &held_incidents).await?;
    let (notes, note_count) = latest_notes(snapshot, &filter, few).await?;
    let episodes = EpisodeFilter { play: filter, mode: None, cause: None };
    Ok(Some(PlayerReport {
        player: player.to_owned(),
        moves,
        verdicts: Some(verdicts),
        play_time,
        verified_share: ratio(verified as f64, moves as f64),
        unverified: unverified(snapshot, &filter).await?,
        incidents,
        incident_count,
        corrections: Some(corrections::statistics(snapshot, &episodes).await?),
        matches: matches_played(snapshot, &filter).await?,
        shadow_incidents,
        shadow_incident_count,
        held_incidents,
        held_incident_count,
        faults,
        notes,
        note_count,
        risk: Some(risk::of_player(snapshot, player).await?),
    }))
}

async fn has_been_seen(snapshot: &mut PgConnection, player: &str) -> sqlx::Result<bool> {
    let query = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM player_minutes WHERE player = $1)
             OR EXISTS (SELECT FROM incidents WHERE player = $1)
             OR EXISTS (SELECT FROM notes WHERE player = $1)
             OR EXISTS (SELECT FROM cases WHERE player = $1)",
    );
    query.bind(player).fetch_one(snapshot).await
}

async fn play(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<(f64, VerdictCounts)> {
    let mut query = QueryBuilder::new(SELECT_TOTALS);
    filter.push_to(query.push(" FROM player_minutes"), "minute");
    totals(&query.build().fetch_one(snapshot).await?)
}

async fn unverified(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<Vec<UnverifiedCount>> {
    let mut query = QueryBuilder::new(
        "SELECT key, sum(value::bigint)::bigint AS moves FROM player_minutes, jsonb_each(reasons)",
    );
    filter.push_to(&mut query, "minute");
    let rows = query.push(" GROUP BY key ORDER BY moves DESC, key").build().fetch_all(snapshot);
    (rows.await?.iter())
        .map(|row| Ok(UnverifiedCount { reason: row.try_get("key")?, moves: count(row, "moves")? }))
        .collect()
}

async fn matches_played(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<Vec<MatchPlayed>> {
    let mut query = QueryBuilder::new("WITH played AS (");
    query.push(SELECT_TOTALS).push(", match_key FROM player_minutes");
    filter.push_to(&mut query, "minute");
    query.push(
        " GROUP BY match_key), caught AS (SELECT match_key, count(*) FROM reviewed_incidents",
    );
    filter.push_to(&mut query, "began_at");
    query.push(
        " AND stands GROUP BY match_key)
         SELECT played.*, match_id, level, build, started_at, coalesce(count, 0) AS incidents
         FROM played JOIN matches USING (match_key) LEFT JOIN caught USING (match_key)
         ORDER BY started_at DESC, match_key DESC LIMIT ",
    );
    let rows = query.push_bind(MATCHES_LISTED).build().fetch_all(snapshot).await?;
    (rows.iter().rev())
        .map(|row| {
            let (play_time, verdicts) = totals(row)?;
            Ok(MatchPlayed {
                match_id: row.try_get("match_id")?,
                level: row.try_get("level")?,
                build: row.try_get("build")?,
                start_time: time(row, "started_at")?,
                play_time,
                verdicts: Some(verdicts),
                incident_count: count(row, "incidents")?,
            })
        })
        .collect()
}

/// Play time in seconds, and moves by verdict.
fn totals(row: &PgRow) -> sqlx::Result<(f64, VerdictCounts)> {
    Ok((row.try_get("play_time")?, verdicts(row)?))
}
