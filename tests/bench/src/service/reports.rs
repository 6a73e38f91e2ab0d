//! How long an audit report takes from a full database.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::process::Service;
use super::{Figures, named};

/// 8,000 matches of 64 players and 20 minutes, over eight weeks: 10,240,000 rows of statistics, with
/// two episodes in each. 10,000 players take turns, so each has played 17 hours. One in 20 has an
/// incident in every match.
const FILL: &str = "
    SELECT ensure_partitions(now() - week * interval '7 days') FROM generate_series(0, 9) week;
    INSERT INTO matches (match_id, started_at, level, build, default_profile, reports_all_effects,
                         closed_at, close_reason)
    SELECT 'match-' || n, date_trunc('minute', now()) - (8010 - n) * interval '10 minutes',
           'level-' || n % 7, 'build-' || n / 1000, 'stock', true, now(), 'finished'
    FROM generate_series(1, 8000) n;
    CREATE TEMPORARY VIEW seats AS
    SELECT match_key, started_at, (match_key * 64 + seat) * 7919 % 10000 AS account
    FROM matches, generate_series(1, 64) seat;
    CREATE TEMPORARY VIEW play AS
    SELECT match_key, 'player-' || account AS player, n, started_at + n * interval '1 minute' AS at
    FROM seats, generate_series(0, 19) n;
    INSERT INTO player_minutes (minute, match_key, played_ns, clean, desync, violation, unverified,
                                player, reasons, trail, episode_counts, episode_measures)
    SELECT at, match_key, 6e10, 3590, 8, 0, 2, player, '{\"gap\": 2}', repeat('n', 120)::bytea,
           ARRAY[0, 2 * n, 8, 259, 3e7, 2 * n + 1, 8, 784],
           ARRAY[2 + 30 * random(), 0, 0, 90, 1, 2, 2 + 30 * random(), 0, 0, 90, 3, 4]
    FROM play ORDER BY match_key, n;
    INSERT INTO incidents (match_started_at, began_at, match_key, number, moves, measured, allowed,
                           from_timestamp, to_timestamp, player, rule, unit, summary)
    SELECT started_at, started_at, match_key, 1, 40, 900, 600, 1, 2, 'player-' || account, 'speed',
           'cm/s', 'Moved at 900 cm/s for 0.67 s; the limit is 600 cm/s.'
    FROM seats WHERE account % 20 = 0;
    ANALYZE";

const PLAYERS_ASKED: usize = 100;

pub(super) fn measure(binary: &Path) -> Result<Figures> {
    let service = Service::start(binary)?;
    let mut database = service.database()?;
    database.batch_execute(FILL)?;
    // As autovacuum would have done, had the rows come over weeks.
    database.batch_execute("VACUUM")?;
    database.batch_execute("CHECKPOINT")?;
    let rows: i64 = database.query_one("SELECT count(*) FROM player_minutes", &[])?.get(0);

    let mut times = Vec::new();
    for account in (0..PLAYERS_ASKED).map(|nth| nth * 95) {
        let began = Instant::now();
        let report = service.ask(&format!("report player-{account}"), None)?;
        times.push(began.elapsed().as_secs_f64() * 1e3);
        ensure!(report["moves"].as_u64() > Some(1_000_000), "the report lacks the player's moves");
    }
    times.sort_by(f64::total_cmp);
    let [median, worst] = [PLAYERS_ASKED / 2, PLAYERS_ASKED - 1].map(|rank| times[rank]);
    Ok(named("report", [("rows", rows as f64), ("median_ms", median), ("worst_ms", worst)]))
}
