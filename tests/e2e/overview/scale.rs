//! Benchmarks, which print their times: `cargo test --test e2e overview::scale -- --ignored --nocapture`.

use std::time::Instant;

use surefoot_formats::encode_level;
use surefoot_proto::v1::*;
use surefoot_sim::{DAffine3, DVec2, DVec3, Instance, LevelSource, Shape};

use super::{call, moves, overview};
use crate::support::Service;
use crate::support::scene::header;

/// Four weeks of 100,000 players an hour, who play matches of 64 for 20 minutes, one in 50 with an
/// incident. Only the last hour has every player's rows, since each day of them takes 20 GB.
/// The rest has the rows that the triggers would have made of them, and a week of incidents.
const HISTORY: &str = r#"
    SELECT ensure_partitions(now() - week * interval '7 days') FROM generate_series(0, 4) week;
    INSERT INTO levels (hash, content) VALUES ('h', 'x');
    INSERT INTO level_names (name, build, hash) SELECT 'level-' || n, '', 'h' FROM generate_series(0, 6) n;
    INSERT INTO matches (match_id, started_at, level, build, level_hash, default_profile,
                         reports_all_effects, closed_at, close_reason, owner, lease_expires_at)
    SELECT 'match-' || md5(n::text), start, 'level-' || n % 7, 'build-' || n / 100000, 'h', 'stock', true,
           CASE WHEN is_over THEN start + interval '20 min' END, CASE WHEN is_over THEN 'finished' END,
           CASE WHEN NOT is_over THEN 'other' END, CASE WHEN NOT is_over THEN now() + '1 day' END
    FROM generate_series(1050000, 1, -1) n,
         LATERAL (SELECT now() - n * interval '2.304 s', n > 520) AS timing (start, is_over);
    ANALYZE matches;
    CREATE TEMPORARY VIEW minutes AS
    SELECT match_key, started_at, date_trunc('minute', started_at) + n * interval '1 min' AS minute
    FROM matches, generate_series(0, 19) n WHERE started_at + n * interval '1 min' < now();

    INSERT INTO match_totals (match_key, players, play_time, clean, compared, written_at)
    SELECT match_key, 64, 76800, 4608000, 4608000, closed_at FROM matches
    WHERE started_at <= now() - interval '1 hour';
    INSERT INTO match_minutes
    SELECT minute, match_key, 64, 64, 229760, 512, 0, 128, '{"gap": 100, "joining": 28}' FROM minutes
    WHERE started_at BETWEEN now() - interval '1 day' AND now() - interval '1 hour' ORDER BY minute;
    INSERT INTO player_minutes (minute, match_key, played_ns, clean, desync, violation, unverified,
                                player, reasons, episode_counts, episode_measures)
    SELECT minute, match_key, 6e10, 3590, 8, 0, 2, 'player-' || (match_key * 64 + seat) % 100000,
           '{"gap": 2}', array_fill(259, '{24}'),
           place || place || place || place || place || place
    FROM minutes, generate_series(1, 64) seat,
         LATERAL (SELECT ARRAY[seat, (match_key + 1009 * seat) * 7919 % 30000,
                               (seat * 467 + extract(epoch FROM minute)) % 30000, 90, 1, 2]::real[]
                  OFFSET 0) AS p (place)
    WHERE started_at > now() - interval '1 hour';
    INSERT INTO incidents (match_started_at, began_at, match_key, number, moves, measured, allowed,
                           from_timestamp, to_timestamp, player, rule, unit, summary)
    SELECT started_at, started_at, match_key, 0, 40, 900, 600, 1, 2, 'player-' || account % 100000,
           'speed', 'cm/s', 'Moved at 900 cm/s for 0.67 s; the limit is 600 cm/s.'
    FROM matches, generate_series(match_key * 64, match_key * 64 + 63) account
    WHERE started_at > now() - interval '7 days' AND account % 50 = 0;
    -- Otherwise the service would spend the benchmark on a week's backlog.
    DELETE FROM stale_cases;
    UPDATE next_review SET due_at = now() + interval '1 day'"#;

