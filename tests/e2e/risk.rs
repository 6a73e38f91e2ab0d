//! Risk scores, against numbers worked out by hand.

use surefoot_proto::v1::*;
use tonic::Code;

use crate::support::{Service, assert_refused};

const HISTORY: &str = "
    SELECT ensure_partitions(now() - days * interval '1 day') FROM unnest('{0,30,200}'::int[]) days;
    INSERT INTO matches (match_id, started_at, level, build, default_profile, reports_all_effects)
    SELECT id, now() - days * interval '24 hours', '', '', 'stock', true
    FROM (VALUES ('today', 0), ('last month', 30), ('long ago', 200)) AS known (id, days);
    INSERT INTO incidents (match_key, match_started_at, began_at, player, number, rule, moves,
                           gained, shadow, attempted, advantage_unit,
                           measured, allowed, from_timestamp, to_timestamp, unit, summary)
    SELECT match_key, started_at, started_at, player, number, rule, moves, gained, shadow,
           gained + 50, CASE WHEN gained IS NOT NULL THEN 'cm' END, 2, 1, 0, 1, 'cm', ''
    FROM matches JOIN (VALUES
        ('today', 'eve', 0, 'speed', 100, 0, false),
        ('today', 'eve', 1, 'speed', 28, 300, false),
        ('today', 'eve', 2, 'flight', 8, 0, false),
        ('today', 'eve', 3, 'noclip', 500, 900, true),
        ('last month', 'eve', 0, 'speed', 1000000, NULL, false),
        ('long ago', 'eve', 0, 'speed', 500, 900, false),
        ('today', 'ann', 0, 'step_up', 1, NULL, false),
        ('today', 'bob', 0, 'step_up', 1, NULL, false),
        ('today', 'shade', 0, 'speed', 500, 900, true)
    ) AS known (match_id, player, number, rule, moves, gained, shadow) USING (match_id)";

#[tokio::test]
async fn a_score_is_the_sum_of_its_terms() {
    let service = Service::start().await;
    service.host.execute(HISTORY).await;

    let risk = service.client().report("eve").await.unwrap().risk.unwrap();

    let terms = risk.terms.iter().map(|it| {
        (
            &*it.match_id,
            &*it.rule,
            &*it.outcome,
            it.moves,
            [it.weight, it.extent, it.decay, it.points],
        )
    });
    assert_eq!(
        Vec::from_iter(terms),
        [
            ("today", "speed", "gained", 128, [20.0, 2.0, 1.0, 40.0]),
            ("last month", "speed", "unknown", 1_000_000, [15.0, 3.0, 0.5, 22.5]),
            ("today", "flight", "attempted", 8, [10.0, 1.0, 1.0, 10.0]),
        ]
    );
    assert_eq!((risk.score, risk.other_points), (72.5, 0.0));
    assert_eq!(service.json(&["report", "eve"])["risk"]["terms"][1]["age_days"], 30);
    let text = service.command(&["report", "eve"]);
    assert!(text.contains("2 incidents, 128 moves") && text.contains("72.50"), "{text}");
}

#[tokio::test]
async fn players_are_listed_by_risk_a_page_at_a_time() {
    let service = Service::start().await;
    let client = service.client();
    service.host.execute(HISTORY).await;

    let first = client.ranking(ListPlayersByRiskRequest { page_size: 2, ..Default::default() });
    let first = first.await.unwrap();
    let rules = vec!["flight".into(), "speed".into()];
    let eve = PlayerRisk { player: "eve".into(), score: 72.5, incidents: 4, matches: 2, rules };
    assert_eq!((&first.players[0], &*first.players[1].player), (&eve, "ann"));
    assert_eq!(first.players[1].score, 3.75);

    // Bob ties with Ann, and a player with only shadow incidents is not listed.
    let rest = service.json(&["risk", "--page", &first.next_page_token]);
    assert_eq!(rest["players"].as_array().unwrap().len(), 1);
    assert!(rest["players"][0]["player"] == "bob" && rest["next_page"].is_null());
    assert!(service.command(&["risk", "--limit", "1"]).contains("For more, add --page"));

    let forged = ListPlayersByRiskRequest { page_token: "5b315d".into(), ..Default::default() };
    assert_refused(client.ranking(forged).await, Code::InvalidArgument, "page_token");
}
