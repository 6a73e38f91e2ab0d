//! The audit report, by RPC and by command.

use std::fs;

use approx::assert_abs_diff_eq;
use prost_types::Timestamp;
use serde_json::Value;
use surefoot_proto::v1::audit_service_client::AuditServiceClient;
use surefoot_proto::v1::case_service_client::CaseServiceClient;
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::*;
use tonic::{Code, Status};

use crate::support::scene::{Script, lay_floor, one_cheat};
use crate::support::{Client, Service, assert_refused, until};

fn about(player: &str) -> GetAuditRequest {
    GetAuditRequest { player: player.into(), ..Default::default() }
}

async fn audit(client: &Client, request: GetAuditRequest) -> Result<GetAuditResponse, Status> {
    let mut audits = AuditServiceClient::new(client.channel.clone());
    Ok(audits.get_audit(client.signed(request)).await?.into_inner())
}

async fn export(
    client: &Client,
    subject: GetAuditRequest,
    format: impl Into<i32>,
    edition: impl Into<i32>,
) -> Result<Vec<ExportAuditResponse>, Status> {
    let request = ExportAuditRequest {
        subject: Some(subject),
        format: format.into(),
        edition: edition.into(),
    };
    let mut audits = AuditServiceClient::new(client.channel.clone());
    let mut stream = audits.export_audit(client.signed(request)).await?.into_inner();
    let mut parts = Vec::new();
    while let Some(part) = stream.message().await? {
        parts.push(part);
    }
    Ok(parts)
}

fn text_of(parts: &[ExportAuditResponse]) -> String {
    String::from_utf8(parts.iter().flat_map(|part| part.chunk.clone()).collect()).unwrap()
}

#[tokio::test]
async fn an_audit_has_each_incidents_link_and_decision_and_the_players_edition_has_no_secret() {
    let service = Service::start().await;
    let (client, reviewer) = (service.client(), service.client_as("mallory", "analyst"));
    lay_floor(&client).await;
    let mut script = Script::new("first");
    script.enter("eve").event(0, Kind::RoundTrip(RoundTrip { seconds: 0.375 }));
    client.submit(&script.stand(640).shift(0, 5_000.0).stand(640).last()).await.unwrap();
    until("Eve has a case", async || audit(&client, about("eve")).await.unwrap().case.is_some())
        .await;
    for state in [CaseState::InReview, CaseState::Dismissed] {
        let (player, reason) = ("eve".into(), "Bob saw a launch pad".into());
        let step = AdvanceCaseRequest { player, state: state.into(), reason, ..Default::default() };
        let mut cases = CaseServiceClient::new(reviewer.channel.clone());
        cases.advance_case(reviewer.signed(step)).await.unwrap();
    }
    client.submit(&one_cheat("second", "eve")).await.unwrap();

    let found = audit(&reviewer, about("eve")).await.unwrap();
    assert_eq!(found.report, Some(client.report("eve").await.unwrap()));
    let contexts = found.incidents.iter().map(|it| (&*it.match_id, it.decision()));
    let mut contexts = Vec::from_iter(contexts);
    contexts.sort();
    assert_eq!(contexts, [("first", CaseState::Dismissed), ("second", CaseState::Unspecified)]);
    let first = found.incidents.iter().find(|it| it.match_id == "first").unwrap();
    let link = first.network.unwrap();
    assert_eq!((link.round_trip, link.loss), (0.375, 0.0));
    assert_abs_diff_eq!(link.move_rate, 64.0, epsilon = 1.0);
    assert_eq!(found.peers.unwrap().round_trip, 0.375);
    assert_eq!(
        (found.steps[2].state(), &*found.steps[2].author),
        (CaseState::Dismissed, "mallory")
    );
    let points = found.in_favour.join("\n");
    assert!(points.contains("dismissed 1 of the 2") && points.contains("slow"), "{points}");

    let sentence = &found.report.unwrap().incidents[0].summary;
    for format in [AuditFormat::Text, AuditFormat::Json, AuditFormat::Csv, AuditFormat::Html] {
        let whole = export(&reviewer, about("eve"), format, AuditEdition::Reviewer).await.unwrap();
        let theirs = export(&reviewer, about("eve"), format, AuditEdition::Player).await.unwrap();
        let (whole, theirs) = (text_of(&whole), text_of(&theirs));
        for secret in ["mallory", "Bob", sentence] {
            assert!(whole.contains(secret) && !theirs.contains(secret), "{secret} in {format:?}");
        }
        assert!(theirs.contains("dismissed") && theirs.contains("could not have reached"));
    }

    service.host.execute("DELETE FROM clips").await;
    let bare = audit(&client, about("eve")).await.unwrap();
    assert_eq!(Vec::from_iter(bare.incidents.iter().map(|it| it.network)), [None, None]);
}

