//! Recent play and its findings, with the facts that bear on whether to trust them.

use sqlx::{PgConnection, Row};
use surefoot_proto::v1::{GetOverviewResponse, Incident, RuleCount, VerdictCounts};

use super::activity::Window;
use crate::server::store::incidents::incident;
use crate::server::store::reading::count;
use crate::server::store::{Result, Store};
use crate::server::time::Time;

const INCIDENTS_LISTED: i64 = 10;

pub(in crate::server) struct Recent {
    /// All but its concerns.
    pub(in crate::server) overview: GetOverviewResponse,
    /// Busiest first.
    pub(in crate::server) venues: Vec<Venue>,
}

/// The period's matches on one version of a level, in one build.
#[derive(sqlx::FromRow)]
pub(in crate::server) struct Venue {
    pub(in crate::server) level: String,
    pub(in crate::server) build: String,
    pub(in crate::server) has_level: bool,
    pub(in crate::server) is_approximate: bool,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) matches: u64,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) compared: u64,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) disagreed: u64,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) suspected_faults: u64,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) confirmed_faults: u64,
    first_start: Time,
}

impl Store {
    pub(in crate::server) async fn recent(&self, minutes: u32) -> Result<Recent> {
        self.attempt(async {
            let mut snapshot = self.snapshot_for_any_size().await?;
            let window = Window::ending_now(&mut snapshot, minutes).await?;
            let matches = window.matches(&mut snapshot).await?;
            let venues = venues(&mut snapshot, &window, &matches).await?;
            let first_start = venues.iter().map(|venue| venue.first_start).min();
            let incidents = Incidents {
                matches: &matches,
                first_start: first_start.unwrap_or(window.since),
                since: window.since,
            };
            let activity = window.activity(&mut snapshot).await?;
            let overview = GetOverviewResponse {
                verdicts: Some(sum(activity.iter().filter_map(|step| step.verdicts))),
                activity,
                unverified: window.unverified(&mut snapshot).await?,
                rules: incidents.by_rule(&mut snapshot).await?,
                latest_incidents: incidents.latest(&mut snapshot).await?,
                compared_moves: venues.iter().map(|venue| venue.compared).sum(),
                disagreed_moves: venues.iter().map(|venue| venue.disagreed).sum(),
                ..present(&mut snapshot).await?
            };
            Ok(Recent { overview, venues })
        })
        .await
    }
}

fn sum(steps: impl Iterator<Item = VerdictCounts>) -> VerdictCounts {
    steps.fold(VerdictCounts::default(), |all, step| VerdictCounts {
        clean: all.clean + step.clean,
        desync: all.desync + step.desync,
        violation: all.violation + step.violation,
        unverified: all.unverified + step.unverified,
    })
}

/// The figures that are of no period.
async fn present(snapshot: &mut PgConnection) -> sqlx::Result<GetOverviewResponse> {
    let query = sqlx::query(
        "SELECT count(*) AS matches, coalesce(sum(greatest(last_players, 0)), 0)::bigint AS players,
                coalesce(sum(recent_moves / greatest(recent_seconds, 1)), 0) AS moves_per_second,
                (SELECT count(*) FROM faults WHERE state IN ('suspected', 'confirmed')) AS faults,
                (SELECT count(*) FROM cases
                 WHERE is_queued AND state IN ('new', 'in_review', 'appealed')) AS cases
         FROM matches LEFT JOIN match_totals USING (match_key)
         WHERE closed_at IS NULL AND lease_expires_at > now()",
    );
    let row = query.fetch_one(snapshot).await?;
    Ok(GetOverviewResponse {
        live_matches: count(&row, "matches")?,
        live_players: count(&row, "players")?,
        moves_per_second: row.try_get("moves_per_second")?,
        open_faults: count(&row, "faults")?,
        open_cases: count(&row, "cases")?,
        ..Default::default()
    })
}

