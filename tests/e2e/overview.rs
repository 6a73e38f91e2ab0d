//! The overview, and the listings of what the service holds.

mod assets;
mod concerns;
mod matches;
mod scale;

use std::time::{SystemTime, UNIX_EPOCH};

use sqlx::{Connection, PgConnection};
use surefoot_proto::v1::*;
use tonic::Code;

use crate::support::game::{Game, RUN_MOVES, players};
use crate::support::scene::{Script, lay_floor, one_cheat};
use crate::support::{Client, Host, Service, assert_refused, eventually};

/// Calls a method of the overview service.
macro_rules! call {
    ($client:expr, $method:ident, $request:expr) => {
        surefoot_proto::v1::overview_service_client::OverviewServiceClient::new(
            $client.channel.clone(),
        )
        .$method($client.signed($request))
        .await
        .map(tonic::Response::into_inner)
    };
}
use call;

async fn overview(client: &Client, minutes: u32) -> GetOverviewResponse {
    call!(client, get_overview, GetOverviewRequest { minutes }).unwrap()
}

/// The first overview that `is_due` accepts. One that was slow to make is given again for a while.
async fn overview_when(
    client: &Client,
    is_due: impl Fn(&GetOverviewResponse) -> bool,
) -> GetOverviewResponse {
    eventually("the overview is up to date", async || {
        Some(overview(client, 0).await).filter(&is_due)
    })
    .await
}

fn moves(verdicts: Option<VerdictCounts>) -> u64 {
    let VerdictCounts { clean, desync, violation, unverified } = verdicts.unwrap();
    clean + desync + violation + unverified
}

/// Two players for a minute each, 3 minutes ago, one of them also 50 and 70 minutes ago.
const EARLIER_PLAY: &str = r#"
    SELECT ensure_partitions(now() - interval '2 hours'), ensure_partitions(now());
    INSERT INTO matches (match_id, started_at, level, build, default_profile, reports_all_effects,
                         closed_at, close_reason)
    VALUES ('earlier', now() - interval '2 hours', 'dock', '', 'stock', true, now(), 'finished');
    INSERT INTO player_minutes (match_key, player, minute, played_ns,
                                clean, desync, violation, unverified, reasons)
    SELECT 1, player, date_trunc('minute', now()) - ago * interval '1 minute', 60e9,
           clean, 1, 0, 5, '{"gap": 2, "joining": 3}'
    FROM (VALUES ('ann', 3, 100), ('bob', 3, 200), ('ann', 50, 400), ('ann', 70, 800))
        AS known (player, ago, clean);
    INSERT INTO agreements (match_key, match_started_at, player, profile, mode,
                            moves, disagreed, error_um, max_error)
    SELECT 1, started_at, player, 'stock', 'walking', 300, 2, 0, 0
    FROM matches, unnest('{ann, bob}'::text[]) AS player"#;

async fn assert_shows_earlier_play(client: &Client) {
    let hour = overview(client, 0).await;
    let verdicts = VerdictCounts { clean: 700, desync: 3, violation: 0, unverified: 15 };
    assert_eq!(hour.verdicts, Some(verdicts));
    let busy = hour.activity.iter().filter(|step| moves(step.verdicts) > 0);
    let busy = Vec::from_iter(busy.map(|it| (it.time.unwrap().seconds, it.players, it.verdicts)));
    assert_eq!((busy.len(), busy[1].0 - busy[0].0, busy[0].1, busy[1].1), (2, 47 * 60, 1, 2));
    let reasons = Vec::from_iter(hour.unverified.iter().map(|it| (&*it.reason, it.moves)));
    assert_eq!(reasons, [("joining", 9), ("gap", 6)]);
    assert_eq!((hour.compared_moves, hour.disagreed_moves), (600, 4));

    let day = overview(client, 1_440).await;
    assert_eq!((day.verdicts.unwrap().clean, day.activity.len()), (1_500, 96));
    assert_eq!(day.activity.iter().map(|step| step.players).max(), Some(2));
    assert_eq!(overview(client, 2).await.compared_moves, 0);

    let listed = call!(client, list_matches, ListMatchesRequest::default()).unwrap().matches;
    assert_eq!(
        (listed[0].players, listed[0].play_time, moves(listed[0].verdicts)),
        (2, 240.0, 1_524)
    );
}

#[tokio::test]
async fn a_caller_learns_whose_token_it_holds() {
    let service = Service::start().await;
    let (analyst, game) = (service.client_as("Ada", "analyst"), service.client_as("eu", "ingest"));

    let caller = call!(analyst, get_caller, GetCallerRequest {}).unwrap();

    assert_eq!((&*caller.name, &*caller.role), ("Ada", "analyst"));
    assert_eq!(caller.version, env!("CARGO_PKG_VERSION"));
    assert_refused(call!(game, get_caller, GetCallerRequest {}), Code::PermissionDenied, "analyst");
}