/// Prints how long the first of three calls takes, and the other two.
async fn timed<T>(what: &str, call: impl AsyncFn() -> T) -> T {
    let began = Instant::now();
    let (answer, first) = (call().await, began.elapsed());
    call().await;
    call().await;
    println!("{what}: {first:.0?}, then {:.0?}", (began.elapsed() - first) / 2);
    answer
}

#[tokio::test]
#[ignore = "a benchmark, which takes minutes and 3 GB of disk"]
async fn a_hundred_thousand_players_an_hour() {
    let service = Service::start().await;
    let client = service.client();
    service.host.execute(HISTORY).await;
    service.host.execute("VACUUM ANALYZE").await;

    for minutes in [15, 60, 360, 1_440] {
        let what = format!("overview of {minutes} minutes");
        let recent = timed(&what, async || overview(&client, minutes).await).await;
        assert!(recent.live_players == 520 * 64 && moves(recent.verdicts) > 0);
    }
    for (search, level, page_size, expected) in [
        ("", "", 0, 100),
        ("", "", 1_000, 1_000),
        ("", "level-3", 0, 100),
        ("AB", "", 0, 100),
        ("none", "", 0, 0),
    ] {
        let what = format!("{expected} matches with {search:?} on {level:?}");
        let (search, level) = (search.into(), level.into());
        let request = ListMatchesRequest { search, level, page_size, ..Default::default() };
        let list = async || call!(client, list_matches, request.clone()).unwrap();
        assert_eq!(timed(&what, list).await.matches.len(), expected);
    }
    // The MD5 of 777.
    let request = GetMatchRequest { match_id: "match-f1c1592588411002af340cbaedd6fc33".into() };
    let get = async || call!(client, get_match, request.clone()).unwrap();
    assert_eq!(timed("one match", get).await.players.len(), 64);
    let filter = GetCorrectionStatisticsRequest { level: "level-3".into(), ..Default::default() };
    let request = GetCorrectionMapRequest { filter: Some(filter), cell_size: 0.0 };
    let map = async || call!(client, get_correction_map, request.clone()).unwrap();
    let cells = timed("heat map", map).await.cells;
    let episodes: u64 = cells.iter().map(|cell| cell.episodes).sum();
    assert!(cells.len() > 1_000 && episodes > 100_000, "{episodes} in {} cells", cells.len());
    let list = async || call!(client, list_levels, ListLevelsRequest::default()).unwrap();
    assert_eq!(timed("levels", list).await.levels[0].matches, 150_000);
}

#[tokio::test]
#[ignore = "a benchmark, which takes a gigabyte of memory"]
async fn a_preview_of_the_largest_landscape_with_a_million_instances() {
    let (mut level, columns) = (LevelSource::default(), 8_129);
    let heights = (0..columns * columns).map(|at| ((at % columns + at / columns) % 200) as f32);
    let (spacing, heights) = (DVec2::splat(100.0), heights.collect());
    level.place(
        Shape::Heightfield { columns, spacing, heights, holes: Vec::new() },
        DAffine3::IDENTITY,
    );
    let rock = level.add_shape(Shape::Box { half_extent: DVec3::splat(150.0) });
    let places = (0..1_000_000).map(|at| DVec3::new((at % 1_000).into(), (at / 1_000).into(), 0.0));
    let rocks = places.map(|at| Instance::new(rock, DAffine3::from_translation(at * 812.0)));
    level.instances.extend(rocks);
    let file = encode_level(&level).unwrap();
    drop(level);
    let service = Service::start().await;
    let client = service.client();
    let header =
        LevelHeader { size: file.len() as u64, ..header("huge", LevelFormat::NativeBinary) };
    let chunks = file.chunks(1 << 20).map(|chunk| upload_level_request::Part::Chunk(chunk.into()));
    let parts = [upload_level_request::Part::Header(header)].into_iter().chain(chunks);
    let hash = client.upload_parts(parts.collect()).await.unwrap().hash;

    let request = GetLevelPreviewRequest { hash, max_triangles: u32::MAX };
    let draw = async || call!(client, get_level_preview, request.clone()).unwrap();
    let triangles = timed("preview", draw).await.triangles.unwrap();

    assert!((90_000..=100_000).contains(&(triangles.corners.len() / 36)));
}
