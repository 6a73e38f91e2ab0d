//! The review queue, and what it follows.

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use surefoot_proto::v1::CaseState::*;
use surefoot_proto::v1::{DecideFaultRequest, FaultDecision, ListCasesRequest};
use tonic::Code;

use super::desk::{Desk, incident, store};
use crate::support::{Host, Service, assert_refused};

#[tokio::test]
async fn the_queue_is_searched_filtered_and_paged() {
    let service = Service::start().await;
    let desk = Desk(service.client());
    let incidents = [("Émile", "speed", 8), ("bob", "flight", 1), ("ann", "speed", 1)];
    store(
        &service.host,
        &[&incidents[..], &[("100%", "speed", 2), ("Émile", "clock", 1)]].concat(),
    )
    .await;
    desk.expect_queue(&[("Émile", 18.75), ("100%", 7.5), ("ann", 3.75), ("bob", 3.75)]).await;
    desk.take("ann", &[InReview]).await;
    let all = ListCasesRequest::default;

    for (request, expected) in [
        (all(), &["Émile", "100%", "ann", "bob"][..]),
        (ListCasesRequest { search: "éMI".into(), ..all() }, &["Émile"]),
        (ListCasesRequest { search: "%".into(), ..all() }, &["100%"]),
        (ListCasesRequest { search: "_".into(), ..all() }, &[]),
        (ListCasesRequest { states: vec![InReview.into(), Upheld.into()], ..all() }, &["ann"]),
        (ListCasesRequest { min_risk: 7.5, ..all() }, &["Émile", "100%"]),
        (
            ListCasesRequest { rule: "speed".into(), states: vec![New.into()], ..all() },
            &["Émile", "100%"],
        ),
    ] {
        let (mut request, mut listed) = (ListCasesRequest { page_size: 1, ..request }, Vec::new());
        loop {
            let page = desk.list(request.clone()).await.unwrap();
            assert_eq!(page.total, expected.len() as u64, "{request:?}");
            listed.extend(page.cases.into_iter().map(|case| case.player));
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                break;
            }
        }
        assert_eq!(listed, expected);
    }
    for (request, field) in [
        (ListCasesRequest { search: "\0".into(), ..all() }, "search"),
        (ListCasesRequest { states: vec![0], ..all() }, "states"),
        (ListCasesRequest { rule: "sped".into(), ..all() }, "not one of speed"),
        (ListCasesRequest { min_risk: f64::NAN, ..all() }, "min_risk"),
        (ListCasesRequest { page_token: "5b315d".into(), ..all() }, "page_token"),
    ] {
        assert_refused(desk.list(request).await, Code::InvalidArgument, field);
    }
}

#[tokio::test]
async fn the_queue_follows_an_incident_as_it_grows_and_decays() {
    let service = Service::start().await;
    let (desk, host) = (Desk(service.client()), &service.host);
    store(host, &[("eve", "speed", 1), ("ann", "speed", 2)]).await;
    desk.expect_queue(&[("ann", 7.5), ("eve", 3.75)]).await;

    host.execute("UPDATE incidents SET moves = 128 WHERE player = 'eve'").await;
    desk.expect_queue(&[("eve", 30.0), ("ann", 7.5)]).await;

    // With triggers off, this is 30 days passing and nothing else.
    let due_in_a_day = "SELECT count(*) FROM cases WHERE decays_at = last_incident_at + '24 hours'";
    assert_eq!(host.number(due_in_a_day).await, 2);
    host.execute(
        "SET session_replication_role = replica;
         UPDATE incidents SET began_at = began_at - interval '720 hours';
         UPDATE cases SET decays_at = decays_at - interval '720 hours'",
    )
    .await;
    desk.expect_queue(&[("eve", 15.0), ("ann", 3.75)]).await;
}

#[tokio::test]
async fn a_fault_takes_new_cases_out_of_the_queue_until_it_is_dismissed() {
    let service = Service::start().await;
    let (desk, host) = (Desk(service.client()), &service.host);
    store(host, &[("honest", "speed", 1), ("cheat", "clock", 8), ("looked at", "speed", 2)]).await;
    desk.take("cheat", &[InReview, Confirmed]).await;
    desk.take("looked at", &[InReview]).await;
    store(host, &[("cheat", "speed", 1)]).await;
    desk.expect_queue(&[("cheat", 18.75), ("looked at", 7.5), ("honest", 3.75)]).await;

    host.execute(
        "INSERT INTO faults (level, build, level_hash, x, y, z, half_extent, max_spread, decision, decided_at)
         VALUES ('arena', '', 'hash', 0, 0, 0, 300, 1000, 'confirmed', now())",
    )
    .await;
    store(host, &[("latecomer", "speed", 1)]).await;

    desk.expect_queue(&[("cheat", 15.0), ("looked at", 0.0)]).await;
    assert_eq!(desk.case("cheat").await.state(), Confirmed);
    assert_eq!(Vec::from_iter(desk.case("looked at").await.next_states()), [Dismissed, GameBug]);
    assert_eq!(desk.case("honest").await.last_incident_time, None);
    assert!(service.command(&["case", "show", "honest"]).starts_with("honest: out of the queue"));
    for form in [["--format", "text"], ["--format", "html"], ["--edition", "player"]] {
        let report = service.command(&[&["report", "honest"], &form[..]].concat());
        assert!(report.contains("review queue") && !report.contains("awaiting review"), "{report}");
    }
    assert_refused(desk.get("latecomer").await, Code::NotFound, "no case");
    desk.take("looked at", &[GameBug]).await;

    let decision = FaultDecision::Dismiss.into();
    desk.0.decide(DecideFaultRequest { id: 1, decision, ..Default::default() }).await.unwrap();

    let back = [("cheat", 18.75), ("looked at", 7.5), ("honest", 3.75), ("latecomer", 3.75)];
    desk.expect_queue(&back).await;
    for (player, _) in back {
        assert_eq!(desk.case(player).await.state(), New, "{player}");
    }
}

#[tokio::test]
async fn incidents_from_before_an_upgrade_open_cases() {
    let database = Service::start().await;
    database.host.execute("CREATE DATABASE old").await;
    let url = database.host.database_url("old");
    let mut old = PgConnection::connect(&url).await.unwrap();
    surefoot_migrations::MIGRATOR.run_to(4, &mut old).await.unwrap();
    let rows = incident("eve", "speed", 8) + &incident("ann", "speed", 1);
    let rows = rows + &incident("shade", "speed", 1);
    let rows = rows + "UPDATE incidents SET shadow = true WHERE player = 'shade'";
    sqlx::raw_sql(AssertSqlSafe(rows)).execute(&mut old).await.unwrap();

    let service = Host::new().with("DATABASE_URL", url).start().await;

    let desk = Desk(service.client());
    assert_eq!(desk.take("ann", &[InReview]).await.last_step, 2);
    desk.expect_queue(&[("eve", 15.0), ("ann", 3.75)]).await;
    assert_refused(desk.get("shade").await, Code::NotFound, "no case");
}
