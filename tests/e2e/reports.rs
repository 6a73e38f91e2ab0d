//! Audit reports and correction statistics, against numbers worked out by hand.

use approx::assert_abs_diff_eq;
use prost_types::Timestamp;
use surefoot_proto::v1::*;
use tonic::Code;

use crate::support::scene::{Script, TICK, lay_floor, move_in, standing_at};
use crate::support::{Service, assert_refused, eventually};

fn at(seconds: i64) -> Option<Timestamp> {
    Some(Timestamp { seconds, nanos: 0 })
}

fn seconds_between(from: Option<Timestamp>, to: Option<Timestamp>) -> f64 {
    let (from, to) = (from.unwrap(), to.unwrap());
    (to.seconds - from.seconds) as f64 + f64::from(to.nanos - from.nanos) * 1e-9
}

#[tokio::test]
async fn a_report_adds_up_a_players_matches() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let name = "e've; -- \u{1b}[31m ☃";

    // 160 s, with teleports of 50 m after 10 s and 70 m after 150 s. Ten moves claim nothing.
    let mut long = Script::new("long");
    long.start.build = "v1".into();
    long.enter(name).stand(640).shift(0, 5_000.0).stand(8_960).shift(0, -7_000.0).stand(640);
    let mut long = long.last();
    long.events.iter_mut().rev().take(10).for_each(|event| move_in(event).location = None);
    // 40 s with no level.
    let mut blind = Script::new("blind");
    blind.start.level = "cellar".into();
    let results = client.play(&[long, blind.enter(name).stand(2_560).enter("lurker").last()]).await;

    let report = client.report(name).await.unwrap();
    let verdicts = report.verdicts.unwrap();
    assert_eq!((report.moves, report.play_time), (12_800, 200.0));
    assert_eq!((verdicts.clean, verdicts.violation, verdicts.unverified), (10_228, 2, 2_570));
    assert_eq!(report.verified_share, 10_230.0 / 12_800.0);
    let reasons = Vec::from_iter(report.unverified.iter().map(|it| (&*it.reason, it.moves)));
    assert_eq!(reasons, [("no_level", 2_560), ("no_claim", 10)]);
    let matches = (report.matches.iter())
        .map(|it| (&*it.match_id, &*it.level, &*it.build, it.play_time, it.incident_count));
    assert_eq!(
        Vec::from_iter(matches),
        [("long", "floor", "v1", 160.0, 2), ("blind", "cellar", "", 40.0, 0)]
    );

    assert_eq!(report.incidents, results[0].incidents);
    let (start, [early, late]) = (report.matches[0].start_time, &report.incidents[..]) else {
        panic!("{:?}", report.incidents)
    };
    assert_eq!((early.location, late.location), (standing_at(0.0), standing_at(5_000.0)));
    assert_abs_diff_eq!(seconds_between(start, early.time), 10.0 + TICK, epsilon = 1e-5);
    assert_abs_diff_eq!(seconds_between(start, late.time), 150.0 + TICK, epsilon = 1e-5);

    let request = GetPlayerReportRequest { player: name.into(), ..Default::default() };
    let latest = GetPlayerReportRequest { max_incidents: 1, ..request.clone() };
    let latest = client.report_by(latest).await.unwrap();
    assert_eq!((latest.incident_count, latest.incidents), (2, vec![late.clone()]));

    let during = async |since, until| {
        let period = Some(Period { since, until });
        client.report_by(GetPlayerReportRequest { period, ..request.clone() }).await
    };
    let cut = at((start.unwrap().seconds + 150) / 60 * 60);
    let (before, after) = (during(None, cut).await.unwrap(), during(cut, None).await.unwrap());
    assert_eq!((before.incidents, after.incidents), (vec![early.clone()], vec![late.clone()]));
    assert_eq!(before.moves + after.moves, 12_800);
    assert_abs_diff_eq!(after.play_time, 160.0 - seconds_between(start, cut), epsilon = 2.0 * TICK);
    assert_eq!(during(None, at(0)).await.unwrap().moves, 0);
    assert_refused(during(at(1), at(0)).await, Code::InvalidArgument, "ends before it starts");
    assert_refused(during(at(i64::MAX), None).await, Code::InvalidArgument, "period.since");

    let lurker = client.report("lurker").await.unwrap();
    assert_eq!((lurker.moves, lurker.verified_share, lurker.matches.len()), (0, 0.0, 1));
    assert_refused(client.report("").await, Code::InvalidArgument, "player");
}

