//! Correction episodes, by the square of a level in which they began.

use sqlx::{PgConnection, QueryBuilder, Row};
use surefoot_proto::v1::{CorrectionCell, GetCorrectionMapResponse};

use crate::server::store::reading::{count, location};
use crate::server::store::{EpisodeFilter, Filter, Result, Store};

const MOST_CELLS: i64 = 20_000;

/// A map takes in the latest matches until it has this much play, in seconds, or this many of them.
/// A busy level has millions of episodes an hour, and more would not change the picture.
const MOST_PLAY: f64 = 500.0 * 3_600.0;
const MOST_MATCHES: i64 = 2_000;

/// What a match that began before there were running totals is taken to hold, in seconds.
const USUAL_PLAY: f64 = 5.0 * 3_600.0;

impl Store {
    pub(in crate::server) async fn correction_map(
        &self,
        filter: &EpisodeFilter<'_>,
        cell_size: f64,
    ) -> Result<GetCorrectionMapResponse> {
        self.attempt(async {
            let mut snapshot = self.snapshot_for_any_size().await?;
            let (matches, level_hash) = latest_matches(&mut snapshot, &filter.play).await?;
            let cells = cells(&mut snapshot, filter, &matches, cell_size).await?;
            Ok(GetCorrectionMapResponse { cells, cell_size, level_hash })
        })
        .await
    }
}

/// The matches to map, and the version of the level that the latest was on.
async fn latest_matches(
    snapshot: &mut PgConnection,
    filter: &Filter<'_>,
) -> sqlx::Result<(Vec<i64>, String)> {
    // A sender can stream ahead of the clock, so play may be dated after its match was closed.
    let query = sqlx::query_as(
        "SELECT match_key, level_hash, CASE WHEN is_summed THEN coalesce(play_time, 0) END
         FROM matches LEFT JOIN match_totals USING (match_key)
         WHERE level = $1 AND $2 IN ('', build) AND ($3 = '' OR match_id = $3)
           AND ($4 = '' OR match_key = ANY (ARRAY(
                    SELECT DISTINCT match_key FROM player_minutes
                    WHERE player = $4 AND minute >= $5 AND minute < $6)))
           AND started_at < $6 AND coalesce(closed_at, now()) + interval '1 day' >= $5
           AND greatest(coalesce(closed_at, now()), last_minute) >= $5
         ORDER BY started_at DESC, match_key DESC LIMIT $7",
    );
    let query = query.bind(filter.level).bind(filter.build).bind(filter.match_id);
    let query = query.bind(filter.player).bind(filter.period.since).bind(filter.period.until);
    let latest: Vec<(i64, Option<String>, Option<f64>)> =
        query.bind(MOST_MATCHES).fetch_all(snapshot).await?;

    let (mut matches, mut play) = (Vec::new(), 0.0);
    for (match_key, _, play_time) in &latest {
        matches.push(*match_key);
        play += play_time.unwrap_or(USUAL_PLAY);
        if play >= MOST_PLAY && filter.player.is_empty() {
            break;
        }
    }
    Ok((matches, latest.into_iter().next().and_then(|(_, hash, _)| hash).unwrap_or_default()))
}

async fn cells(
    snapshot: &mut PgConnection,
    filter: &EpisodeFilter<'_>,
    matches: &[i64],
    cell_size: f64,
) -> sqlx::Result<Vec<CorrectionCell>> {
    let mut query = QueryBuilder::new("WITH cell (side) AS NOT MATERIALIZED (SELECT ");
    query.push_bind(cell_size).push(
        "), by_cause AS (
             SELECT (floor(x / side) + 0.5) * side AS x, (floor(y / side) + 0.5) * side AS y, cause,
                    count(*) AS episodes, sum(z) AS heights, sum(size) AS sizes
             FROM cell, (SELECT x, y, z, size, cause",
    );
    // The matches stand for the level and the build.
    let play = Filter { match_id: "", level: "", build: "", ..filter.play };
    EpisodeFilter { play, ..*filter }.push_to(&mut query);
    query.push(" AND match_key = ANY (").push_bind(matches).push(
        ")) AS episodes GROUP BY 1, 2, cause
         )
         SELECT x, y, sum(heights) / sum(episodes) AS z, sum(episodes)::bigint AS episodes,
                sum(sizes) / sum(episodes) AS mean_size,
                (array_agg(cause ORDER BY episodes DESC, cause))[1] AS cause
         FROM by_cause GROUP BY x, y ORDER BY episodes DESC, x, y LIMIT ",
    );
    let cell = |row| {
        Ok(CorrectionCell {
            centre: location(&row)?,
            episodes: count(&row, "episodes")?,
            mean_size: row.try_get("mean_size")?,
            cause: row.try_get("cause")?,
        })
    };
    query.push_bind(MOST_CELLS).build().try_map(cell).fetch_all(snapshot).await
}
