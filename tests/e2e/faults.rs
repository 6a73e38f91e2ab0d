//! Crashes, outages and rival replicas. Each must end as an undisturbed run does.

use std::sync::Arc;

use nix::sys::signal::{Signal, kill};
use surefoot_bots::{Match, Plan};
use surefoot_formats::{canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::{LevelFormat, MoveBatch, PlayerReport};
use surefoot_sim::Level;
use tonic::Code;

use crate::support::scene::{Script, header, is_all_clean, lay_floor};
use crate::support::{Client, Host, Service, assert_refused, eventually, get, until};

/// Thirty seconds of honest and cheating bots on bad links, in twelve batches. Incidents and
/// corrections begin in one batch and end in another.
async fn eventful_match(client: &Client) -> Vec<MoveBatch> {
    let arena = surefoot_bots::arena();
    let mut plan = Plan::new(Arc::new(Level::new(&arena).unwrap()));
    (plan.match_id, plan.seconds, plan.honest) = ("eventful".into(), 30.0, 4);

    let level = header(&plan.level_name, LevelFormat::NativeBinary);
    client.upload_level(level, &encode_level(&arena).unwrap()).await.unwrap();
    for (name, settings) in plan.profiles() {
        let profile = canonical_profile(&Profile::new(settings).unwrap()).unwrap();
        client.upload_profile(&name, &profile).await.unwrap();
    }

    let sent = Vec::from_iter(Match::new(plan).unwrap());
    let merge = |(sequence, part): (u64, &[MoveBatch])| MoveBatch {
        sequence,
        events: part.iter().flat_map(|batch| batch.events.clone()).collect(),
        last: part.iter().any(|batch| batch.last),
        ..part[0].clone()
    };
    (1..).zip(sent.chunks(sent.len().div_ceil(12))).map(merge).collect()
}

/// Every player's report, with times counted from the match's start.
async fn findings(client: &Client, batches: &[MoveBatch]) -> Vec<PlayerReport> {
    let mut reports = Vec::new();
    for event in batches.iter().flat_map(|batch| &batch.events) {
        let Some(Kind::Join(join)) = &event.kind else { continue };
        let mut report = client.report(&join.player).await.unwrap();
        let start = report.matches[0].start_time.take().unwrap();
        for time in report.incidents.iter_mut().filter_map(|incident| incident.time.as_mut()) {
            (time.seconds, time.nanos) = (time.seconds - start.seconds, time.nanos - start.nanos);
            time.normalize();
        }
        reports.push(report);
    }
    reports
}

/// Checks that `client` has found what a service finds when nothing goes wrong.
async fn assert_as_if_undisturbed(client: &Client) {
    let calm = Service::start().await;
    let batches = eventful_match(&calm.client()).await;
    let answers = calm.client().play(&batches).await;
    let expected = findings(&calm.client(), &batches).await;
    let verdicts: usize = answers.iter().map(|answer| answer.verdicts.len()).sum();
    assert_eq!(expected.iter().map(|report| report.moves).sum::<u64>(), verdicts as u64);
    assert!(expected.iter().any(|report| report.incident_count > 0));
    let episodes = |report: &PlayerReport| report.corrections.clone()?.total.map(|it| it.episodes);
    assert!(expected.iter().any(|report| episodes(report) > Some(1)));

    assert_eq!(findings(client, &batches).await, expected);
}

async fn wait_until_durable(client: &Client, batch: &MoveBatch) {
    let is_durable = async || client.progress(&batch.match_id).await.0 >= batch.sequence;
    until("the batch is durable", is_durable).await;
}

/// Does what a sender does after a fault: asks where the match stands, and goes on from there.
async fn resend(client: &Client, batches: &[MoveBatch]) {
    let (_, next) = client.progress(&batches[0].match_id).await;
    for batch in batches.iter().filter(|batch| batch.sequence >= next) {
        client.insist(batch).await;
    }
}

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

/// Two services that share a third's database, and so outlive each other.
async fn rivals(database: &Host) -> (Service, Service) {
    let (one, other) = (database.replica(), database.replica());
    tokio::join!(one.start(), other.start())
}

#[tokio::test]
async fn a_replica_that_stops_hands_its_matches_over_at_once() {
    let database = Service::start().await;
    let (old, new) = rivals(&database.host).await;
    let batches = eventful_match(&old.client()).await;
    old.client().play(&batches[..5]).await;

    let elsewhere = new.client().submit(&batches[5]).await;
    assert_refused(elsewhere, Code::Unavailable, &old.address.to_string());
    old.stop().await;

    new.client().play(&batches[5..]).await;
    assert_as_if_undisturbed(&new.client()).await;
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

    let deposed = eventually("the old owner knows", async || {
        old.client().submit(&batches[0]).await.err().filter(|it| it.message().contains("owns"))
    });
    assert!(deposed.await.message().contains(&new.address.to_string()));
    assert!(old.process.log().contains("another replica has taken the match over"));
    resend(&new.client(), &batches).await;
    assert_as_if_undisturbed(&old.client()).await;
}
