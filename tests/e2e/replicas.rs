//! Replicas that share a match. Each must end as an undisturbed run does.

use hyper::Version;
use nix::sys::signal::Signal;
use prost::Message;
use surefoot_proto::v1::BatchResult;
use tonic::Code;

use crate::support::eventful::{assert_as_if_undisturbed, eventful_match, resend};
use crate::support::scene::Script;
use crate::support::{Host, Proxy, Service, assert_refused, post, until};

const FORWARDED: &str = "surefoot_forwarded_batches_total{outcome=\"answered\"}";

/// Two services that share a third's database, and so outlive each other.
async fn rivals(database: &Host) -> (Service, Service) {
    let (one, other) = (database.replica(), database.replica());
    tokio::join!(one.start(), other.start())
}

#[tokio::test]
async fn the_unary_door_works_through_a_round_robin_balancer() {
    let database = Service::start().await;
    let (one, other) = rivals(&database.host).await;
    let balancer = Proxy::to(&[one.address, other.address]).await;
    let batches = eventful_match(&one.client()).await;
    let authorization = format!("Bearer {}", one.new_token("fleet", "ingest"));

    // As Unreal would: gRPC-Web, and here a connection for each batch.
    for batch in &batches {
        let (path, message) = ("/surefoot.v1.MoveService/SubmitMoves", batch.encode_to_vec());
        let answer = post(balancer.address, Version::HTTP_11, path, Some(&authorization), &message);
        let body = answer.await.into_body();
        let length = u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize;
        let result = BatchResult::decode(&body[5..5 + length]).unwrap();
        assert!(!result.verdicts.is_empty() && result.next_sequence == batch.sequence + 1);
    }

    assert_eq!((one.metric(FORWARDED).await, other.metric(FORWARDED).await), (0.0, 6.0));
    assert_as_if_undisturbed(&other.client()).await;
}

#[tokio::test]
async fn an_owners_refusal_comes_back_whole_by_either_door() {
    let owner = Service::start().await;
    let other = owner.host.replica().with("SUREFOOT_ADVERTISE", "[127.0.0.1]:1").start().await;
    let mut script = Script::new("m");
    let [first, second, third] = [(); 3].map(|()| script.batch());
    owner.client().submit(&first).await.unwrap();

    let gap =
        assert_refused(other.client().submit(&third).await, Code::OutOfRange, "resend from 2");
    assert_eq!(gap.metadata().get("surefoot-expected-sequence").unwrap(), "2");
    let results = other.client().stream().await.play(&[third.clone(), second, third]).await;
    assert_eq!(Vec::from_iter(results.iter().map(|it| it.next_sequence)), [2, 3, 4]);

    other.client().submit(&Script::new("its own").batch()).await.unwrap();
    let advertised = "SELECT count(*) FROM matches WHERE owner_address = '127.0.0.1:1'";
    assert_eq!(owner.host.number(advertised).await, 1);
}

#[tokio::test]
async fn two_replicas_that_are_sent_every_batch_at_once_judge_each_once() {
    let database = Service::start().await;
    let (one, other) = rivals(&database.host).await;
    let (one, other) = (one.client(), other.client());

    for batch in &eventful_match(&one).await {
        let (first, second) = tokio::join!(one.insist(batch), other.insist(batch));
        assert_ne!(first.duplicate, second.duplicate);
    }

    assert_as_if_undisturbed(&one).await;
}

#[tokio::test]
async fn a_rolling_restart_loses_no_batch_and_asks_for_none_again() {
    let database = Service::start().await;
    let (mut owner, mut other) = rivals(&database.host).await;
    let batches = eventful_match(&owner.client()).await;

    for [first, second, third] in batches.as_chunks().0 {
        for (service, batch) in [(&owner, first), (&other, second), (&owner, third)] {
            assert!(!service.client().submit(batch).await.unwrap().verdicts.is_empty());
        }
        owner.process.signal(Signal::SIGTERM);
        assert!(owner.process.exited().await.success());
        // As a new pod is: with another name and address.
        (owner, other) = (other, database.host.replica().start().await);
    }

    assert_as_if_undisturbed(&other.client()).await;
}

#[tokio::test]
async fn a_replica_that_wakes_after_its_lease_has_gone_can_write_nothing() {
    let database = Service::start().await;
    let (old, new) = rivals(&database.host).await;
    let batches = eventful_match(&old.client()).await;
    // It runs ahead of what its successor will have committed, so only the epoch can stop it.
    old.client().play(&batches[..8]).await;

    old.process.signal(Signal::SIGSTOP);
    let (_, next) = new.client().progress("eventful").await;
    new.client().insist(&batches[next as usize - 1]).await;
    old.process.signal(Signal::SIGCONT);

    let knows = async || old.process.log().contains("another replica has taken the match over");
    until("the old owner knows", knows).await;
    resend(&old.client(), &batches).await;
    assert!(old.metric(FORWARDED).await > 0.0);
    assert_as_if_undisturbed(&old.client()).await;
}
