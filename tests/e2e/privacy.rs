//! Retention, erasure and holds.

use tonic::Code;

use crate::support::scene::{Script, lay_floor, one_cheat};
use crate::support::{Host, Service, assert_refused, until};

/// How many rows of any table name `player`, as text or inside bytes.
async fn traces_of(player: &str, host: &Host) -> i64 {
    let hex = String::from_iter(player.bytes().map(|byte| format!("{byte:02x}")));
    host.number(&format!(
        "SELECT sum((xpath('//count/text()', query_to_xml(format(
             'SELECT count(*) FROM %I t WHERE t::text ~ ''{player}|{hex}''', relname), false, true, ''
         )))[1]::text::bigint)::bigint
         FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"
    ))
    .await
}

/// Moves all that is stored back by this many weeks.
async fn age(host: &Host, weeks: u32) {
    let back = format!("- interval '{} hours'", weeks * 168);
    host.execute(&format!(
        "SELECT ensure_partitions(now() {back} + n * interval '168 hours') FROM generate_series(-20, 1) n;
         UPDATE matches SET started_at = started_at {back}, closed_at = closed_at {back};
         UPDATE player_minutes SET minute = minute {back};
         UPDATE incidents SET match_started_at = match_started_at {back}, began_at = began_at {back};
         UPDATE clips SET match_started_at = match_started_at {back}, began_at = began_at {back};
         UPDATE incident_feed SET stored_at = stored_at {back}"
    ))
    .await;
}

#[tokio::test]
async fn an_erased_player_is_gone_from_every_table_and_the_others_are_whole() {
    let service = Service::start().await;
    let host = service.host.clone();
    lay_floor(&service.client()).await;
    let never_answers = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", never_answers.local_addr().unwrap());
    service.command(&["webhook", "add", "down", &url]);
    let cheating = |id| {
        let mut script = Script::new(id);
        script.enter("mallory").enter("ann").stand(32).shift(0, 5_000.0).stand(4);
        script
    };
    let [mut ended, mut abandoned, mut open] = ["ended", "abandoned", "open"].map(cheating);
    service.client().play(&[ended.last(), abandoned.batch(), open.batch()]).await;
    let service = service.stop().await.start().await;
    host.execute(
        "UPDATE matches SET released_at = now() - interval '2 h' WHERE match_id = 'abandoned'",
    )
    .await;
    until("one is abandoned", async || {
        host.number("SELECT count(closed_at) FROM matches").await == 2
    })
    .await;
    host.execute(
        "INSERT INTO witnesses VALUES ('hash', 'floor', '', 'mallory');
         INSERT INTO agreements SELECT now(), 1, 1, 0, 0, 0, 'mallory', 'stock', 'walking';
         INSERT INTO notes SELECT now(), now(), 1, 0, 5, 0, 1, 'mallory', 'lag_switch', ''",
    )
    .await;
    assert_eq!(host.number("SELECT count(*) FROM outbox").await, 3);

    service.command(&["player", "hold", "mallory", "--reason", "appeal"]);
    assert!(service.failure(&["player", "erase", "mallory"]).contains("has a hold"));
    assert_eq!(service.json(&["player", "holds"])["holds"][0]["reason"], "appeal");
    assert_eq!(service.client().report("mallory").await.unwrap().incident_count, 3);
    service.command(&["player", "release", "mallory"]);

    assert_eq!(service.json(&["player", "erase", "mallory"])["open_matches"], 1);
    let client = service.client();
    assert_refused(client.report("mallory").await, Code::NotFound, "never been seen");
    assert_refused(client.submit(&abandoned.last()).await, Code::FailedPrecondition, "closed");
    client.submit(&open.stand(256).shift(0, 5_000.0).stand(4).last()).await.unwrap();
    assert_eq!(host.number("SELECT count(*) FROM incident_feed").await, 0, "it was announced");
    host.execute(
        "UPDATE erasures SET requested_at = requested_at - interval '5 min';
                  UPDATE matches SET started_at = started_at - interval '5 min'",
    )
    .await;

    assert!(traces_of("ann", &host).await > 0);
    until("no trace is left", async || traces_of("mallory", &host).await == 0).await;
    assert_eq!(client.report("ann").await.unwrap().moves, 3 * 36 + 260);
    assert_eq!(host.number("SELECT count(*) FROM outbox").await, 0);
    assert!(!service.process.log().contains("mallory"));
}

#[tokio::test]
async fn a_player_who_comes_back_after_an_erasure_is_judged_like_anybody() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.submit(&one_cheat("before", "eve")).await.unwrap();
    service.command(&["player", "erase", "eve"]);

    client.submit(&one_cheat("after", "eve")).await.unwrap();
    service
        .host
        .execute("UPDATE erasures SET requested_at = requested_at - interval '5 min'")
        .await;

    until("it is over", async || service.host.number("SELECT count(*) FROM erasures").await == 0)
        .await;
    assert_eq!(client.report("eve").await.unwrap().incidents[0].match_id, "after");
}

