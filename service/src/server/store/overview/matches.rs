//! Matches, in brief and in full.

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Postgres, QueryBuilder, Row};
use surefoot_proto::v1::{GetMatchResponse, Incident, MatchPlayer, MatchSummary};

use crate::server::limits;
use crate::server::store::incidents::incident;
use crate::server::store::reading::{count, time, verdicts};
use crate::server::store::{Page, Result, Store};
use crate::server::time::Time;

/// A match's start and key.
type MatchKey = (Time, i64);

/// Ends a statement that has chosen some matches as `chosen`, with the columns of [`summary`].
const SUMMARIES: &str = "
    SELECT m.*, totals.*,
           coalesce(close_reason, CASE WHEN lease_expires_at > now() THEN 'live' END, 'paused')
               AS state,
           (SELECT count(*) FROM reviewed_incidents WHERE match_key = m.match_key AND stands)
               AS incidents
    FROM chosen m, LATERAL (
        SELECT sum(players)::bigint AS players, sum(play_time) AS play_time,
               coalesce(sum(clean), 0)::bigint AS clean, coalesce(sum(desync), 0)::bigint AS desync,
               coalesce(sum(violation), 0)::bigint AS violation,
               coalesce(sum(unverified), 0)::bigint AS unverified
        FROM (SELECT players, greatest(play_time, 0) AS play_time,
                     clean, desync, violation, unverified
              FROM match_totals WHERE is_summed AND match_key = m.match_key
              UNION ALL
              SELECT count(DISTINCT player), coalesce(sum(played_ns), 0)::float8 / 1e9,
                     sum(clean), sum(desync), sum(violation), sum(unverified)
              FROM player_minutes WHERE NOT is_summed AND match_key = m.match_key) AS either
    ) AS totals
    ORDER BY started_at DESC, match_key DESC";

/// Which matches to list. An empty name lets everything through.
pub(in crate::server) struct MatchFilter<'a> {
    /// Part of an id, in any letter case.
    pub(in crate::server) search: &'a str,
    pub(in crate::server) level: &'a str,
    pub(in crate::server) build: &'a str,
}

impl Store {
    pub(in crate::server) async fn list_matches(
        &self,
        filter: &MatchFilter<'_>,
        size: u32,
        after: Option<MatchKey>,
    ) -> Result<Page<MatchSummary, MatchKey>> {
        let mut query = QueryBuilder::new("WITH chosen AS (SELECT * FROM matches WHERE true");
        for (column, name) in [("level", filter.level), ("build", filter.build)] {
            if !name.is_empty() {
                query.push(format_args!(" AND {column} = ")).push_bind(name);
            }
        }
        if !filter.search.is_empty() {
            push_search(&mut query, filter.search);
        }
        if let Some((started_at, match_key)) = after {
            query.push(" AND (started_at, match_key) < (").push_bind(started_at);
            query.push(", ").push_bind(match_key).push(")");
        }
        query.push(" ORDER BY started_at DESC, match_key DESC LIMIT ");
        query.push_bind(i64::from(size) + 1).push(")").push(SUMMARIES);
        self.attempt(async {
            let rows = query.build().fetch_all(&mut *self.snapshot_for_any_size().await?).await?;
            Page::of(&rows, size, summary, |row| {
                Ok((row.try_get("started_at")?, row.try_get("match_key")?))
            })
        })
        .await
    }

    pub(in crate::server) async fn match_in_full(
        &self,
        match_id: &str,
    ) -> Result<Option<GetMatchResponse>> {
        let mut query =
            QueryBuilder::new("WITH chosen AS (SELECT * FROM matches WHERE match_id = ");
        query.push_bind(match_id).push(")").push(SUMMARIES);
        self.attempt(async {
            let mut snapshot = self.snapshot().await?;
            let Some(row) = query.build().fetch_optional(&mut *snapshot).await? else {
                return Ok(None);
            };
            let match_key = row.try_get("match_key")?;
            Ok(Some(GetMatchResponse {
                summary: Some(summary(&row)?),
                players: players(&mut snapshot, match_key).await?,
                incidents: incidents(&mut snapshot, match_key).await?,
            }))
        })
        .await
    }
}

/// What `lower` does beyond ASCII depends on the database's locale, so the other letters of the
/// search are spelt out for it.
fn push_search(query: &mut QueryBuilder<Postgres>, search: &str) {
    let lower = |letter: char| letter.to_lowercase().next().unwrap_or(letter);
    let forms = |letter: char| [letter].into_iter().chain(letter.to_uppercase().take(1));
    let capitals = search.chars().flat_map(forms).filter(|form| !form.is_ascii());
    let (capitals, smalls): (String, String) = capitals.map(|form| (form, lower(form))).unzip();
    if capitals.is_empty() {
        query.push(r#" AND strpos(lower(match_id COLLATE "C"), "#);
    } else {
        query.push(r#" AND strpos(translate(lower(match_id COLLATE "C"), "#).push_bind(capitals);
        query.push(", ").push_bind(smalls).push("), ");
    }
    query.push_bind(String::from_iter(search.chars().map(lower))).push(") > 0");
}

async fn players(snapshot: &mut PgConnection, match_key: i64) -> sqlx::Result<Vec<MatchPlayer>> {
    // A player's incidents are stored some seconds before their play.
    let query = sqlx::query(
        "SELECT player, sum(played_ns)::float8 / 1e9 AS play_time, sum(clean)::bigint AS clean,
                sum(desync)::bigint AS desync, sum(violation)::bigint AS violation,
                sum(unverified)::bigint AS unverified, sum(incidents) AS incidents
         FROM (SELECT player, played_ns, clean, desync, violation, unverified, 0 AS incidents
               FROM player_minutes WHERE match_key = $1
               UNION ALL
               SELECT player, 0, 0, 0, 0, 0, stands::integer
               FROM reviewed_incidents WHERE match_key = $1) AS parts
         GROUP BY player ORDER BY incidents DESC, player LIMIT $2",
    );
    let player = |row| {
        Ok(MatchPlayer {
            verdicts: Some(verdicts(&row)?),
            incidents: count(&row, "incidents")?,
            player: row.try_get("player")?,
            play_time: row.try_get("play_time")?,
        })
    };
    query.bind(match_key).bind(i64::from(limits::PAGE)).try_map(player).fetch_all(snapshot).await
}

async fn incidents(snapshot: &mut PgConnection, match_key: i64) -> sqlx::Result<Vec<Incident>> {
    let query = sqlx::query(
        "SELECT * FROM reviewed_incidents WHERE match_key = $1
         ORDER BY began_at DESC, number DESC, player DESC LIMIT $2",
    );
    let rows = query.bind(match_key).bind(i64::from(limits::PAGE)).fetch_all(snapshot).await?;
    rows.iter().rev().map(incident).collect()
}

fn summary(row: &PgRow) -> sqlx::Result<MatchSummary> {
    Ok(MatchSummary {
        match_id: row.try_get("match_id")?,
        level: row.try_get("level")?,
        build: row.try_get("build")?,
        level_hash: row.try_get::<Option<String>, _>("level_hash")?.unwrap_or_default(),
        profile: row.try_get("default_profile")?,
        start_time: time(row, "started_at")?,
        state: row.try_get("state")?,
        reports_all_effects: row.try_get("reports_all_effects")?,
        players: count(row, "players")?,
        play_time: row.try_get("play_time")?,
        verdicts: Some(verdicts(row)?),
        incidents: count(row, "incidents")?,
    })
}