async fn venues(
    snapshot: &mut PgConnection,
    window: &Window,
    matches: &[i64],
) -> sqlx::Result<Vec<Venue>> {
    let query = sqlx::query_as(
        "WITH unsummed AS (
             SELECT match_key, sum(moves) AS compared, sum(disagreed) AS disagreed
             FROM agreements WHERE match_key = ANY ($2) GROUP BY match_key
         ), summed AS (
             SELECT match_key, compared, disagreed FROM match_totals WHERE match_key = ANY ($1)
         ), venues AS (
             SELECT level, build, level_hash, bool_or(approximate_level) AS is_approximate,
                    count(*) AS matches, min(started_at) AS first_start,
                    sum(coalesce(u.compared, s.compared, 0))::bigint AS compared,
                    sum(coalesce(u.disagreed, s.disagreed, 0))::bigint AS disagreed
             FROM matches m
             LEFT JOIN unsummed u USING (match_key) LEFT JOIN summed s USING (match_key)
             WHERE m.match_key = ANY ($1) GROUP BY level, build, level_hash
         )
         SELECT *, level_hash IS NOT NULL AS has_level FROM venues v, LATERAL (
             SELECT count(*) FILTER (WHERE state = 'suspected') AS suspected_faults,
                    count(*) FILTER (WHERE state = 'confirmed') AS confirmed_faults
             FROM faults f WHERE (f.level_hash, f.level, f.build) = (v.level_hash, v.level, v.build)
         ) AS faults
         ORDER BY matches DESC, level, build",
    );
    query.bind(matches).bind(&window.unsummed).fetch_all(snapshot).await
}

/// The period's incidents. There is no index by time, so they are found by their matches.
struct Incidents<'a> {
    matches: &'a [i64],
    /// Of those matches. It lets Postgres skip partitions.
    first_start: Time,
    since: Time,
}

impl Incidents<'_> {
    async fn by_rule(&self, snapshot: &mut PgConnection) -> sqlx::Result<Vec<RuleCount>> {
        let query = sqlx::query(
            "SELECT rule, count(*) FILTER (WHERE stands) AS standing,
                    count(*) FILTER (WHERE NOT stands AND NOT shadow) AS held,
                    count(*) FILTER (WHERE shadow) AS shadow
             FROM reviewed_incidents
             WHERE match_key = ANY ($1) AND match_started_at >= $2 AND began_at >= $3
             GROUP BY rule ORDER BY count(*) DESC, rule",
        );
        let query = query.bind(self.matches).bind(self.first_start).bind(self.since);
        let rule = |row| {
            Ok(RuleCount {
                standing: count(&row, "standing")?,
                held: count(&row, "held")?,
                shadow: count(&row, "shadow")?,
                rule: row.try_get("rule")?,
            })
        };
        query.try_map(rule).fetch_all(snapshot).await
    }

    async fn latest(&self, snapshot: &mut PgConnection) -> sqlx::Result<Vec<Incident>> {
        // Sorted first, so that only the latest few are held against the faults.
        let query = sqlx::query(
            "SELECT reviewed.* FROM (
                 SELECT player, match_key, number, match_started_at, began_at FROM incidents
                 WHERE match_key = ANY ($1) AND match_started_at >= $2 AND began_at >= $3
                   AND NOT shadow
                 ORDER BY began_at DESC, match_key DESC, number DESC, player
             ) AS i, LATERAL (
                 SELECT * FROM reviewed_incidents r
                 WHERE (r.player, r.match_key, r.number, r.match_started_at)
                     = (i.player, i.match_key, i.number, i.match_started_at) AND stands
                 LIMIT 1
             ) AS reviewed
             ORDER BY i.began_at DESC, i.match_key DESC, i.number DESC, i.player LIMIT $4",
        );
        let query = query.bind(self.matches).bind(self.first_start).bind(self.since);
        query.bind(INCIDENTS_LISTED).try_map(|row| incident(&row)).fetch_all(snapshot).await
    }
}