#[tokio::test]
async fn statistics_and_incidents_expire_each_at_their_age_unless_the_player_has_a_hold() {
    let service = Service::start().await;
    let (client, host) = (service.client(), &service.host);
    lay_floor(&client).await;
    client.play(&[one_cheat("a", "ancient"), one_cheat("b", "held")]).await;
    client.fed_incidents(2).await;
    age(host, 10).await;
    client.submit(&one_cheat("c", "older")).await.unwrap();
    client.fed_incidents(3).await;
    age(host, 6).await;
    client.submit(&one_cheat("d", "recent")).await.unwrap();
    service.command(&["player", "hold", "held", "--reason", "open case"]);
    let matches = async || host.number("SELECT count(*) FROM matches").await;

    // Two at once, as replicas would.
    let expiring =
        || host.replica().with("SUREFOOT_KEEP_STATISTICS", 30).with("SUREFOOT_KEEP_INCIDENTS", 90);
    let (one, other) = (expiring(), expiring());
    let _replicas = tokio::join!(one.start(), other.start());
    until("a match has expired", async || matches().await == 3).await;

    assert_eq!(traces_of("ancient", host).await, 0);
    for (player, kept) in [("held", (36, 1)), ("older", (0, 1)), ("recent", (36, 1))] {
        let report = client.report(player).await.unwrap();
        assert_eq!((report.moves, report.incident_count), kept, "{player}");
    }
    let old_weeks = "SELECT count(*) FROM pg_class WHERE relkind = 'r' AND relname LIKE 'player_minutes_%'
                     AND relname < 'player_minutes_' || to_char(now() - interval '38 days', 'YYYYMMDD')";
    assert_eq!(host.number(old_weeks).await, 1);
    assert_refused(client.watch(Some(1), false).await, Code::OutOfRange, "start from 0");
}

fn advance(service: &Service, player: &str, states: &[&str]) {
    for state in states {
        service.command(&["case", "advance", player, state, "--reason", "saw the replay"]);
    }
}

#[tokio::test]
async fn erasure_waits_for_a_review_or_an_appeal_and_then_takes_the_case_with_it() {
    let service = Service::start().await;
    let (client, host) = (service.client(), &service.host);
    lay_floor(&client).await;
    client.play(&[one_cheat("a", "mallory"), one_cheat("b", "trudy")]).await;
    advance(&service, "trudy", &["in_review", "dismissed"]);
    let erase = ["player", "erase", "mallory"];

    advance(&service, "mallory", &["in_review"]);
    assert!(service.failure(&erase).contains("is in review"));
    advance(&service, "mallory", &["confirmed", "appealed"]);
    assert!(service.failure(&erase).contains("is under appeal"));
    assert_eq!(host.number("SELECT count(*) FROM clips WHERE player = 'mallory'").await, 1);
    advance(&service, "mallory", &["upheld"]);
    service.command(&erase);

    assert_eq!(traces_of("mallory", host).await, 1, "only the pending erasure names them");
    assert_eq!(service.json(&["case", "rates"])["rules"][0]["decided"], 1);
    assert_eq!(service.json(&["case", "show", "trudy"])["last_step"], 3);
    assert!(!service.process.log().contains("mallory"));

    // The erasure is still being repeated, which must spare a case about a later match.
    client.submit(&one_cheat("c", "mallory")).await.unwrap();
    advance(&service, "mallory", &["in_review"]);
    host.execute("UPDATE erasures SET requested_at = requested_at - interval '5 min'").await;
    until("it is over", async || host.number("SELECT count(*) FROM erasures").await == 0).await;
    assert_eq!(service.json(&["case", "show", "mallory"])["last_step"], 2);
}

#[tokio::test]
async fn an_open_case_keeps_its_evidence_from_expiring_and_a_decided_one_keeps_its_log() {
    let service = Service::start().await;
    let (client, host) = (service.client(), &service.host);
    lay_floor(&client).await;
    for player in ["unread", "reviewed", "appealing", "banned"] {
        client.submit(&one_cheat(&player[..1], player)).await.unwrap();
    }
    assert_eq!(service.json(&["case", "show", "unread"])["state"], "new");
    advance(&service, "reviewed", &["in_review"]);
    advance(&service, "appealing", &["in_review", "confirmed", "appealed"]);
    advance(&service, "banned", &["in_review", "confirmed"]);
    client.fed_incidents(4).await;
    age(host, 10).await;
    let count = async |table| host.number(&format!("SELECT count(*) FROM {table}")).await;
    until("the cases are up to date", async || count("stale_cases").await == 0).await;

    let expiring =
        host.replica().with("SUREFOOT_KEEP_STATISTICS", 30).with("SUREFOOT_KEEP_INCIDENTS", 30);
    let _replica = expiring.start().await;
    until("two matches have expired", async || count("matches").await == 2).await;

    assert_eq!((traces_of("unread", host).await, count("clips").await), (0, 2));
    for (player, incidents, steps) in [("reviewed", 1, 2), ("appealing", 1, 4), ("banned", 0, 3)] {
        let case = service.json(&["case", "show", player]);
        assert!(case["incidents"] == incidents && case["last_step"] == steps, "{case}");
    }
    assert_eq!(service.json(&["case", "rates"])["rules"][0]["decided"], 2);
    advance(&service, "banned", &["appealed", "overturned"]);
}