#[tokio::test]
async fn a_live_match_shows_its_incidents_and_then_its_statistics_with_no_further_batch() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("live");
    script.enter("eve").stand(32).shift(0, 5_000.0).stand(32);

    let result = client.submit(&script.batch()).await.unwrap();

    let first = eventually("Eve is known", async || client.report("eve").await.ok()).await;
    assert_eq!(first.incidents, result.incidents);
    let counted = async || client.report("eve").await.ok().filter(|report| report.moves > 0);
    assert_eq!(eventually("her moves are counted", counted).await.moves, 64);
    eventually("the batch is durable", async || {
        (client.progress("live").await.0 == 1).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_client_that_strays_and_snaps_back_is_one_correction() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("m");
    script.enter("ann").stand(956).shift(0, 3.0).stand(4).shift(0, -3.0).stand(960);

    client.submit(&script.last()).await.unwrap();

    let report = client.report("ann").await.unwrap();
    assert_eq!(report.incident_count, 0);
    let corrections = report.corrections.unwrap();
    let total = corrections.total.unwrap();
    assert_eq!((corrections.play_time, total.episodes, total.per_minute), (30.0, 1, 2.0));
    assert_eq!((total.snapped, &*corrections.by_mode[0].label), (1, "walking"));
    assert_abs_diff_eq!(total.max_size, 3.0, epsilon = 1e-3);
}

/// 2030-01-07T00:00:00Z, a Monday.
const MONDAY: i64 = 1_893_974_400;

/// Three minutes of play around midnight, and so across two partitions, with six episodes.
const HISTORY: &str = "
    SET timezone = 'UTC';
    SELECT ensure_partitions('2030-01-06'), ensure_partitions('2030-01-07');
    INSERT INTO matches (match_id, level, build, default_profile, reports_all_effects)
    VALUES ('one', 'dock', 'v1', 'stock', true), ('two', 'dock', 'v2', 'stock', true);
    INSERT INTO player_minutes
        (match_key, player, minute, played_ns, clean, desync, violation, unverified, reasons)
    VALUES (1, 'ann', '2030-01-06 23:59', 60e9, 1, 0, 0, 0, '{}'),
           (1, 'bob', '2030-01-06 23:59', 60e9, 1, 0, 0, 0, '{}'),
           (2, 'ann', '2030-01-07 00:00', 60e9, 1, 0, 0, 0, '{}');
    INSERT INTO episodes (match_key, player, ended_at, number, cause, mode, size, snapped,
                          moves, x, y, z, from_timestamp, to_timestamp)
    SELECT *, 1, 0, 0, 0, 0, 0 FROM (VALUES
        (1, 'ann', timestamptz '2030-01-06 23:59:01', 0, 'packet_loss', 'walking', 10, true),
        (1, 'ann', '2030-01-06 23:59:02', 1, 'packet_loss', 'falling', 20, true),
        (1, 'ann', '2030-01-06 23:59:03', 2, 'packet_loss', 'falling', 30, false),
        (1, 'bob', '2030-01-06 23:59:59', 0, 'geometry', 'falling', 40, false),
        (2, 'ann', '2030-01-07 00:00:00', 0, 'packet_loss', 'falling', 50, true),
        (2, 'ann', '2030-01-07 00:00:30', 1, 'geometry', 'custom:1', 110, false)
    ) AS known";

#[tokio::test]
async fn correction_statistics_are_grouped_and_filtered() {
    let service = Service::start().await;
    let client = service.client();
    service.host.execute(HISTORY).await;

    let all = client.statistics(Default::default()).await.unwrap();
    let total = all.total.unwrap();
    assert_eq!((all.play_time, total.episodes, total.per_minute), (180.0, 6, 2.0));
    assert_eq!((total.snapped, total.median_size, total.max_size), (3, 35.0, 110.0));
    // 95% of the way from the first of six sizes to the last is 3/4 of the way from 50 to 110.
    assert_abs_diff_eq!(total.p95_size, 95.0, epsilon = 1e-9);
    let brief = |groups: &[CorrectionGroup]| {
        let line =
            |it: &CorrectionGroup| format!("{} {} {}", it.label, it.episodes, it.median_size);
        Vec::from_iter(groups.iter().map(line))
    };
    assert_eq!(brief(&all.by_cause), ["packet_loss 4 25", "geometry 2 75"]);
    assert_eq!(brief(&all.by_mode), ["falling 4 35", "custom:1 1 110", "walking 1 10"]);

    for ([player, match_id, level, build], (since, until), play_time, episodes) in [
        (["ann", "", "", ""], (None, None), 120.0, 5),
        (["", "one", "", ""], (None, None), 120.0, 4),
        (["", "", "dock", "v2"], (None, None), 60.0, 2),
        (["bob", "", "", "v2"], (None, None), 0.0, 0),
        (["", "", "yard", ""], (None, None), 0.0, 0),
        ([""; 4], (None, at(MONDAY)), 120.0, 4),
        ([""; 4], (at(MONDAY + 40), at(MONDAY + 41)), 60.0, 2),
    ] {
        let request = GetCorrectionStatisticsRequest {
            player: player.into(),
            match_id: match_id.into(),
            level: level.into(),
            build: build.into(),
            period: Some(Period { since, until }),
            ..Default::default()
        };
        let found = client.statistics(request.clone()).await.unwrap();
        let total = found.total.unwrap();
        assert_eq!((found.play_time, total.episodes), (play_time, episodes), "{request:?}");
        assert!(total.per_minute.is_finite());
    }
    let nul = GetCorrectionStatisticsRequest { build: "\0".into(), ..Default::default() };
    assert_refused(client.statistics(nul).await, Code::InvalidArgument, "build");
}

#[tokio::test]
async fn a_build_has_a_rate_of_its_own_and_a_mode_or_cause_selects_only_episodes() {
    let service = Service::start().await;
    let client = service.client();
    service.host.execute(HISTORY).await;
    let rates = |groups: &[CorrectionGroup]| {
        Vec::from_iter(groups.iter().map(|it| (it.label.clone(), it.play_time, it.per_minute)))
    };

    let falling = GetCorrectionStatisticsRequest { mode: "falling".into(), ..Default::default() };
    let found = client.statistics(falling.clone()).await.unwrap();
    assert_eq!(rates(&found.by_build), [("v1".into(), 120.0, 1.5), ("v2".into(), 60.0, 1.0)]);
    assert_eq!(rates(&found.by_level), [("dock".into(), 180.0, 4.0 / 3.0)]);

    let found = service.json(&["corrections", "--mode", "falling", "--cause", "geometry"]);
    assert_eq!([&found["by_build"][0]["episodes"], &found["by_build"][1]["episodes"]], [1, 0]);
    let text = service.command(&["corrections", "--since", "2030-01-07", "--level", "dock"]);
    assert!(text.contains("in 1.0 minutes") && text.contains("110.0 cm"), "{text}");

    let misspelt = GetCorrectionStatisticsRequest { cause: "loss".into(), ..falling };
    assert_refused(client.statistics(misspelt).await, Code::InvalidArgument, "packet_loss");
}

#[tokio::test]
async fn episodes_are_listed_newest_first_a_page_at_a_time() {
    let service = Service::start().await;
    let client = service.client();
    service.host.execute(HISTORY).await;

    let (mut pages, mut page_token) = (Vec::new(), String::new());
    while pages.is_empty() || !page_token.is_empty() {
        let request = ListCorrectionsRequest { filter: None, page_size: 2, page_token };
        let page = client.corrections(request).await.unwrap();
        pages.push(Vec::from_iter(page.corrections.iter().map(|it| it.size)));
        page_token = page.next_page_token;
    }
    assert_eq!(pages, [[110.0, 50.0], [40.0, 30.0], [20.0, 10.0]]);

    let listed = service.json(&["corrections", "--list", "--player", "bob"]);
    let expected = serde_json::json!([{
        "time": "2030-01-06T23:59:59Z", "player": "bob", "match_id": "one", "level": "dock",
        "build": "v1", "cause": "geometry", "mode": "falling", "size": 40.0, "snapped": false,
        "location": [0.0, 0.0, 0.0], "from": 0.0, "to": 0.0, "moves": 1,
    }]);
    assert_eq!(listed["episodes"], expected);
    let forged = ListCorrectionsRequest { page_token: "';--".into(), ..Default::default() };
    assert_refused(client.corrections(forged).await, Code::InvalidArgument, "page_token");
}
