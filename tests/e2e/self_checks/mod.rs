//! Faults in levels and profiles, and the incidents that they hold back.

mod outcomes;

use surefoot_proto::v1::fault::Subject;
use surefoot_proto::v1::*;
use tonic::Code;

use crate::support::game::{Game, players};
use crate::support::scene::{Script, floor, header, lay_floor, move_in};
use crate::support::{Client, Service, assert_refused, eventually, get};

const WITH_A_CRATE: Game = Game { crates: &[800.0], ..Game::AS_UPLOADED };

async fn start() -> (Service, Client) {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    (service, client)
}

/// A match in which each player blinks `distance` cm away from `x` cm along the floor.
fn blink(match_id: &str, players: &[String], x: f64, distance: f64) -> MoveBatch {
    let mut script = Script::new(match_id);
    for player in players {
        script.enter_at(player, x);
    }
    script.stand(8);
    for slot in 0..players.len() {
        script.shift(slot, distance);
    }
    script.stand(8).last()
}

/// The same players blink from the origin in three matches.
async fn collude(client: &Client, name: &str, gang: &[String]) {
    client.play(&[1, 2, 3].map(|n| blink(&format!("{name}{n}"), gang, 0.0, 500.0))).await;
}

async fn states(client: &Client) -> Vec<FaultState> {
    client.review().await.iter().map(Fault::state).collect()
}

/// How many of a player's incidents stand, and how many are held back.
async fn standing(client: &Client, player: &str) -> (u64, u64) {
    let report = client.report(player).await.unwrap();
    assert_eq!(report.risk.unwrap().score > 0.0, report.incident_count > 0);
    (report.incident_count, report.held_incident_count)
}

#[tokio::test]
async fn a_missing_crate_that_twenty_players_cross_is_a_level_fault() {
    let (service, client) = start().await;
    let crowd = players("p", 20);
    client.submit(&WITH_A_CRATE.run("early", &crowd[..2], 0.0)).await.unwrap();
    assert_eq!(states(&client).await, []);
    let (accused, _) = standing(&client, "p0").await;
    assert!(accused > 0);

    client.submit(&WITH_A_CRATE.run("late", &crowd[2..], 0.0)).await.unwrap();

    // Nobody asks for this review.
    let is_found = async || {
        let faults = client.faults(Default::default()).await.unwrap().faults;
        faults.into_iter().find(|fault| fault.state() == FaultState::Suspected)
    };
    let fault = eventually("the fault is found", is_found).await;
    let Some(Subject::Spot(spot)) = fault.subject else { panic!("{fault:?}") };
    assert!((spot.centre.unwrap().x - 800.0).abs() <= 300.0, "{spot:?}");
    let evidence = FaultEvidence { exposed: 20, failed: 20, counted: 20, backed: 0, matches: 2 };
    assert_eq!((fault.evidence, fault.held_incidents), (Some(evidence), 20 * accused));

    let fault = Fault { held_incidents: accused, ..fault };
    let report = client.report("p0").await.unwrap();
    assert_eq!((report.incidents.len(), report.matches[0].incident_count), (0, 0));
    assert_eq!((report.held_incidents[0].held_by, &report.faults), (fault.id, &vec![fault]));
    assert_eq!(client.ranking(Default::default()).await.unwrap().players, []);
    let text = service.command(&["report", "p0"]);
    assert!(text.contains("No incidents") && text.contains("20 of the 20 players"), "{text}");
    assert_eq!(service.json(&["report", "p0"])["held_incidents"][0]["held_by"], 1);
    client.review().await;
    assert!(get(service.ops_address, "/metrics").await.1.contains("suspected_faults 1"));
}

#[tokio::test]
async fn two_faults_that_the_same_players_meet_do_not_discredit_each_other() {
    let (_service, client) = start().await;
    let (game, crowd) = (Game { crates: &[800.0, 5_800.0], ..Game::AS_UPLOADED }, players("p", 16));
    let mut other_build = game.run("far", &crowd, 5_000.0);
    other_build.start.as_mut().unwrap().build = "v2".into();
    client.play(&[game.run("near", &crowd, 0.0), other_build]).await;

    assert_eq!(states(&client).await, [FaultState::Suspected; 2]);
    assert_eq!(standing(&client, "p3").await.0, 0);

    let first =
        client.faults(ListFaultsRequest { page_size: 1, ..Default::default() }).await.unwrap();
    let rest = ListFaultsRequest { page_token: first.next_page_token, ..Default::default() };
    let rest = client.faults(rest).await.unwrap();
    assert_eq!((first.faults[0].id, rest.faults[0].id, &*rest.next_page_token), (2, 1, ""));
    let of_build = ListFaultsRequest { build: "v2".into(), ..Default::default() };
    assert_eq!(client.faults(of_build).await.unwrap().faults.len(), 1);
}

