//! Matches, and where in them players were corrected.

use surefoot_proto::v1::*;
use tonic::Code;

use super::{call, moves};
use crate::support::scene::{STANDING_HEIGHT, Script, floor, header, lay_floor};
use crate::support::{Client, Service, assert_refused};

async fn ids(client: &Client, request: ListMatchesRequest) -> Vec<String> {
    let listed = call!(client, list_matches, request).unwrap();
    listed.matches.into_iter().map(|it| it.match_id).collect()
}

#[tokio::test]
async fn matches_are_listed_newest_first_by_page_filter_and_search() {
    let service = Service::start().await;
    let client = service.client();
    for (id, level, build) in [
        ("ÉTÉ-1", "dock", "v1"),
        ("100%", "dock", "v2"),
        ("été_2", "mine", "v2"),
        ("Fall", "mine", ""),
    ] {
        let mut script = Script::new(id);
        (script.start.level, script.start.build) = (level.into(), build.into());
        script.enter("ann").stand(1);
        client.submit(&if id == "Fall" { script.batch() } else { script.last() }).await.unwrap();
    }
    let filter = |search: &str, level: &str, build: &str| {
        let (search, level, build) = (search.into(), level.into(), build.into());
        ListMatchesRequest { search, level, build, page_size: 3, page_token: String::new() }
    };

    let first = call!(client, list_matches, filter("", "", "")).unwrap();
    let states = Vec::from_iter(first.matches.iter().map(|it| (&*it.match_id, &*it.state)));
    assert_eq!(states, [("Fall", "live"), ("été_2", "finished"), ("100%", "finished")]);
    let rest = ListMatchesRequest { page_token: first.next_page_token, ..filter("", "", "") };
    assert_eq!(ids(&client, rest).await, ["ÉTÉ-1"]);
    assert_eq!(ids(&client, filter("Été", "", "")).await, ["été_2", "ÉTÉ-1"]);
    assert_eq!(ids(&client, filter("fAL", "", "")).await, ["Fall"]);
    assert_eq!(ids(&client, filter("%", "", "")).await, ["100%"]);
    assert_eq!(ids(&client, filter("", "mine", "v2")).await, ["été_2"]);
    let forged = ListMatchesRequest { page_token: "5b315d".into(), ..Default::default() };
    assert_refused(call!(client, list_matches, forged), Code::InvalidArgument, "page_token");
    let nul = filter("a\0", "", "");
    assert_refused(call!(client, list_matches, nul), Code::InvalidArgument, "search");

    let service = service.stop().await.start().await;
    let listed = call!(service.client(), list_matches, filter("Fall", "", "")).unwrap();
    assert_eq!(listed.matches[0].state, "paused");
}

#[tokio::test]
async fn a_match_adds_up_over_several_commits_and_after_an_erasure() {
    let mut service = Service::start().await;
    lay_floor(&service.client()).await;
    let mut script = Script::new("m");
    script.enter("ann").enter("eve").stand(64);
    let first = script.batch();
    script.stand(64 * 70).enter("late").shift(1, 5_000.0).stand(64);
    for batch in [first, script.last()] {
        service.client().submit(&batch).await.unwrap();
        service = service.stop().await.start().await;
    }
    let client = service.client();
    let get = async |id: &str| call!(client, get_match, GetMatchRequest { match_id: id.into() });

    let whole = get("m").await.unwrap();

    let parts = whole.players.iter().map(|it| (&*it.player, moves(it.verdicts), it.incidents));
    assert_eq!(Vec::from_iter(parts), [("eve", 64 * 72, 1), ("ann", 64 * 72, 0), ("late", 64, 0)]);
    let summary = whole.summary.unwrap();
    assert_eq!((summary.players, moves(summary.verdicts), summary.incidents), (3, 64 * 145, 1));
    approx::assert_abs_diff_eq!(summary.play_time, 145.0, epsilon = 0.1);
    assert_eq!((&*summary.level, &*summary.profile), ("floor", "stock"));
    assert_eq!(whole.incidents, client.report("eve").await.unwrap().incidents);
    assert_refused(get("other").await, Code::NotFound, "other");

    service.command(&["player", "erase", "eve"]);
    let summary = get("m").await.unwrap().summary.unwrap();
    assert_eq!((summary.players, moves(summary.verdicts), summary.incidents), (2, 64 * 73, 0));
}

#[tokio::test]
async fn corrections_are_mapped_by_square_busiest_first() {
    let service = Service::start().await;
    let client = service.client();
    let level = client.upload_level(header("floor", LevelFormat::NativeJson), &floor(0.0)).await;
    for (player, build, x, size) in
        [("ann", "v1", 410.0, 3.0), ("bob", "v2", 590.0, 4.0), ("cy", "v2", -10.0, 3.0)]
    {
        let mut script = Script::new(player);
        script.start.build = build.into();
        script.enter_at(player, x).stand(32).shift(0, size).stand(4).shift(0, -size).stand(256);
        client.submit(&script.last()).await.unwrap();
    }
    let floor = GetCorrectionStatisticsRequest { level: "floor".into(), ..Default::default() };
    let map = async |filter, cell_size| {
        call!(
            client,
            get_correction_map,
            GetCorrectionMapRequest { filter: Some(filter), cell_size }
        )
    };
    let squares = async |filter, cell_size| {
        let cells = map(filter, cell_size).await.unwrap().cells;
        Vec::from_iter(cells.iter().map(|it| (it.centre.unwrap().x, it.episodes)))
    };

    let all = map(floor.clone(), 0.0).await.unwrap();

    assert_eq!((all.cell_size, all.level_hash), (200.0, level.unwrap().hash));
    let centre = Some(Vector { x: 500.0, y: 100.0, z: (STANDING_HEIGHT as f32).into() });
    let busiest = CorrectionCell { centre, episodes: 2, mean_size: 3.5, cause: "unknown".into() };
    assert_eq!(all.cells[0], busiest);
    assert_eq!(squares(floor.clone(), 500.0).await, [(-250.0, 1), (250.0, 1), (750.0, 1)]);
    let with = |change: fn(&mut GetCorrectionStatisticsRequest)| {
        let mut filter = floor.clone();
        change(&mut filter);
        filter
    };
    assert_eq!(squares(with(|it| it.build = "v2".into()), 0.0).await, [(-100.0, 1), (500.0, 1)]);
    assert_eq!(squares(with(|it| it.player = "cy".into()), 0.0).await, [(-100.0, 1)]);
    assert_eq!(squares(with(|it| it.match_id = "ann".into()), 0.0).await, [(500.0, 1)]);
    assert_eq!(squares(with(|it| it.cause = "base".into()), 0.0).await, []);
    assert_eq!(squares(with(|it| it.level = "other".into()), 0.0).await, []);
    let long_ago = |it: &mut GetCorrectionStatisticsRequest| {
        it.period = Some(Period { since: None, until: Some(Default::default()) });
    };
    assert_eq!(squares(with(long_ago), 0.0).await, []);
    assert_refused(map(with(|it| it.level.clear()), 0.0).await, Code::InvalidArgument, "level");
    for wild in [-1.0, 1e-300, f64::NAN, f64::INFINITY] {
        assert_refused(map(floor.clone(), wild).await, Code::InvalidArgument, "cell_size");
    }
}
