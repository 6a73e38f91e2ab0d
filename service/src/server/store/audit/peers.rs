//! A player's correction rate beside those of players with a like round-trip time.
//!
//! Peers come from the player's latest matches, which share their levels and builds, and then from
//! those that began nearest in time. So the work does not grow with the database, and the same data
//! gives the same sample.

use std::collections::BTreeMap;

use sqlx::PgConnection;
use surefoot_proto::v1::PeerComparison;

use crate::server::store::Period;
use crate::server::store::reading::ratio;

/// The player's own matches in the sample, and others on each side of their latest.
const MATCHES: i64 = 50;
/// No more matches are read once this many rows have been, each a minute of one player.
const ENOUGH_ROWS: i64 = 30_000;
/// Matches read at a time. It starts at 1 and doubles, in case a match is a whole world.
const LARGEST_STRIDE: usize = 16;

/// A like round trip is within this share of the player's, or within [`NARROWEST_BAND`].
const BAND: f64 = 0.25;
/// In seconds: about one frame, below which a difference is noise.
const NARROWEST_BAND: f64 = 0.02;
/// In seconds. One episode in a shorter stay would be an enormous rate.
const SHORTEST_PLAY: f64 = 10.0;

/// Sums over one player's minutes.
#[derive(Default, sqlx::FromRow)]
struct Play {
    minutes: i64,
    seconds: f64,
    episodes: i64,
    round_trip_seconds: f64,
    round_trips: i64,
}

#[derive(sqlx::FromRow)]
struct PlayOf {
    player: String,
    #[sqlx(flatten)]
    play: Play,
}

impl Play {
    fn add(&mut self, more: &Self) {
        self.minutes += more.minutes;
        self.seconds += more.seconds;
        self.episodes += more.episodes;
        self.round_trip_seconds += more.round_trip_seconds;
        self.round_trips += more.round_trips;
    }

    fn round_trip(&self) -> f64 {
        ratio(self.round_trip_seconds, self.round_trips as f64)
    }

    fn per_minute(&self) -> f64 {
        ratio(self.episodes as f64, self.seconds / 60.0)
    }
}

/// `per_minute` is the player's own rate.
pub(super) async fn compare(
    snapshot: &mut PgConnection,
    player: &str,
    period: Period,
    per_minute: f64,
) -> sqlx::Result<PeerComparison> {
    let round_trip = mean_round_trip(snapshot, player, period).await?;
    let mut others = sample(snapshot, player, period).await?;
    others.remove(player);
    let is_like = |other: f64| {
        (other > 0.0) == (round_trip > 0.0)
            && (other - round_trip).abs() <= NARROWEST_BAND.max(BAND * round_trip)
    };
    others.retain(|_, play| play.seconds >= SHORTEST_PLAY && is_like(play.round_trip()));

    let sorted = |measure: fn(&Play) -> f64| {
        let mut values = Vec::from_iter(others.values().map(measure));
        values.sort_by(f64::total_cmp);
        values
    };
    let (round_trips, rates) = (sorted(Play::round_trip), sorted(Play::per_minute));
    let lower = rates.partition_point(|&rate| rate < per_minute);
    Ok(PeerComparison {
        round_trip,
        min_round_trip: percentile(&round_trips, 0.0),
        max_round_trip: percentile(&round_trips, 1.0),
        players: rates.len() as u64,
        per_minute,
        median_per_minute: percentile(&rates, 0.5),
        p90_per_minute: percentile(&rates, 0.9),
        rank: ratio(lower as f64, rates.len() as f64),
    })
}

/// Interpolates between the two nearest values, as Postgres does. 0 if there are none.
fn percentile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let place = share * last as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

async fn mean_round_trip(
    snapshot: &mut PgConnection,
    player: &str,
    period: Period,
) -> sqlx::Result<f64> {
    let query = sqlx::query_scalar(
        "SELECT coalesce(sum(round_trip_us)::float8 / 1e6 / nullif(sum(round_trips), 0), 0)
         FROM player_minutes WHERE player = $1 AND minute >= $2 AND minute < $3",
    );
    query.bind(player).bind(period.since).bind(period.until).fetch_one(snapshot).await
}

async fn sample(
    snapshot: &mut PgConnection,
    player: &str,
    period: Period,
) -> sqlx::Result<BTreeMap<String, Play>> {
    let keys = nearest_matches(snapshot, player, period).await?;
    let (mut players, mut rows) = (BTreeMap::<String, Play>::new(), 0);
    let (mut unread, mut stride) = (keys.as_slice(), 1);
    while !unread.is_empty() && rows < ENOUGH_ROWS {
        let (next, rest) = unread.split_at(stride.min(unread.len()));
        for PlayOf { player, play } in play_in(snapshot, next, period).await? {
            rows += play.minutes;
            players.entry(player).or_default().add(&play);
        }
        (unread, stride) = (rest, LARGEST_STRIDE.min(2 * stride));
    }
    Ok(players)
}

/// The player's own matches, latest first, and then others by how near the latest they began.
async fn nearest_matches(
    snapshot: &mut PgConnection,
    player: &str,
    period: Period,
) -> sqlx::Result<Vec<i64>> {
    let query = sqlx::query_scalar(
        "WITH own AS (
             SELECT match_key, max(minute) AS last_played FROM player_minutes
             WHERE player = $1 AND minute >= $2 AND minute < $3
             GROUP BY match_key ORDER BY last_played DESC, match_key DESC LIMIT $4
         ), latest AS (
             SELECT max(started_at) AS start FROM own JOIN matches USING (match_key)
         ), near AS (
             (SELECT match_key, started_at FROM matches
              WHERE started_at <= (SELECT start FROM latest)
              ORDER BY started_at DESC, match_key DESC LIMIT $4)
             UNION ALL
             (SELECT match_key, started_at FROM matches
              WHERE started_at > (SELECT start FROM latest)
              ORDER BY started_at, match_key LIMIT $4)
         )
         SELECT match_key FROM own FULL JOIN near USING (match_key), latest
         ORDER BY last_played DESC NULLS LAST, abs(extract(epoch FROM started_at - start)),
                  match_key DESC",
    );
    let query = query.bind(player).bind(period.since).bind(period.until).bind(MATCHES);
    query.fetch_all(snapshot).await
}

async fn play_in(
    snapshot: &mut PgConnection,
    match_keys: &[i64],
    period: Period,
) -> sqlx::Result<Vec<PlayOf>> {
    // Counts what `all_episodes` would list, without unpacking each episode.
    let query = sqlx::query_as(
        "WITH played AS (
             SELECT player, count(*) AS minutes, sum(played_ns)::float8 / 1e9 AS seconds,
                    coalesce(sum(cardinality(episode_counts) / 4), 0) AS packed,
                    sum(round_trip_us)::float8 / 1e6 AS round_trip_seconds,
                    sum(round_trips) AS round_trips
             FROM player_minutes WHERE match_key = ANY ($1) AND minute >= $2 AND minute < $3
             GROUP BY player
         ), older AS (
             SELECT player, count(*) FROM episodes
             WHERE match_key = ANY ($1) AND ended_at >= $2 AND ended_at < $3 GROUP BY player
         )
         SELECT played.*, packed + coalesce(count, 0) AS episodes
         FROM played LEFT JOIN older USING (player)",
    );
    query.bind(match_keys).bind(period.since).bind(period.until).fetch_all(snapshot).await
}
