//! What the game server's own outcomes show.

use surefoot_proto::v1::fault::Subject;
use surefoot_proto::v1::*;
use tonic::Code;

use super::{WITH_A_CRATE, standing, start};
use crate::support::assert_refused;
use crate::support::game::{Game, RUN_MOVES, players};

#[tokio::test]
async fn the_servers_own_outcomes_let_four_players_show_a_fault() {
    let (_service, client) = start().await;
    let game = Game { reports_outcomes: true, ..WITH_A_CRATE };
    client.submit(&game.run("m", &players("p", 4), 0.0)).await.unwrap();
    // The profile is right: the server agrees with it wherever there is no crate.
    client.submit(&game.run("away", &players("away", 5), 2_000.0)).await.unwrap();

    let faults = client.review().await;
    let [fault] = &faults[..] else { panic!("{faults:?}") };
    assert!(matches!(fault.subject, Some(Subject::Spot(_))), "{fault:?}");
    assert_eq!((fault.state(), fault.evidence.unwrap().backed), (FaultState::Suspected, 4));
    assert_eq!(standing(&client, "p0").await.0, 0);
}

#[tokio::test]
async fn a_wrong_walk_speed_is_a_profile_fault_of_its_build_alone() {
    let (service, client) = start().await;
    let right = Game { reports_outcomes: true, ..Game::AS_UPLOADED };
    let wrong = Game { profile: "[movement]\nmax_walk_speed = 1200", ..right };
    let mut faster = wrong.run("new", &players("p", 6), 0.0);
    faster.start.as_mut().unwrap().build = "v2".into();
    client.play(&[right.run("old", &players("p", 6), 0.0), faster]).await;

    let groups = client.agreement(Default::default()).await.unwrap().groups;
    let [new, old] = &groups[..] else { panic!("{groups:?}") };
    assert_eq!([&new.build, &new.profile, &new.mode, &old.build], ["v2", "stock", "walking", ""]);
    assert_eq!((old.players, old.moves, old.disagreed), (6, 6 * u64::from(RUN_MOVES), 0));
    assert!(new.disagreed > new.moves / 20 && new.max_error > 1.73, "{new:?}");
    let filtered =
        service.json(&["agreement", "--build", "v2", "--mode", "Walking", "--since", "1h"]);
    assert_eq!(filtered["groups"][0]["disagreed"], new.disagreed);
    assert!(service.command(&["agreement", "--mode", "falling"]).contains("Nothing to compare"));
    let misspelt = GetAgreementRequest { mode: "wakling".into(), ..Default::default() };
    assert_refused(client.agreement(misspelt).await, Code::InvalidArgument, "not a movement mode");

    let faults = client.review().await;
    let [fault] = &faults[..] else { panic!("{faults:?}") };
    let walking =
        FaultyMode { profile: "stock".into(), mode: "walking".into(), ..Default::default() };
    assert_eq!((&*fault.build, &fault.subject), ("v2", &Some(Subject::Mode(walking))));
    // What its server did by itself accuses nobody. A match with no outcomes has only the fault.
    assert_eq!(standing(&client, "p0").await, (0, 0));
    let mut silent = Game { reports_outcomes: false, ..wrong }.run("silent", &players("p", 1), 0.0);
    silent.start.as_mut().unwrap().build = "v2".into();
    client.submit(&silent).await.unwrap();
    let (stand, held) = standing(&client, "p0").await;
    assert!(stand == 0 && held > 0, "{stand} stand and {held} are held");
}

#[tokio::test]
async fn outcomes_count_once_across_commits_a_crash_and_resends() {
    let (service, client) = start().await;
    let game = Game { reports_outcomes: true, ..Game::AS_UPLOADED };
    let whole = game.run("m", &players("p", 1), 0.0);
    let part = |(sequence, events): (u64, &[Event])| MoveBatch {
        sequence,
        events: events.to_vec(),
        last: sequence == 3,
        ..whole.clone()
    };
    let batches = Vec::from_iter((1..).zip(whole.events.chunks(60)).map(part));

    client.play(&batches[..1]).await;
    let service = service.stop().await.start().await;
    service.client().play(&batches[..2]).await;
    let service = service.kill().await.start().await;
    for batch in &batches {
        service.client().insist(batch).await;
    }

    let groups = service.client().agreement(Default::default()).await.unwrap().groups;
    assert_eq!(Vec::from_iter(groups.iter().map(|group| group.moves)), [u64::from(RUN_MOVES)]);
}