/// 2030-01-07T00:00:00Z.
const MONDAY: i64 = 1_893_974_400;

/// Ann has 3 episodes in her one minute, at 100 ms. Five others are within a quarter of that, with
/// 0, 1, 2, 4 and 9, of which the last is in the table that older releases wrote.
const PEERS: &str = "
    SET timezone = 'UTC';
    SELECT ensure_partitions('2030-01-07');
    INSERT INTO matches (match_id, started_at, level, build, default_profile, reports_all_effects)
    VALUES ('hers', '2030-01-07', 'dock', '', 'stock', true),
           ('other', '2030-01-07 00:05', 'dock', '', 'stock', true);
    INSERT INTO player_minutes (minute, match_key, player, played_ns, clean, desync, violation,
                                unverified, reasons, round_trip_us, round_trips,
                                episode_counts, episode_measures)
    SELECT started_at, match_key, player, seconds * 1e9, 3600, 0, 0, 0, '{}',
           4 * 1000 * ms, 4 * sign(ms),
           nullif(array_fill(0, ARRAY[4 * episodes]), '{}'),
           nullif(array_fill(1::real, ARRAY[6 * episodes]), '{}')
    FROM (VALUES ('hers', 'ann', 60, 100, 3), ('hers', 'a', 60, 80, 0), ('hers', 'b', 60, 90, 1),
                 ('hers', 'c', 30, 100, 1), ('other', 'd', 60, 110, 4), ('other', 'e', 60, 120, 8),
                 ('hers', 'far', 60, 300, 50), ('hers', 'brief', 2, 100, 5),
                 ('hers', 'mute', 60, 0, 6), ('other', 'silent', 60, 0, 7))
         AS play (match_id, player, seconds, ms, episodes)
    JOIN matches USING (match_id);
    INSERT INTO episodes
    SELECT started_at, match_key, 0, 1, 1, 0, 0, 0, 0, 0, false, 'e', 'unknown', 'walking'
    FROM matches WHERE match_id = 'other'";

#[tokio::test]
async fn peers_are_the_other_players_of_the_period_with_a_like_round_trip() {
    let service = Service::start().await;
    service.host.execute(PEERS).await;
    let client = service.client();
    let peers = async |player, until: Option<i64>| {
        let until = until.map(|seconds| Timestamp { seconds, nanos: 0 });
        let request =
            GetAuditRequest { period: Some(Period { since: None, until }), ..about(player) };
        audit(&client, request).await.unwrap().peers.unwrap()
    };

    let all = peers("ann", None).await;
    assert_eq!((all.players, all.per_minute, all.median_per_minute, all.rank), (5, 3.0, 2.0, 0.6));
    assert_eq!((all.round_trip, all.min_round_trip, all.max_round_trip), (0.1, 0.08, 0.12));
    // Six tenths of the way from 4 to 9.
    assert_abs_diff_eq!(all.p90_per_minute, 7.0, epsilon = 1e-9);

    let early = peers("ann", Some(MONDAY + 60)).await;
    assert_eq!((early.players, early.median_per_minute, early.rank), (3, 1.0, 1.0));
    let mute = peers("mute", None).await;
    assert_eq!((mute.round_trip, mute.players, mute.median_per_minute), (0.0, 1, 7.0));
    assert_eq!(peers("far", None).await.players, 0);
    assert_eq!(peers("ann", Some(MONDAY)).await, PeerComparison::default());
}

