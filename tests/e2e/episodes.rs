//! Episodes on their way from the judge, through their packed form, to a listing.

use std::collections::BTreeSet;
use std::sync::Arc;

use surefoot_bots::{Match, Plan};
use surefoot_evaluation::Referee;
use surefoot_formats::{canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::{LevelFormat, ListCorrectionsRequest, MoveOutcome};
use surefoot_sim::Level;

use crate::support::Service;
use crate::support::scene::{Script, header, move_in, standing_at};

#[tokio::test]
async fn a_listing_gives_back_every_episode_that_the_judge_made() {
    let service = Service::start().await;
    let (client, arena) = (service.client(), surefoot_bots::arena());
    let mut plan = Plan::new(Arc::new(Level::new(&arena).unwrap()));
    (plan.seconds, plan.honest, plan.cheats) = (90.0, 12, Vec::new());
    let level = encode_level(&arena).unwrap();
    client.upload_level(header(&plan.level_name, LevelFormat::NativeBinary), &level).await.unwrap();
    for (name, settings) in plan.profiles() {
        let toml = canonical_profile(&Profile::new(settings).unwrap()).unwrap();
        client.upload_profile(&name, &toml).await.unwrap();
    }
    let mut referee = Referee::new(&plan.level, &plan).unwrap();
    let batches = Vec::from_iter(Match::new(plan).unwrap());
    batches.iter().for_each(|batch| referee.take(batch.clone()).unwrap());

    // The stop commits a part of a minute, to which the rest is then added.
    client.play(&batches[..batches.len() / 2]).await;
    let service = service.stop().await.start().await;
    service.client().play(&batches).await;

    let request = ListCorrectionsRequest { page_size: 1000, ..Default::default() };
    let listed = service.client().corrections(request).await.unwrap().corrections;
    let stored = listed.into_iter().map(|it| {
        let at = it.location.unwrap();
        let lengths = [it.size, at.x, at.y, at.z].map(|cm| cm as f32);
        let span = (it.from_timestamp, it.to_timestamp, it.moves, it.snapped);
        format!("{} {} {} {lengths:?} {span:?}", it.player, it.cause, it.mode)
    });
    let made = referee.episodes.iter().map(|it| {
        let lengths = [it.size, it.location.x, it.location.y, it.location.z].map(|cm| cm as f32);
        let span = (it.from, it.to, it.moves, it.snapped);
        format!("{} {} {} {lengths:?} {span:?}", it.player, it.cause, it.mode)
    });
    assert_eq!(BTreeSet::from_iter(stored), BTreeSet::from_iter(made));
    let causes = BTreeSet::from_iter(referee.episodes.iter().map(|it| it.cause.label()));
    let modes = BTreeSet::from_iter(referee.episodes.iter().map(|it| it.mode.to_string()));
    assert!(causes.len() >= 6 && modes.iter().any(|it| it.starts_with("custom")), "{causes:?}");
}

#[tokio::test]
async fn corrections_in_a_match_with_no_level_are_dated_when_they_were_made() {
    let (service, mut script) = (Service::start().await, Script::new("bare"));
    script.start.level.clear();
    script.enter("ada");
    let batches = [30, 100, 1].map(|seconds| {
        let mut batch = script.stand(seconds * 64).batch();
        let (location, packed_mode) = (standing_at(40.0), 1);
        let outcome = MoveOutcome { location, packed_mode, corrected: true, ..Default::default() };
        move_in(batch.events.last_mut().unwrap()).outcome =
            (seconds > 1).then(|| Box::new(outcome));
        batch
    });
    service.client().play(&[&batches[..], &[script.last()]].concat()).await;

    let listed = service.client().corrections(Default::default()).await.unwrap().corrections;
    let seconds = Vec::from_iter(listed.iter().map(|it| it.time.unwrap().seconds));
    assert_eq!((seconds.len(), seconds[0] - seconds[1]), (2, 100));
}