#[tokio::test]
async fn an_idle_service_lists_every_step_up_to_the_present_and_has_no_concern() {
    let service = Service::start().await;
    let client = service.client();
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64();

    for (minutes, steps, seconds) in [(1, 1, 60.0), (0, 60, 60.0), (121, 61, 120.0)] {
        let (before, idle, after) = (now(), overview(&client, minutes).await, now());

        let (last, whole) = idle.activity.split_last().unwrap();
        assert!(idle.activity.len() == steps && whole.iter().all(|step| step.seconds == seconds));
        assert!((before..=after).contains(&(last.time.unwrap().seconds as f64 + last.seconds)));
        let verdicts = Some(VerdictCounts::default());
        let empty = GetOverviewResponse { verdicts, ..Default::default() };
        assert_eq!(GetOverviewResponse { activity: Vec::new(), ..idle }, empty);
    }
    let too_long = call!(client, get_overview, GetOverviewRequest { minutes: 1_441 });
    assert_refused(too_long, Code::InvalidArgument, "minutes");
}

#[tokio::test]
async fn play_is_summed_by_the_minute() {
    let service = Service::start().await;
    service.host.execute(EARLIER_PLAY).await;

    assert_shows_earlier_play(&service.client()).await;
}

#[tokio::test]
async fn so_is_play_that_the_previous_version_stored() {
    let database = Service::start().await;
    database.host.execute("CREATE DATABASE old").await;
    let url = database.host.database_url("old");
    let mut connection = PgConnection::connect(&url).await.unwrap();
    surefoot_migrations::MIGRATOR.run_to(4, &mut connection).await.unwrap();
    sqlx::raw_sql(EARLIER_PLAY).execute(&mut connection).await.unwrap();

    let service = Host::new().with("DATABASE_URL", url).start().await;

    assert_shows_earlier_play(&service.client()).await;
}

#[tokio::test]
async fn play_that_is_streamed_ahead_of_the_clock_counts_when_it_arrives() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("hasty");
    script.enter("ann").enter("bob");
    for _ in 0..5 {
        script.stand(10).wait(3_600.0);
    }
    client.submit(&script.last()).await.unwrap();

    let recent = overview(&client, 5).await;

    assert_eq!(moves(recent.verdicts), 100);
    assert_eq!(recent.activity.iter().map(|step| step.players).max(), Some(2));
}

#[tokio::test]
async fn only_matches_that_are_being_sent_are_live() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.submit(&Script::new("over").enter("old").stand(64).last()).await.unwrap();
    let mut script = Script::new("going");
    client.submit(&script.enter("ann").enter("bob").enter("cy").stand(64).batch()).await.unwrap();

    let live = overview_when(&client, |it| it.live_players > 0).await;

    assert_eq!((live.live_matches, live.live_players), (1, 3));
    let span = "SELECT (extract(epoch FROM least(written_at - started_at, '30 s')) * 1e6)::bigint
                FROM matches JOIN match_totals USING (match_key) WHERE match_id = 'going'";
    let seconds = (service.host.number(span).await as f64 / 1e6).max(1.0);
    approx::assert_relative_eq!(live.moves_per_second, 3.0 * 64.0 / seconds, max_relative = 1e-6);

    client.submit(&script.stand(6).last()).await.unwrap();
    let over = overview_when(&client, |it| it.live_matches == 0).await;
    assert_eq!((over.live_players, over.moves_per_second, moves(over.verdicts)), (0, 0.0, 274));
}

#[tokio::test]
async fn incidents_are_counted_by_standing_and_the_latest_that_stand_are_listed() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let cheats = players("cheat", 14);
    // Too far apart to raise a fault.
    for (place, cheat) in (1..).zip(&cheats) {
        let mut script = Script::new(cheat);
        script.enter_at(cheat, f64::from(place) * 1_000.0).stand(32).shift(0, -5_000.0).stand(4);
        client.submit(&script.last()).await.unwrap();
    }
    client.submit(&one_cheat("excused", "lucky")).await.unwrap();
    let game = Game { reports_outcomes: true, ..Game::AS_UPLOADED };
    client.submit(&game.run("honest", &players("runner", 3), 0.0)).await.unwrap();
    let aside = "UPDATE incidents SET shadow = true WHERE player = 'cheat13';
                 UPDATE incidents SET began_at = now() - interval '2 hours' WHERE player = 'cheat0';
                 INSERT INTO faults (level, build, level_hash, x, y, z, half_extent, max_spread, decision)
                 SELECT name, build, hash, 0, 0, 0, 300, 1e4, 'confirmed' FROM level_names";
    service.host.execute(aside).await;

    let recent = overview_when(&client, |it| it.open_cases == 13).await;

    assert_eq!(
        recent.rules,
        [RuleCount { rule: "teleport".into(), standing: 12, held: 1, shadow: 1 }]
    );
    let listed = recent.latest_incidents.iter().map(|incident| &incident.player);
    assert!(listed.eq(cheats[3..13].iter().rev()), "{:?}", recent.latest_incidents);
    assert_eq!((recent.open_faults, recent.verdicts.unwrap().violation), (1, 15));
    assert_eq!((recent.compared_moves, recent.disagreed_moves), (3 * u64::from(RUN_MOVES), 0));
}