#[tokio::test]
async fn a_fault_holds_only_what_it_can_explain() {
    let (_service, client) = start().await;
    collude(&client, "m", &players("p", 8)).await;
    let one = |name: &str| [name.to_owned()];
    let mut impossible = Script::new("nan").enter("nan").stand(8).last();
    move_in(&mut impossible.events[6]).acceleration = Some(Vector { x: f64::NAN, y: 0.0, z: 0.0 });
    let others = [
        blink("alike", &one("alike"), 100.0, 600.0),
        blink("far", &one("far"), 0.0, 9_000.0),
        blink("beside", &one("beside"), 1_000.0, 500.0),
        impossible,
    ];
    client.play(&others).await;
    client.upload_level(header("floor", LevelFormat::NativeJson), &floor(0.01)).await.unwrap();
    client.submit(&blink("mended", &one("mended"), 0.0, 500.0)).await.unwrap();

    assert_eq!(states(&client).await, [FaultState::Suspected]);
    assert_eq!(standing(&client, "alike").await, (0, 1));
    for player in ["far", "beside", "nan", "mended"] {
        assert_eq!(standing(&client, player).await, (1, 0), "{player}");
    }
}

#[tokio::test]
async fn a_few_colluders_raise_no_fault_however_often_they_fail() {
    let (_service, client) = start().await;
    for round in ["a", "b", "c"] {
        collude(&client, round, &players("few", 7)).await;
    }
    // More of them, but all in one lobby.
    client.submit(&blink("lobby", &players("many", 15), 3_000.0, 500.0)).await.unwrap();

    assert_eq!(states(&client).await, []);
    assert_eq!(standing(&client, "few0").await, (9, 0));
}

#[tokio::test]
async fn honest_players_who_pass_a_spot_clear_it() {
    let (_service, client) = start().await;
    collude(&client, "m", &players("gang", 8)).await;
    // Those who play elsewhere on the level say nothing of the spot.
    client.submit(&Game::AS_UPLOADED.run("away", &players("away", 40), 2_000.0)).await.unwrap();
    assert_eq!(states(&client).await, [FaultState::Suspected]);
    assert_eq!(standing(&client, "gang0").await, (0, 3));

    client.submit(&Game::AS_UPLOADED.run("by", &players("by", 33), -700.0)).await.unwrap();

    let faults = client.review().await;
    assert_eq!((faults[0].state(), faults[0].evidence.unwrap().exposed), (FaultState::Cleared, 41));
    assert_eq!(standing(&client, "gang0").await, (3, 0));
}

#[tokio::test]
async fn colluders_who_cheat_anywhere_else_lose_their_hold() {
    let (_service, client) = start().await;
    let gang = players("gang", 8);
    collude(&client, "m", &gang).await;
    assert_eq!(states(&client).await, [FaultState::Suspected]);

    client.submit(&blink("slip", &gang[..1], 5_000.0, 500.0)).await.unwrap();

    assert_eq!(states(&client).await, [FaultState::Doubted]);
    assert_eq!(standing(&client, "gang5").await, (3, 0));
}

#[tokio::test]
async fn a_hold_lapses_unless_new_players_fail_too() {
    let (service, client) = start().await;
    let gang = players("gang", 8);
    collude(&client, "before", &gang).await;
    assert_eq!(states(&client).await, [FaultState::Suspected]);

    service.host.execute("UPDATE witnesses SET since = since - interval '14 days'").await;
    service.host.execute("UPDATE incidents SET began_at = began_at - interval '14 days'").await;
    assert_eq!(states(&client).await, [FaultState::Lapsed]);
    collude(&client, "after", &gang).await;
    let mut patched = ["x", "y", "z"].map(|id| blink(id, &gang, 0.0, 500.0));
    patched.iter_mut().for_each(|batch| batch.start.as_mut().unwrap().build = "v2".into());
    client.play(&patched).await;

    // They can neither renew it nor start afresh on the game's next build.
    assert_eq!(states(&client).await, [FaultState::Doubted, FaultState::Lapsed]);
    assert_eq!(standing(&client, "gang0").await, (6, 3));

    collude(&client, "new", &players("new", 8)).await;
    assert_eq!(states(&client).await[1], FaultState::Suspected);
}

#[tokio::test]
async fn an_operator_prevails_over_the_evidence_on_every_replica() {
    let (service, client) = start().await;
    let replica = service.host.replica().start().await;
    let other = replica.client();
    collude(&client, "m", &players("gang", 8)).await;
    let (here, there) = tokio::join!(states(&client), states(&other));
    assert_eq!((here.len(), there.len()), (1, 1));

    let said = replica.command(&["faults", "dismiss", "1", "--comment", "a gang\n\u{1b}[31m';--"]);
    assert!(said.contains("dismissed") && said.contains(r"a gang\n\u{1b}[31m';--"), "{said}");
    assert_eq!(states(&client).await, [FaultState::Dismissed]);
    assert_eq!(standing(&client, "gang0").await, (3, 0));

    assert_eq!(service.json(&["faults", "confirm", "1"])["held_incidents"], 24);
    client.submit(&Game::AS_UPLOADED.run("by", &players("by", 33), -700.0)).await.unwrap();
    let listed = service.json(&["faults", "list", "--review"]);
    assert_eq!(
        [&listed["faults"][0]["state"], &listed["faults"][0]["kind"]],
        ["confirmed", "level"]
    );
    assert_eq!(standing(&other, "gang0").await, (0, 3));

    assert_eq!(service.json(&["faults", "withdraw", "1"])["state"], "cleared");
    let decide = |id, decision: FaultDecision| {
        client.decide(DecideFaultRequest { id, decision: decision.into(), ..Default::default() })
    };
    assert_refused(decide(u64::MAX, FaultDecision::Confirm).await, Code::NotFound, "no fault");
    assert_refused(decide(1, FaultDecision::Unspecified).await, Code::InvalidArgument, "decision");
}
