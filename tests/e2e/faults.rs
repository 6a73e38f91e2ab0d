//! Crashes, outages and cut connections. Each must end as an undisturbed run does.

use nix::sys::signal::{Signal, kill};
use tonic::Code;

use crate::support::eventful::{
    assert_as_if_undisturbed, eventful_match, resend, wait_until_durable,
};
use crate::support::scene::{Script, is_all_clean, lay_floor};
use crate::support::{Client, Host, Proxy, Service, assert_refused, get, until};

async fn wait_for_readiness(service: &Service, status: u16) {
    until("readiness changes", async || get(service.ops_address, "/readyz").await.0 == status)
        .await;
}

#[tokio::test]
async fn killing_the_service_in_mid_match_changes_nothing() {
    let service = Service::start().await;
    let batches = eventful_match(&service.client()).await;

    // Before the first checkpoint, with incidents stored that will be found again.
    service.client().play(&batches[..6]).await;
    let incidents = async || service.host.number("SELECT count(*) FROM incidents").await > 0;
    until("an incident is stored", incidents).await;
    let service = service.kill().await.start().await;
    resend(&service.client(), &batches[..7]).await;

    // After a checkpoint, with a stream in full flow.
    wait_until_durable(&service.client(), &batches[6]).await;
    let mut stream = service.client().stream().await;
    batches[7..11].iter().for_each(|batch| stream.send(batch));
    stream.next().await.unwrap();
    let service = service.kill().await.start().await;

    let results = service.client().stream().await.play(&batches).await;
    assert!(results[6].duplicate && results.iter().all(|result| result.refusal.is_none()));
    assert_as_if_undisturbed(&service.client()).await;
}

#[tokio::test]
async fn the_private_postgres_comes_back_after_being_killed() {
    let service = Service::start().await;
    let client = service.client();
    let batches = eventful_match(&client).await;

    for part in batches[..10].chunks(5) {
        client.insist(&part[0]).await;
        let postgres = service.host.postgres().unwrap();
        kill(postgres, Signal::SIGKILL).unwrap();
        client.play(&part[1..]).await;
        let is_back = async || service.host.postgres().is_some_and(|new| new != postgres);
        until("Postgres is back", is_back).await;
        wait_for_readiness(&service, 200).await;
    }
    resend(&client, &batches).await;

    assert_as_if_undisturbed(&client).await;
}

#[tokio::test]
async fn verdicts_go_on_while_the_database_is_away() {
    let database = Service::start().await;
    let service = database.host.replica().start().await;
    let client = service.client();
    let batches = eventful_match(&client).await;
    client.play(&batches[..2]).await;

    let database = database.stop().await;
    wait_for_readiness(&service, 503).await;
    let (durable, _) = client.progress("eventful").await;
    for result in client.play(&batches[2..11]).await {
        assert!(!result.verdicts.is_empty() && result.durable_sequence == durable);
    }
    assert_eq!(get(service.ops_address, "/healthz").await.0, 200);
    assert_eq!(get(service.ops_address, "/readyz?exclude=database").await.0, 200);
    assert_eq!(service.metric("surefoot_database_up").await, 0.0);
    assert_eq!(service.metric("surefoot_undurable_batches").await, (11 - durable) as f64);
    assert_refused(client.submit(&batches[11]).await, Code::Unavailable, "database");
    assert_refused(client.submit(&Script::new("new").batch()).await, Code::Unavailable, "database");
    assert_refused(client.report("ann").await, Code::Unavailable, "database");

    let _database = database.start().await;
    let last = client.insist(&batches[11]).await;
    assert!(!last.verdicts.is_empty() && last.durable_sequence == 12);
    assert_as_if_undisturbed(&client).await;
}

#[tokio::test]
async fn a_sender_is_backed_off_before_an_outage_fills_memory() {
    let database = Service::start().await;
    let service = database.host.replica().start().await;
    let client = service.client();
    let mut script = Script::new("m");
    client.submit(&script.enter("ann").batch()).await.unwrap();
    let database = database.stop().await;
    wait_for_readiness(&service, 503).await;

    // With a minute between moves, each is a row that must wait in memory.
    let mut batches = Vec::from_iter((0..10).map(|_| script.stand(4_000).batch()));
    for (minutes, event) in (1..).zip(batches.iter_mut().flat_map(|batch| &mut batch.events)) {
        event.server_time += f64::from(minutes) * 60.0;
    }
    let results = client.stream().await.play(&batches).await;
    let refusal = results.iter().find_map(|result| result.refusal.as_ref()).unwrap();
    assert_eq!(Code::from(refusal.code), Code::Unavailable, "{refusal:?}");
    assert!(results[0].refusal.is_none());
    assert!(service.metric("surefoot_refusals_total{reason=\"backlog\"}").await > 0.0);

    let _database = database.start().await;
    batches.push(script.last());
    resend(&client, &batches).await;
    assert_eq!(client.report("ann").await.unwrap().moves, 40_000);
}

/// Makes the database reject commits, as a full disk would, while it still answers.
const REJECT_COMMITS: &str =
    "ALTER TABLE player_minutes ADD CONSTRAINT jam CHECK (false) NOT VALID";

#[tokio::test]
async fn a_last_batch_that_cannot_be_committed_keeps_its_verdicts_for_the_resend() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let last = Script::new("m").enter("ann").stand(8).last();

    service.host.execute(REJECT_COMMITS).await;
    assert_refused(client.submit(&last).await, Code::Unavailable, "last batch again");
    service.host.execute("ALTER TABLE player_minutes DROP CONSTRAINT jam").await;

    assert!(is_all_clean(&client.insist(&last).await));
    assert!(client.submit(&last).await.unwrap().duplicate);
    assert_eq!(client.report("ann").await.unwrap().moves, 8);
}

#[tokio::test]
async fn verdicts_go_on_while_the_database_hangs() {
    let database = Service::start().await;
    let link = Proxy::to_postgres(&database.host).await;
    let service = Host::new().with("DATABASE_URL", link.database_url()).start().await;
    let client = service.client();
    let batches = eventful_match(&client).await;
    client.play(&batches[..2]).await;

    link.stall(true);
    wait_for_readiness(&service, 503).await;
    let (durable, _) = client.progress("eventful").await;
    for result in client.play(&batches[2..11]).await {
        assert!(!result.verdicts.is_empty() && result.durable_sequence == durable);
    }
    let refused = assert_refused(client.report("ann").await, Code::Unavailable, "database");
    assert_eq!(refused.metadata().get("grpc-retry-pushback-ms").unwrap(), "1000");

    link.stall(false);
    resend(&client, &batches).await;
    assert_as_if_undisturbed(&client).await;
}

#[tokio::test]
async fn a_connection_that_is_cut_with_batches_in_flight_changes_nothing() {
    let service = Service::start().await;
    let link = Proxy::to(&[service.address]).await;
    let client = Client::new(link.address, &service.token);
    let batches = eventful_match(&client).await;

    // This sender asks nothing, and sends again all that it has not seen to be durable.
    let mut durable = 0;
    for upto in [3, 6, 9] {
        client.progress("eventful").await;
        let mut stream = client.stream().await;
        batches[durable..upto + 2].iter().for_each(|batch| stream.send(batch));
        let answers = upto - durable;
        for _ in 0..answers {
            durable = stream.next().await.unwrap().durable_sequence as usize;
        }
        link.cut();
        while stream.next().await.is_ok() {}
    }
    for batch in &batches[durable..] {
        client.insist(batch).await;
    }

    assert_as_if_undisturbed(&client).await;
}
