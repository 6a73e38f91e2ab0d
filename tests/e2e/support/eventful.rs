//! A match with much in it, and what a service finds in it when nothing goes wrong.

use std::collections::HashSet;
use std::sync::Arc;

use surefoot_bots::{Match, Plan};
use surefoot_formats::{canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::{LevelFormat, MoveBatch, PlayerReport};
use surefoot_sim::Level;

use super::scene::header;
use super::{Client, Service, until};

/// Thirty seconds of honest and cheating bots on bad links, in twelve batches. Incidents and
/// corrections begin in one batch and end in another.
pub(crate) async fn eventful_match(client: &Client) -> Vec<MoveBatch> {
    eventful_match_in(12, client).await
}

/// The same in about this many batches.
pub(crate) async fn eventful_match_in(batches: usize, client: &Client) -> Vec<MoveBatch> {
    let arena = surefoot_bots::arena();
    let mut plan = Plan::new(Arc::new(Level::new(&arena).unwrap()));
    (plan.match_id, plan.seconds, plan.honest) = ("eventful".into(), 30.0, 4);

    upload_for(&plan, client).await;

    let sent = Vec::from_iter(Match::new(plan).unwrap());
    let merge = |(sequence, part): (u64, &[MoveBatch])| MoveBatch {
        sequence,
        events: part.iter().flat_map(|batch| batch.events.clone()).collect(),
        last: part.iter().any(|batch| batch.last),
        ..part[0].clone()
    };
    (1..).zip(sent.chunks(sent.len().div_ceil(batches))).map(merge).collect()
}

/// Uploads the arena and the profiles that `plan` is played with.
pub(crate) async fn upload_for(plan: &Plan, client: &Client) {
    let level = header(&plan.level_name, LevelFormat::NativeBinary);
    client.upload_level(level, &encode_level(&surefoot_bots::arena()).unwrap()).await.unwrap();
    for (name, settings) in plan.profiles() {
        let profile = canonical_profile(&Profile::new(settings).unwrap()).unwrap();
        client.upload_profile(&name, &profile).await.unwrap();
    }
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
pub(crate) async fn assert_as_if_undisturbed(client: &Client) {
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
    let incidents: u64 = expected.iter().map(|it| it.incident_count).sum();
    let fed = client.fed_incidents(incidents as usize).await;
    let keys = HashSet::<_>::from_iter(fed.iter().map(|it| (&it.player, it.number)));
    assert_eq!(keys.len(), fed.len(), "an incident came twice in the feed");
}

pub(crate) async fn wait_until_durable(client: &Client, batch: &MoveBatch) {
    let is_durable = async || client.progress(&batch.match_id).await.0 >= batch.sequence;
    until("the batch is durable", is_durable).await;
}

/// Does what a sender does after a fault: asks where the match stands, and goes on from there.
pub(crate) async fn resend(client: &Client, batches: &[MoveBatch]) {
    let (_, next) = client.progress(&batches[0].match_id).await;
    for batch in batches.iter().filter(|batch| batch.sequence >= next) {
        client.insist(batch).await;
    }
}
