//! Whether today's findings can be trusted.

use surefoot_proto::v1::*;

use super::{overview, overview_when};
use crate::support::game::{Game, players};
use crate::support::scene::{Script, floor, header, lay_floor, one_cheat};
use crate::support::{Client, Service};

const REPORTING: Game = Game { reports_outcomes: true, ..Game::AS_UPLOADED };

/// A service on whose play nothing can be said against.
async fn trusted() -> (Service, Client) {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.submit(&REPORTING.run("sound", &players("runner", 64), 0.0)).await.unwrap();
    assert_eq!(overview(&client, 30).await.concerns, []);
    (service, client)
}

/// Waits for exactly these kinds, each grave or not, and returns their sentences.
async fn sentences(client: &Client, expected: &[(&str, bool)]) -> Vec<String> {
    let is_due = |it: &GetOverviewResponse| {
        it.concerns.iter().map(|it| (&*it.kind, it.grave)).eq(expected.iter().copied())
    };
    overview_when(client, is_due).await.concerns.into_iter().map(|it| it.summary).collect()
}

#[tokio::test]
async fn without_outcomes_agreement_is_unknown() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.submit(&Game::AS_UPLOADED.run("silent", &players("runner", 1), 0.0)).await.unwrap();

    assert!(sentences(&client, &[("agreement", true)]).await[0].contains("unknown"));
}

#[tokio::test]
async fn one_build_that_disagrees_is_named_among_many_that_agree() {
    let (service, client) = trusted().await;
    let mut batch = REPORTING.run("odd", &players("tester", 4), 0.0);
    batch.start.as_mut().unwrap().build = "beta".into();
    client.submit(&batch).await.unwrap();
    let disagree = async |moves| {
        let sql = format!("UPDATE agreements SET disagreed = {moves} WHERE player = 'tester0'");
        service.host.execute(&sql).await;
    };

    // Of the build's 640 moves.
    disagree(31).await;
    assert_eq!(overview(&client, 31).await.concerns, []);
    disagree(32).await;

    let said = sentences(&client, &[("agreement", true)]).await;
    assert!(said[0].contains("5.0% of moves on “floor” in build “beta”"), "{said:?}");
}

#[tokio::test]
async fn levels_that_are_missing_approximate_or_too_small_are_named_gravest_first() {
    let (_service, client) = trusted().await;
    let rough = LevelHeader { approximate: true, ..header("rough", LevelFormat::NativeJson) };
    client.upload_level(rough, &floor(0.0)).await.unwrap();
    for (id, level, x) in
        [("a", "void", 0.0), ("b", "void", 0.0), ("c", "rough", 0.0), ("d", "floor", 30_000.0)]
    {
        let mut script = Script::new(id);
        script.start.level = level.into();
        client.submit(&script.enter_at("ann", x).stand(2_048).last()).await.unwrap();
    }

    let expected = [("approximate_level", true), ("no_level", false), ("unverified", false)];
    let said = sentences(&client, &expected).await;

    assert!(said[0].starts_with("1 match was") && said[0].contains("“rough”"), "{said:?}");
    assert!(said[1].starts_with("2 matches had") && said[1].contains("“void”"), "{said:?}");
    // 2,048 of 64 × 160 + 2 × 2,048.
    assert!(said[2].starts_with("14.3%") && said[2].contains("outside_level"), "{said:?}");
}

#[tokio::test]
async fn a_fault_is_grave_until_it_is_confirmed_and_matters_only_where_there_is_play() {
    let (service, client) = trusted().await;
    let crated = Game { crates: &[600.0], ..REPORTING };
    client.submit(&crated.run("crated", &players("climber", 4), 0.0)).await.unwrap();
    let faults = client.review().await.len() as u64;

    let said = sentences(&client, &[("fault", true)]).await;
    assert!(said[0].starts_with(&format!("{faults} suspected")), "{said:?}");
    service.host.execute("UPDATE faults SET decision = 'confirmed'").await;
    sentences(&client, &[("fault", false)]).await;
    service.host.execute("UPDATE faults SET build = 'retired'").await;

    assert_eq!(overview_when(&client, |it| it.concerns.is_empty()).await.open_faults, faults);
}

#[tokio::test]
async fn a_rule_that_reviewers_often_overrule_is_doubted_while_it_accuses() {
    let (service, client) = trusted().await;
    let decided = "
        INSERT INTO cases (player, state) VALUES ('past', 'dismissed');
        INSERT INTO decided_incidents
        SELECT 'past', 0, row_number() OVER (), rule, decision
        FROM (VALUES ('teleport', 'confirmed', 11), ('teleport', 'upheld', 1),
                     ('teleport', 'dismissed', 1), ('teleport', 'overturned', 1),
                     ('teleport', 'game_bug', 1), ('speed', 'dismissed', 50))
            AS known (rule, decision, times), generate_series(1, times)";
    service.host.execute(decided).await;
    client.submit(&one_cheat("today", "eve")).await.unwrap();

    let said = sentences(&client, &[("dismissals", true)]).await;

    assert!(said[0].contains("3 of the 15 `teleport` incidents"), "{said:?}");
}
