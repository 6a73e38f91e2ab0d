//! Times the queue with many players. Its command is in docs/review.md.

use std::time::{Duration, Instant};

use surefoot_proto::v1::{CaseState, ListCasesRequest};

use super::desk::{Desk, store};
use crate::support::Service;

const PLAYERS: u64 = 100_000;

/// Five incidents each, in 20,000 matches of the last 90 days. Nobody passes their spots unharmed, so
/// the self-checks are put off, or they would hold them all back.
const HISTORY: &str = "
    SELECT ensure_partitions(now() - weeks * interval '7 days') FROM generate_series(0, 14) weeks;
    UPDATE next_review SET due_at = now() + interval '1 day';
    INSERT INTO levels VALUES ('hash', '');
    INSERT INTO matches (match_id, started_at, level, build, level_hash, default_profile,
                         reports_all_effects, closed_at, close_reason)
    SELECT n, now() - n * interval '388 s', 'arena', '', 'hash', 'stock', true, now(), 'finished'
    FROM generate_series(1, 20000) n;
    INSERT INTO incidents (match_key, match_started_at, began_at, player, number, rule, moves, x, y, z,
                           measured, allowed, from_timestamp, to_timestamp, unit, summary)
    SELECT match_key, started_at, started_at, 'Player-' || left(md5((n / 5)::text), 16), n % 5,
           ('{speed, teleport, flight, step_up, noclip, clock, mode}'::text[])[1 + n / 2 % 7],
           1 + abs(hashint4(n) % 300), n % 997 * 100, 0, 0, 2, 1, 0, 1, 'cm',
           'Moved at 1,200 cm/s for half a second, where 600 cm/s was the limit.'
    FROM generate_series(0, 499999) n JOIN matches ON match_key = 1 + abs(hashint4(n + 1) % 20000);
    ANALYZE";

#[tokio::test]
#[ignore = "a benchmark, which takes minutes"]
async fn the_queue_with_100_000_players() {
    let service = Service::start().await;
    let (desk, host) = (Desk(service.client()), &service.host);
    let all = ListCasesRequest::default;
    let caught_up = async |what| {
        let (began, left) =
            (Instant::now(), "TABLE changed_faults UNION ALL SELECT turn FROM stale_cases");
        while host.number(&format!("SELECT count(*) FROM ({left} LIMIT 1) AS any_left")).await > 0 {
            assert!(began.elapsed() < Duration::from_secs(900), "it never caught up");
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        println!("{what:<28} {:>7.1} s", began.elapsed().as_secs_f64());
    };
    host.execute(HISTORY).await;
    caught_up("Opening every case").await;

    let mut deep = ListCasesRequest { page_size: 1_000, ..all() };
    for _ in 0..90 {
        deep.page_token = desk.list(deep.clone()).await.unwrap().next_page_token;
    }
    let first = desk.list(all()).await.unwrap();
    assert_eq!(first.total, PLAYERS);
    let player = &first.cases[0].player;
    for (what, request) in [
        ("First page", all()),
        ("After 90,000 cases", ListCasesRequest { page_size: 0, ..deep }),
        ("Search, one found", ListCasesRequest { search: player[7..].to_uppercase(), ..all() }),
        ("Search, many found", ListCasesRequest { search: "ab".into(), ..all() }),
        ("State, none found", ListCasesRequest { states: vec![CaseState::Upheld.into()], ..all() }),
        ("Rule and risk", ListCasesRequest { rule: "clock".into(), min_risk: 50.0, ..all() }),
    ] {
        time(what, async || desk.list(request.clone()).await.unwrap()).await;
    }
    time("One case", async || desk.case(player).await).await;
    let mut players = first.cases.iter().map(|case| &case.player);
    let steps = [CaseState::InReview, CaseState::Confirmed];
    time("Two steps", async || desk.take(players.next().unwrap(), &steps).await).await;

    store(host, &[("newcomer", "speed", 1)]).await;
    caught_up("Following an incident").await;
    host.execute(
        "INSERT INTO faults (level, build, level_hash, x, y, z, half_extent, max_spread, decision, decided_at)
         VALUES ('arena', '', 'hash', 1000, 0, 0, 300, 1000, 'confirmed', now())",
    )
    .await;
    caught_up("Following a fault").await;
}

async fn time<T>(what: &str, mut call: impl AsyncFnMut() -> T) {
    let mut times = Vec::new();
    for _ in 0..11 {
        let began = Instant::now();
        call().await;
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    println!("{what:<28} {:>7.1} ms median, {:.1} ms at most", times[5], times[10]);
}
