//! The schema, its partitions, and checkpoints.

use sqlx::{Connection, PgConnection};
use tonic::Code;

use crate::support::scene::{Script, is_all_clean, lay_floor};
use crate::support::{Host, Service, assert_refused, get, until};

const PARTITIONS: &str =
    "SELECT count(*) FROM pg_inherits WHERE inhparent = 'player_minutes'::regclass";

#[tokio::test]
async fn partitions_are_made_ahead_and_on_demand_but_not_without_bound() {
    let service = Service::start().await;
    let (client, host) = (service.client(), &service.host);
    assert_eq!(host.number(PARTITIONS).await, 2);

    // A server clock that leaps by a week with every move, for 19 years.
    let mut wild = Script::new("wild").enter("ann").stand(1_000).last();
    for (weeks, event) in (0..).zip(&mut wild.events[2..]) {
        event.server_time += f64::from(weeks) * 7.0 * 86_400.0;
    }
    client.submit(&wild).await.unwrap();

    // Thirty days touch five or six weeks.
    assert!((5..=6).contains(&host.number(PARTITIONS).await));
    assert_eq!(client.report("ann").await.unwrap().moves, 1_000);
    let days = "SELECT extract(day FROM max(minute) - min(minute))::bigint FROM player_minutes";
    assert_eq!(host.number(days).await, 30);
}

#[tokio::test]
async fn without_server_times_a_match_is_dated_by_played_time() {
    let service = Service::start().await;
    let mut batch = Script::new("m").enter("ann").stand(64 * 180).last();
    batch.events.iter_mut().for_each(|event| event.server_time = 0.0);

    service.client().submit(&batch).await.unwrap();

    let whole_minutes = "SELECT count(*) FROM player_minutes WHERE unverified = 64 * 60";
    assert!(service.host.number(whole_minutes).await >= 2);
    assert_eq!(service.host.number("SELECT count(*) FROM player_minutes").await, 4);
}

#[tokio::test]
async fn replicas_can_start_together_on_an_empty_database() {
    let database = Service::start().await;
    database.host.execute("CREATE DATABASE empty").await;
    let [a, b, c] =
        [(); 3].map(|()| Host::new().with("DATABASE_URL", database.host.database_url("empty")));

    let (a, b, c) = tokio::join!(a.start(), b.start(), c.start());

    a.client().submit(&Script::new("one").enter("ann").stand(1).last()).await.unwrap();
    b.client().submit(&Script::new("two").enter("ann").stand(2).last()).await.unwrap();
    assert_eq!(c.client().report("ann").await.unwrap().moves, 3);
}

#[tokio::test]
async fn an_idle_match_is_put_away_and_resumes_when_it_returns() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("m");
    client.submit(&script.enter("ann").stand(8).batch()).await.unwrap();

    let open = async || get(service.ops_address, "/metrics").await.1.contains("open_matches 1");
    until("the match is freed", async || !open().await).await;
    assert_eq!(service.host.number("SELECT count(owner) FROM matches").await, 0);

    assert!(is_all_clean(&client.submit(&script.stand(8).last()).await.unwrap()));
    assert_eq!(client.report("ann").await.unwrap().moves, 16);
    assert_eq!(service.host.number("SELECT count(*) FROM checkpoints").await, 0);
}

#[tokio::test]
async fn a_match_that_is_abandoned_is_closed_and_still_loses_nothing() {
    let service = Service::start().await;
    lay_floor(&service.client()).await;
    let mut scripts = ["silent", "recent"].map(Script::new);
    for script in &mut scripts {
        service.client().submit(&script.enter("ann").stand(8).batch()).await.unwrap();
    }
    let service = service.stop().await.start().await;
    let backdate = "UPDATE matches SET started_at = started_at - interval '1 day';
                    UPDATE matches SET released_at = now() - interval '61 min' WHERE match_id = 'silent'";
    service.host.execute(backdate).await;

    let abandoned = async || service.metric("surefoot_abandoned_matches_total").await;
    until("it is abandoned", async || abandoned().await > 0.0).await;
    assert_eq!(service.host.number("SELECT count(closed_at) FROM matches").await, 1);

    let client = service.client();
    assert!(is_all_clean(&client.submit(&scripts[0].stand(8).last()).await.unwrap()));
    assert_eq!(client.report("ann").await.unwrap().moves, 24);
}

#[tokio::test]
async fn an_unusable_checkpoint_costs_only_its_own_match() {
    let service = Service::start().await;
    let mut scripts = ["newer", "broken", "sound"].map(Script::new);
    for script in &mut scripts {
        service.client().submit(&script.enter("ann").stand(1).batch()).await.unwrap();
    }
    let service = service.stop().await.start().await;
    let damage = "UPDATE checkpoints SET version = 1000 WHERE match_key = 1;
                  UPDATE checkpoints SET state = '{' WHERE match_key = 2";
    service.host.execute(damage).await;

    let (client, [newer, broken, sound]) = (service.client(), scripts.map(|mut it| it.last()));
    assert_refused(client.submit(&newer).await, Code::Unavailable, "newer version");
    assert_refused(client.submit(&broken).await, Code::Internal, "checkpoint cannot be read");
    assert_eq!(client.submit(&sound).await.unwrap().durable_sequence, 2);
    assert_eq!(service.host.number("SELECT count(owner) FROM matches").await, 0);
}

#[tokio::test]
async fn an_unreadable_profile_is_not_pinned_and_the_match_goes_on() {
    let service = Service::start().await;
    let client = service.client();
    client.upload_profile("scout", "").await.unwrap();
    service.host.execute("UPDATE profiles SET content = 'version = 1000'").await;
    let mut script = Script::new("m");
    client.submit(&script.enter("ann").batch()).await.unwrap();
    let last = script.enter_as("bob", "scout").stand(1).last();

    assert_refused(client.submit(&last).await, Code::Internal, "profile cannot be read");

    client.upload_profile("scout", "[movement]\nmax_walk_speed = 500").await.unwrap();
    assert_eq!(client.submit(&last).await.unwrap().verdicts.len(), 2);
}

#[tokio::test]
async fn a_migration_waits_for_a_long_query_without_holding_up_the_running_replicas() {
    let database = Service::start().await;
    database.host.execute("CREATE DATABASE old").await;
    let url = database.host.database_url("old");
    let mut backup = PgConnection::connect(&url).await.unwrap();
    surefoot_migrations::MIGRATOR.run_to(3, &mut backup).await.unwrap();
    sqlx::raw_sql("BEGIN; TABLE matches").execute(&mut backup).await.unwrap();

    let host = Host::new().with("DATABASE_URL", &url);
    let old_replica = async {
        let waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND locktype = 'relation'";
        until("it waits", async || database.host.number(waiting).await > 0).await;
        let mut connection = PgConnection::connect(&url).await.unwrap();
        let write = "SET statement_timeout = '60s'; DELETE FROM matches";
        sqlx::raw_sql(write).execute(&mut connection).await.unwrap();
        backup.close().await.unwrap();
    };
    let (service, ()) = tokio::join!(host.start(), old_replica);

    assert!(service.process.log().contains("in the way of updating the schema"));
}