#[tokio::test]
async fn a_long_export_comes_in_parts_and_a_bad_request_is_refused() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.submit(&one_cheat("m", "eve")).await.unwrap();
    let copies = "
        INSERT INTO incidents (match_started_at, began_at, match_key, number, moves, measured,
                               allowed, from_timestamp, to_timestamp, player, rule, unit, summary)
        SELECT match_started_at, began_at, match_key, copy, moves, measured, allowed,
               from_timestamp, to_timestamp, player, rule, unit, summary
        FROM incidents, generate_series(1, 1199) AS copy";
    service.host.execute(copies).await;
    let (html, reviewer) = (AuditFormat::Html, AuditEdition::Reviewer);

    let parts = export(&client, about("eve"), html, reviewer).await.unwrap();
    let names = Vec::from_iter(parts.iter().map(|it| (&*it.file_name, &*it.media_type)));
    assert_eq!(names[..2], [("audit-eve-reviewer.html", "text/html; charset=utf-8"), ("", "")]);
    let page = text_of(&parts);
    assert!(page.contains("The latest 1,000 of 1,200 incidents") && page.ends_with("</html>\n"));
    assert_eq!(page.matches("<h3>Teleport</h3>").count(), 1_000);

    assert_refused(export(&client, about("eve"), html, 3).await, Code::InvalidArgument, "edition");
    assert_refused(
        export(&client, about("eve"), 9, reviewer).await,
        Code::InvalidArgument,
        "format",
    );
    assert_refused(export(&client, about("ann"), html, reviewer).await, Code::NotFound, "ann");
    assert_refused(audit(&client, about("")).await, Code::InvalidArgument, "player");
}

#[tokio::test]
async fn the_command_writes_each_format_and_keeps_a_name_as_text() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let name = "=<b>\"../e\u{1b}[2J\n\u{202e}";
    client.submit(&one_cheat("m", name)).await.unwrap();
    let report = |more: &[&str]| service.command(&[&["report", name], more].concat());
    let json = |text: String| serde_json::from_str::<Value>(&text).unwrap();

    assert!(report(&[]).starts_with("Audit report on =<b>\"../e\\u{1b}[2J\\n\\u{202e}\n"));
    let exported = export(&client, about(name), AuditFormat::Json, 0).await.unwrap();
    for printed in [report(&["--json"]), report(&["--format", "json"]), text_of(&exported)] {
        let printed = json(printed);
        assert_eq!((&printed["player"], &printed["incident_count"]), (&name.into(), &1.into()));
    }
    assert!(report(&["--json", "--format", "csv"]).contains("\r\nsummary,\"'=<b>\"\"../e"));
    assert_eq!(json(report(&["--json", "--until", "2001-01-01"]))["moves"], 0);
    assert_eq!(json(report(&["--json", "--since", "1h"]))["moves"], 36);

    let directory = tempfile::tempdir().unwrap();
    let inside = |file: &str| directory.path().join(file).to_str().unwrap().to_owned();
    assert_eq!(report(&["--format", "csv", "--output", &inside("")]), "");
    let saved = Vec::from_iter(fs::read_dir(&directory).unwrap().map(|it| it.unwrap().file_name()));
    let as_exported = export(&client, about(name), AuditFormat::Csv, 0).await.unwrap();
    assert_eq!(saved, [&*as_exported[0].file_name]);
    report(&["--edition", "player", "--output", &inside("appeal.html")]);
    let page = fs::read_to_string(inside("appeal.html")).unwrap();
    assert!(page.contains("Player's edition") && page.contains("=&lt;b&gt;&quot;../e"), "{page}");

    let failure = |more: &[&str]| service.failure(&[&["report", name], more].concat());
    assert!(failure(&["--output", &inside("no/such.csv")]).contains("cannot write"));
    assert!(failure(&["--format", "pdf"]).contains("html"));
    assert!(failure(&["--since", "1h", "--until", "2h"]).contains("swap"));
}
