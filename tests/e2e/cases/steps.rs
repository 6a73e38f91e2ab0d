//! A case's way from new to decided, and its log.

use sqlx::{Connection, PgConnection};
use surefoot_proto::v1::CaseState::*;
use surefoot_proto::v1::{AdvanceCaseRequest, CaseState};
use tonic::Code;

use super::desk::{Desk, step, store};
use crate::support::scene::{lay_floor, one_cheat};
use crate::support::{Client, Service, assert_refused};

#[tokio::test]
async fn a_cheat_opens_a_case_that_is_confirmed_and_overturned_on_appeal() {
    let service = Service::start().await;
    let (ann, bob) = (service.client_as("ann", "analyst"), service.client_as("bob", "analyst"));
    let (ann, bob) = (Desk(ann), Desk(bob));
    lay_floor(&service.client()).await;
    assert_refused(ann.get("eve").await, Code::NotFound, "no case");
    assert_refused(ann.advance(step("eve", InReview)).await, Code::NotFound, "no case");
    service.client().submit(&one_cheat("first", "eve")).await.unwrap();

    let case = ann.case("eve").await;
    assert_eq!((case.state(), case.incidents, case.matches, case.risk), (New, 1, 1, 3.75));
    assert_eq!(case.rules, ["teleport"]);
    let too_soon = ann.advance(step("eve", Confirmed)).await;
    assert_refused(too_soon, Code::FailedPrecondition, "it can go to in review");
    assert_eq!(ann.take("eve", &[InReview, Confirmed]).await.risk, 3.75);
    let case = bob.take("eve", &[Appealed, Overturned]).await;

    assert_eq!((case.risk, case.incidents, case.next_states.len()), (0.0, 1, 0));
    assert_eq!(ann.0.report("eve").await.unwrap().risk.unwrap().score, 0.0);
    assert!(ann.0.ranking(Default::default()).await.unwrap().players.is_empty());
    let log = ann.get("eve").await.unwrap().1;
    assert_eq!(
        Vec::from_iter(log.iter().map(|it| (it.number, it.state(), &*it.author, it.incidents))),
        [
            (1, New, "", 0),
            (2, InReview, "ann", 0),
            (3, Confirmed, "ann", 1),
            (4, Appealed, "bob", 0),
            (5, Overturned, "bob", 1)
        ]
    );
    assert_eq!(log[2].reason, "looked at the replay");
    assert_refused(bob.advance(step("eve", Appealed)).await, Code::FailedPrecondition, "closed");
}

#[tokio::test]
async fn a_confirmation_can_be_appealed_whatever_comes_later_and_each_decision_keeps_to_its_own() {
    let service = Service::start().await;
    let (desk, host) = (Desk(service.client()), &service.host);
    store(host, &[("eve", "speed", 8), ("eve", "speed", 8)]).await;
    desk.take("eve", &[InReview, Confirmed]).await;

    store(host, &[("eve", "flight", 1)]).await;
    let case = desk.case("eve").await;
    assert_eq!((case.state(), case.risk), (New, 33.75));
    assert_eq!(Vec::from_iter(case.next_states()), [InReview, Appealed]);
    assert_eq!(desk.take("eve", &[InReview, GameBug]).await.risk, 30.0);
    desk.take("eve", &[Appealed]).await;
    store(host, &[("eve", "speed", 2)]).await;
    assert_eq!(desk.case("eve").await.state(), Appealed);

    // The appeal was not about the last incident, which still needs a look.
    let case = desk.take("eve", &[Upheld]).await;
    assert_eq!((case.state(), case.risk), (New, 37.5));
    assert_eq!(Vec::from_iter(case.next_states()), [InReview]);
    assert_eq!(desk.take("eve", &[InReview, Dismissed]).await.risk, 30.0);
    let log = desk.get("eve").await.unwrap().1;
    let decisions = log.iter().filter(|it| it.incidents > 0).map(|it| (it.state(), it.incidents));
    assert_eq!(
        Vec::from_iter(decisions),
        [(Confirmed, 2), (GameBug, 1), (Upheld, 2), (Dismissed, 1)]
    );
    let rates = desk.rates().await;
    let rates = rates.iter().map(|it| (&*it.rule, it.decided, it.dismissed, it.game_bugs, it.rate));
    assert_eq!(Vec::from_iter(rates), [("flight", 1, 0, 1, 1.0), ("speed", 3, 1, 0, 1.0 / 3.0)]);
}

#[tokio::test]
async fn of_two_reviewers_on_two_replicas_only_one_decides() {
    let service = Service::start().await;
    let token = service.new_token("bob", "analyst");
    let replica = service.host.replica().start().await;
    let (one, other) = (Desk(service.client()), Desk(Client::new(replica.address, &token)));

    for (round, last_step, refusal) in
        (0..10).flat_map(|n| [(n, 2, Code::Aborted), (n, 0, Code::FailedPrecondition)])
    {
        let player = &format!("eve {round} {last_step}");
        // Under another rule, so many players at one spot would make it a fault.
        store(&service.host, &[(player, "clock", 1)]).await;
        let (seen, also_seen) = tokio::join!(one.case(player), other.case(player));
        assert_eq!((seen.last_step, also_seen.last_step), (1, 1));
        one.take(player, &[InReview]).await;

        let decide = |state| AdvanceCaseRequest { last_step, ..step(player, state) };
        let outcomes = tokio::join!(one.advance(decide(Confirmed)), other.advance(decide(GameBug)));

        let ((Ok(won), Err(lost)) | (Err(lost), Ok(won))) = outcomes else {
            panic!("{outcomes:?}")
        };
        assert_eq!(lost.code(), refusal);
        let log = one.get(player).await.unwrap().1;
        assert_eq!(Vec::from_iter(log.iter().map(|it| it.state())), [New, InReview, won.state()]);
    }
}

