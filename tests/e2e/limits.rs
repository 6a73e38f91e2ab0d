//! What one caller may use, and that it takes nothing from the others.

use std::time::Duration;

use sqlx::{Connection, PgConnection};
use surefoot_proto::v1::MoveBatch;
use tokio::time::timeout;
use tonic::transport::Endpoint;
use tonic::{Code, Status};

use crate::support::scene::{Script, is_all_clean, lay_floor};
use crate::support::{Client, Host, Service, assert_refused, eventually, until};

#[tokio::test]
async fn a_token_has_only_so_many_streams_and_another_token_has_its_own() {
    let service = Host::new().with("SUREFOOT_MAX_STREAMS", 2).start().await;
    let client = service.client_as("fleet", "ingest");
    let (first, _second) = (client.stream().await, client.stream().await);

    assert_refused(
        client.try_stream().await,
        Code::ResourceExhausted,
        "streams of this token: the limit is 2",
    );
    let _other = service.client().stream().await;
    assert_eq!(service.metric("surefoot_open_streams").await, 3.0);

    drop(first);
    eventually("its place is free", async || client.try_stream().await.ok()).await;
}

#[tokio::test]
async fn batches_past_the_rate_are_refused_by_name_and_can_be_sent_again() {
    let service = Host::new().with("SUREFOOT_MAX_BATCH_RATE", 2).start().await;
    let (client, mut script) = (service.client_as("fleet", "ingest"), Script::new("m"));
    script.enter("ann");
    let batches = Vec::from_iter((0..30).map(|_| script.stand(1).batch()));

    let results = client.stream().await.play(&batches).await;

    let (refused, refusal) =
        results.iter().enumerate().find_map(|(nth, it)| Some((nth, it.refusal.as_ref()?))).unwrap();
    assert_eq!(Code::from(refusal.code), Code::ResourceExhausted);
    assert!(
        refused >= 2
            && refusal.message.contains("batches a second from this token: the limit is 2")
    );
    service.client().submit(&Script::new("other").batch()).await.unwrap();
    let again =
        eventually("it may send", async || client.submit(&batches[refused]).await.ok()).await;
    assert_eq!(again.verdicts.len(), 1);
}

#[tokio::test]
async fn calls_past_the_rate_are_refused_by_name() {
    let service = Host::new().with("SUREFOOT_MAX_CALL_RATE", 1).start().await;
    let client = service.client_as("script", "analyst");

    let is_past_rate = |status: &Status| status.code() == Code::ResourceExhausted;
    let refusal =
        eventually("it is refused", async || client.report("ann").await.err().filter(is_past_rate))
            .await;

    assert!(refusal.message().contains("calls a second from this token: the limit is 1"));
    assert_eq!(refusal.metadata().get("surefoot-reason").unwrap(), "over_limit");
    assert!(service.metric("surefoot_refusals_total{reason=\"not_found\"}").await >= 10.0);
    service.client().statistics(Default::default()).await.unwrap();
}

#[tokio::test]
async fn a_stream_that_is_never_read_holds_up_no_other_on_its_connection() {
    let service = Service::start().await;
    let endpoint = Endpoint::from_shared(format!("http://{}", service.address)).unwrap();
    let client = Client::over(endpoint.initial_stream_window_size(1_024), &service.token);
    lay_floor(&client).await;
    // Each is refused, and is answered with its own long name.
    let (slow, junk) =
        (client.stream().await, MoveBatch { match_id: "x".repeat(10_000), ..Default::default() });
    (0..1_000).for_each(|_| slow.send(&junk));

    let refused = async || service.metric("surefoot_batches_total{outcome=\"refused\"}").await;
    let mut last = 0.0;
    until("it has backed up", async || {
        let now = refused().await;
        std::mem::replace(&mut last, now) == now && now > 0.0
    })
    .await;

    let mut script = Script::new("m");
    script.enter("ann");
    let batches = Vec::from_iter((0..8).map(|_| script.stand(2_000).batch()));
    assert!(client.play(&batches).await.iter().all(is_all_clean));
    assert!(refused().await < 500.0, "the service read on, and keeps the answers in memory");
}

#[tokio::test]
async fn a_match_is_answered_while_others_flood_every_worker() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut calm = Script::new("calm");
    client.submit(&calm.enter("ann").batch()).await.unwrap();
    let mut floods = Vec::new();
    for nth in 0..std::thread::available_parallelism().unwrap().get().min(8) {
        let (flood, mut script) =
            (service.client().stream().await, Script::new(&format!("flood {nth}")));
        script.enter("eve").enter("mallory");
        (0..12).for_each(|_| flood.send(&script.stand(8_000).batch()));
        floods.push(flood);
    }
    floods[0].next().await.unwrap();

    // It gets its turns among the floods' batches, and not after them.
    assert!(is_all_clean(&client.submit(&calm.stand(4).batch()).await.unwrap()));

    let mut answered = 1;
    while answered < 12 && timeout(Duration::ZERO, floods[0].next()).await.is_ok() {
        answered += 1;
    }
    assert!(answered < 12);
}

#[tokio::test]
async fn no_number_of_stuck_or_abandoned_queries_keeps_a_match_from_being_written() {
    let service = Service::start().await;
    let mut lock = PgConnection::connect(&service.host.database_url("postgres")).await.unwrap();
    sqlx::raw_sql("BEGIN; LOCK notes").execute(&mut lock).await.unwrap();
    let analyst = service.client_as("script", "analyst");

    for _ in 0..20 {
        drop(timeout(Duration::from_millis(100), analyst.report("ann")).await);
    }

    let stuck = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
    assert!((1..=6).contains(&service.host.number(stuck).await));
    let last = Script::new("m").enter("ann").stand(1).last();
    assert_eq!(service.client().submit(&last).await.unwrap().durable_sequence, 1);
}
