//! Risk scores. They are worked out when asked for, so that they follow every hold and release.
//! Only the review queue reads a cached copy.
//!
//! The formula is in docs/self-checks.md.

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Postgres, QueryBuilder, Row};
use surefoot_proto::v1::{PlayerRisk, Risk, RiskTerm};

use super::reading::count;
use super::{Page, Result, Store};
use crate::server::time::Time;

/// In points. A cheat that paid has harmed others; without outcomes it may have been either.
const GAINED_WEIGHT: f64 = 20.0;
const UNKNOWN_WEIGHT: f64 = 15.0;
const ATTEMPTED_WEIGHT: f64 = 10.0;

/// The extent of one violating move, and what each doubling of their number adds. Most false
/// incidents are a single move.
const EXTENT_STEP: f64 = 0.25;
/// Reached at 2,048 moves, so that cheating in many matches outweighs any one of them.
const LARGEST_EXTENT: f64 = 3.0;

const HALF_LIFE_DAYS: u32 = 30;
/// Matches older than this are left out. Their terms would have decayed to under 2%.
const HORIZON_DAYS: u32 = 180;

const TERMS_LISTED: i64 = 100;

/// The moment that a listing's scores are of, and an entry's hundredths of a point and player.
type RiskKey = (Time, i64, String);

/// Opens a query with the tables `standing`, of incidents, and `terms`. Points are whole hundredths,
/// so that they add up exactly.
pub(super) fn with_terms(
    as_of: Option<Time>,
    players: Option<&[String]>,
) -> QueryBuilder<Postgres> {
    let mut query = QueryBuilder::new("WITH moment AS (SELECT coalesce(");
    query.push_bind(as_of).push(", now()) AS as_of), standing AS (");
    match players {
        None => query.push("TABLE standing_incidents"),
        // The offset keeps it a search for each. For hundreds, Postgres would read every incident.
        Some(players) => query.push("SELECT theirs.* FROM unnest(").push_bind(players).push(
            ") AS wanted,
             LATERAL (SELECT * FROM standing_incidents WHERE player = wanted OFFSET 0) AS theirs",
        ),
    };
    query.push(format_args!(
        "), evidence AS (
             SELECT player, match_id, rule, as_of, count(*) AS incidents,
                    sum(moves)::bigint AS moves,
                    CASE WHEN bool_or(gained > 0) THEN 'gained'
                         WHEN bool_or(gained IS NULL OR attempted = 0) THEN 'unknown'
                         ELSE 'attempted' END AS outcome,
                    greatest(extract(day FROM as_of - max(began_at)), 0)::bigint AS age_days,
                    max(began_at) AS latest, min(match_started_at) AS match_started_at
             FROM standing, moment
             WHERE (decision IS NULL OR decision IN ('confirmed', 'upheld'))
               AND match_started_at > (SELECT as_of FROM moment) - interval '{HORIZON_DAYS} days'
             GROUP BY player, match_id, rule, as_of
         ), factors AS (
             SELECT *,
                    CASE outcome WHEN 'gained' THEN {GAINED_WEIGHT}
                                 WHEN 'unknown' THEN {UNKNOWN_WEIGHT}
                                 ELSE {ATTEMPTED_WEIGHT} END::float8 AS weight,
                    round(100 * least({EXTENT_STEP} * (1 + ln(greatest(moves, 1)::float8) / ln(2)),
                                      {LARGEST_EXTENT})) / 100 AS extent,
                    round(1000 * 0.5 ^ (age_days::float8 / {HALF_LIFE_DAYS})) / 1000 AS decay
             FROM evidence
         ), terms AS (
             SELECT *, round(100 * weight * extent * decay)::bigint AS hundredths,
                    least(latest + (age_days + 1) * interval '24 hours',
                          match_started_at + interval '{HORIZON_DAYS} days') AS decays_at
             FROM factors
         ) "
    ));
    query
}

pub(super) async fn of_player(snapshot: &mut PgConnection, player: &str) -> sqlx::Result<Risk> {
    let mut query = with_terms(None, Some(&[player.to_owned()]));
    query.push(
        "SELECT *, (sum(hundredths) OVER ())::bigint AS total FROM terms
         ORDER BY hundredths DESC, match_id, rule LIMIT ",
    );
    let rows = query.push_bind(TERMS_LISTED).build().fetch_all(snapshot).await?;
    let total = rows.first().map_or(Ok(0), |row| count(row, "total"))?;
    let listed = rows.iter().map(|row| count(row, "hundredths")).sum::<sqlx::Result<u64>>()?;
    Ok(Risk {
        score: points(total),
        terms: rows.iter().map(term).collect::<sqlx::Result<_>>()?,
        other_points: points(total - listed),
    })
}

impl Store {
    pub(in crate::server) async fn players_by_risk(
        &self,
        size: u32,
        after: Option<RiskKey>,
    ) -> Result<Page<PlayerRisk, RiskKey>> {
        // Every page decays to the first one's moment, so that nobody slips between two.
        let mut query = with_terms(after.as_ref().map(|&(as_of, ..)| as_of), None);
        query.push(
            "SELECT player, as_of, sum(hundredths)::bigint AS total,
                    sum(incidents)::bigint AS incidents, count(DISTINCT match_id) AS matches,
                    array_agg(DISTINCT rule ORDER BY rule) AS rules
             FROM terms GROUP BY player, as_of HAVING sum(hundredths) > 0",
        );
        if let Some((_, total, player)) = after {
            query.push(" AND (").push_bind(total).push(" - sum(hundredths), player) > (0, ");
            query.push_bind(player).push(")");
        }
        query.push(" ORDER BY total DESC, player LIMIT ").push_bind(i64::from(size) + 1);
        self.attempt(async {
            Page::of(&query.build().fetch_all(&self.pool).await?, size, player_risk, |row| {
                Ok((row.try_get("as_of")?, row.try_get("total")?, row.try_get("player")?))
            })
        })
        .await
    }
}

pub(super) fn points(hundredths: u64) -> f64 {
    hundredths as f64 / 100.0
}

fn term(row: &PgRow) -> sqlx::Result<RiskTerm> {
    Ok(RiskTerm {
        match_id: row.try_get("match_id")?,
        rule: row.try_get("rule")?,
        incidents: count(row, "incidents")?,
        moves: count(row, "moves")?,
        outcome: row.try_get("outcome")?,
        age_days: count(row, "age_days")? as u32,
        weight: row.try_get("weight")?,
        extent: row.try_get("extent")?,
        decay: row.try_get("decay")?,
        points: points(count(row, "hundredths")?),
    })
}

fn player_risk(row: &PgRow) -> sqlx::Result<PlayerRisk> {
    Ok(PlayerRisk {
        player: row.try_get("player")?,
        score: points(count(row, "total")?),
        incidents: count(row, "incidents")?,
        matches: count(row, "matches")?,
        rules: row.try_get("rules")?,
    })
}