#[tokio::test]
async fn a_decision_does_not_cover_an_incident_that_the_reviewer_has_not_seen() {
    let service = Service::start().await;
    let desk = Desk(service.client());
    store(&service.host, &[("eve", "speed", 1)]).await;
    desk.take("eve", &[InReview]).await;
    store(&service.host, &[("eve", "flight", 1)]).await;
    let dismiss = |incidents| AdvanceCaseRequest { incidents, ..step("eve", Dismissed) };

    assert_eq!(desk.advance(dismiss(1)).await.unwrap_err().code(), Code::Aborted);
    assert_eq!(desk.advance(dismiss(2)).await.unwrap().state(), Dismissed);

    // The log outlives all else, and so must the page from which an appeal is taken.
    service.host.execute("DELETE FROM incidents").await;
    assert_eq!(service.json(&["report", "eve"])["case"]["state"], "dismissed");
}

#[tokio::test]
async fn the_database_refuses_to_change_a_log() {
    let service = Service::start().await;
    let desk = Desk(service.client());
    store(&service.host, &[("eve", "speed", 1)]).await;
    desk.take("eve", &[InReview, Confirmed]).await;
    let before = desk.get("eve").await.unwrap();
    let mut database = PgConnection::connect(&service.host.database_url("postgres")).await.unwrap();

    for statement in [
        "UPDATE case_steps SET reason = 'never mind'",
        "DELETE FROM case_steps WHERE number = 1",
        "DELETE FROM case_steps WHERE number = 3",
        "DELETE FROM cases",
        "TRUNCATE cases CASCADE",
    ] {
        let error = sqlx::raw_sql(statement).execute(&mut database).await.unwrap_err();
        assert!(error.to_string().contains("append-only"), "{statement}: {error}");
    }
    assert_eq!(desk.get("eve").await.unwrap(), before);
}

#[tokio::test]
async fn a_malformed_step_is_refused_by_its_field() {
    let service = Service::start().await;
    let desk = Desk(service.client());
    store(&service.host, &[("eve", "speed", 1)]).await;
    let because =
        |reason: &str| AdvanceCaseRequest { reason: reason.into(), ..step("eve", InReview) };

    for (request, words) in [
        (step("", InReview), "player: is empty"),
        (step("eve", CaseState::Unspecified), "state: "),
        (AdvanceCaseRequest { state: 99, ..step("eve", New) }, "state: "),
        (because(" \n"), "reason: is empty"),
        (because("a\0"), "reason: holds a NUL"),
        (because(&"é".repeat(1_001)), "reason: is 2002 bytes long"),
    ] {
        assert_refused(desk.advance(request).await, Code::InvalidArgument, words);
    }
    assert_eq!(desk.advance(because(&"é".repeat(1_000))).await.unwrap().last_step, 2);
}

#[tokio::test]
async fn the_command_line_decides_a_case_and_prints_names_and_reasons_as_text() {
    let service = Service::start().await;
    let player = "=<b>'\u{1b}[2J";
    store(&service.host, &[(player, "speed", 8), ("bob", "flight", 1)]).await;
    assert!(service.command(&["case", "rates"]).contains("No incident has been decided"));

    service.command(&["case", "advance", player, "in_review", "--reason", "one\nline\u{1b}[0m"]);
    let decide = ["case", "advance", player, "game_bug", "--reason", "the lift", "--last-step"];
    assert!(service.failure(&[&decide[..], &["1"]].concat()).contains("is at step 2 (in review)"));
    let decided = service.json(&[&decide[..], &["2"]].concat());

    assert!(decided["player"] == player && decided["state"] == "game_bug", "{decided}");
    assert!(decided["steps"][0]["author"].is_null() && decided["steps"][2]["incidents"] == 1);
    assert_eq!(service.json(&["case", "show", player]), decided);
    Desk(service.client()).expect_queue(&[("bob", 3.75), (player, 0.0)]).await;
    let listed = service.json(&["case", "list", "--state", "game_bug,upheld", "--rule", "speed"]);
    assert!(listed["total"] == 1 && listed["cases"][0]["player"] == player, "{listed}");
    let text = service.command(&["case", "show", player]) + &service.command(&["case", "list"]);
    assert!(!text.contains('\u{1b}') && text.contains("one\\nline"), "{text}");
    assert!(text.contains("2 of 2 cases"), "{text}");
    assert!(service.command(&["case", "rates"]).contains("100.0%"));
    assert!(service.failure(&["case", "show", "nobody"]).contains("no case"));
}
