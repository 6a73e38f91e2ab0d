//! What each release stored, opened by this one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sqlx::{Connection, PgConnection};
use surefoot_formats::{Record, Recording};
use surefoot_judge::CHECKPOINT_VERSION;
use surefoot_proto::v1::{MoveBatch, PlayerReport};

use crate::evidence::{export, incident, key_of, verified};
use crate::support::scene::{Script, lay_floor};
use crate::support::{Host, Service};

/// The batches behind `releases/`: a whole match, and the start of one that is left open.
fn released_history() -> ([MoveBatch; 2], Script) {
    let (mut whole, mut open) = (Script::new("whole"), Script::new("open"));
    whole.enter("eve").stand(32).shift(0, 3.0).stand(4).shift(0, -3.0).stand(256);
    whole.shift(0, 5_000.0).stand(28);
    open.enter("eve").stand(32).shift(0, 5_000.0).stand(4);
    ([whole.last(), open.batch()], open)
}

/// By the last migration of each release, what it stored of that history.
const RELEASES: [(i64, &str); 4] = [
    (1, include_str!("releases/schema-1.sql")),
    (2, include_str!("releases/schema-2.sql")),
    (7, include_str!("releases/schema-7.sql")),
    (8, include_str!("releases/schema-8.sql")),
];

#[tokio::test]
async fn a_database_of_each_released_schema_opens_whole() {
    let latest = surefoot_migrations::MIGRATOR.iter().last().unwrap().version;
    assert_eq!(RELEASES.last().unwrap().0, latest, "add a dump of the new schema");
    let database = Service::start().await;
    for (schema, rows) in RELEASES {
        let service = restored(&database, schema, rows).await;
        assert_opens_whole(&service).await;
        if schema >= 7 {
            assert_review_opens_whole(&service, schema == 7);
        }
    }
}

/// A service on a new database in `other`'s Postgres, which held `rows` at `schema`.
async fn restored(other: &Service, schema: i64, rows: &'static str) -> Service {
    other.host.execute(&format!("CREATE DATABASE old{schema}")).await;
    let url = other.host.database_url(&format!("old{schema}"));
    let mut connection = PgConnection::connect(&url).await.unwrap();
    surefoot_migrations::MIGRATOR.run_to(schema, &mut connection).await.unwrap();
    sqlx::raw_sql(rows).execute(&mut connection).await.unwrap();
    Host::new().with("DATABASE_URL", url).start().await
}

async fn assert_opens_whole(service: &Service) {
    let client = service.client();
    let report = client.report("eve").await.unwrap();
    let episodes = report.corrections.unwrap().total.unwrap().episodes;
    assert_eq!((report.moves, report.incident_count, episodes), (356, 2, 1));
    assert!(report.incidents.iter().all(|it| it.rule == "teleport" && it.advantage.is_none()));
    assert_eq!(client.review().await, []);

    // The open match goes on from its checkpoint, in partitions that the migration has altered.
    let (sent, mut open) = released_history();
    assert!(client.play(&sent).await.iter().all(|result| result.duplicate));
    // Its incident closes after 20 s, so the next teleport is another.
    client.submit(&open.stand(1_344).shift(0, 5_000.0).stand(4).last()).await.unwrap();
    let later = client.report("eve").await.unwrap();
    assert_eq!((later.moves, &later.incidents[..2]), (1_704, &report.incidents[..]));
    assert_eq!(later.incident_count, 3);
}

fn assert_review_opens_whole(service: &Service, is_from_first_judge: bool) {
    let case = service.json(&["case", "show", "eve"]).to_string();
    assert!(case.contains("in_review") && case.contains(REASON), "{case}");
    let bundle = tempfile::NamedTempFile::new().unwrap();
    export(service, ("whole", "eve", 0), bundle.path());
    assert_is_the_leap(bundle.path(), &key_of(service), is_from_first_judge);
}

#[test]
fn a_bundle_of_each_released_version_is_verified() {
    let key = folder().join("bundle-1.pub");

    assert_is_the_leap(&folder().join("bundle-1.sfevidence"), key.to_str().unwrap(), true);
}

fn assert_is_the_leap(bundle: &Path, key: &str, is_from_first_judge: bool) {
    let result = verified(bundle, key);
    assert_shows(&result, "eve", "teleport");
    assert_eq!(result["cold_start"], is_from_first_judge, "{result:#}");
    assert!(is_from_first_judge || result["same"] == true, "{result:#}");
    assert_eq!(result["moves"], 320);
}

fn assert_is_from_the_first_judge(verified: &serde_json::Value) {
    let is_replaced = CHECKPOINT_VERSION != 1;
    assert_eq!(verified["cold_start"], is_replaced, "{verified:#}");
    assert!(is_replaced || verified["same"] == true, "{verified:#}");
}

fn assert_shows(verified: &serde_json::Value, player: &str, rule: &str) {
    assert_eq!(verified["player"], player);
    for side in ["recorded", "rerun"] {
        assert_eq!(verified[side]["incident"]["rule"], rule, "{side}");
    }
}

/// Each player of the open match, with the moves that they sent in all of it, and the rule of each
/// of their incidents. `fixtures/README.md` says what they do.
const OPEN_MATCH: [(&str, u64, &[&str]); 13] = [
    ("ibex", 1114, &[]),
    ("gecko", 1476, &[]),
    ("lynx", 2100, &[]),
    ("otter", 2019, &[]),
    ("hasted", 899, &[]),
    ("boosted", 899, &[]),
    ("dilated", 899, &[]),
    ("speeder", 899, &["teleport", "speed"]),
    ("slowed", 899, &["teleport", "speed"]),
    ("leaver", 418, &["teleport", "teleport"]),
    ("rider", 899, &[]),
    ("staller", 899, &[]),
    ("pushed", 899, &[]),
];

fn open_match(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/open-match").join(file)
}

#[tokio::test]
async fn a_busy_match_that_the_release_left_open_carries_on_with_no_move_lost() {
    let database = Service::start().await;
    let service = restored(&database, 7, include_str!("../fixtures/open-match/database.sql")).await;
    let client = service.client();
    assert_eq!(client.progress("open").await, (40, 41));
    let began = async || {
        let incidents = client.report("speeder").await.unwrap().incidents;
        incidents.iter().find(|it| it.number == 1).map(|it| (it.time, it.moves)).unwrap()
    };
    let open_incident = began().await;
    for record in Recording::open(&open_match("rest.sfrec")).unwrap() {
        if let Record::Batch(batch) = record.unwrap() {
            assert!(!client.submit(&batch).await.unwrap().duplicate);
        }
    }

    for (player, sent, rules) in OPEN_MATCH {
        let PlayerReport { moves, mut incidents, .. } = client.report(player).await.unwrap();
        incidents.sort_by_key(|it| it.number);
        let found = Vec::from_iter(incidents.iter().map(|it| (it.number, &*it.rule)));
        let expected = Vec::from_iter((0..).zip(rules.iter().copied()));
        assert_eq!((moves, found), (sent, expected), "{player}");
    }
    let grown = began().await;
    assert!(grown.0 == open_incident.0 && grown.1 > open_incident.1, "{open_incident:?} {grown:?}");
    assert!(client.report("staller").await.unwrap().note_count >= 1);

    // A teleport has one violation, at which its replay's times are 0.
    let replay = incident(&client, "open", "slowed").await.unwrap().replay.unwrap();
    assert!(replay.frames.len() > 250 && replay.end_time == 0.0, "{}", replay.end_time);

    // The release kept the first clip, and the second starts where the match was taken up.
    for (number, rule) in [(0, "teleport"), (1, "speed")] {
        let bundle = tempfile::NamedTempFile::new().unwrap();
        export(&service, ("open", "slowed", number), bundle.path());
        let result = verified(bundle.path(), &key_of(&service));
        assert_shows(&result, "slowed", rule);
        match number {
            0 => assert_is_from_the_first_judge(&result),
            _ => assert!(result["cold_start"] == false && result["same"] == true, "{result:#}"),
        }
    }
}

/// Its player runs at the profile's top speed, and only its checkpoint says that this was too fast.
#[test]
fn a_released_bundle_that_starts_in_mid_match_is_verified() {
    let key = open_match("bundle.pub");

    let result = verified(&open_match("bundle.sfevidence"), key.to_str().unwrap());

    assert_shows(&result, "slowed", "speed");
    assert_is_from_the_first_judge(&result);
    assert_eq!(result["moves"], 246);
}

const REASON: &str = "Two leaps of 50 m";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("e2e/releases")
}

#[tokio::test]
#[ignore = "writes this version's files into releases/, for a release that changes a format"]
async fn keep_what_this_version_stores() {
    let service = Service::start().await;
    lay_floor(&service.client()).await;
    service.client().play(&released_history().0).await;
    let service = service.stop().await.start().await;
    service.command(&["case", "advance", "eve", "in_review", "--reason", REASON]);
    let (bundle, key) = (folder().join("bundle-1.sfevidence"), key_of(&service));
    if !bundle.exists() {
        export(&service, ("whole", "eve", 0), &bundle);
        fs::write(bundle.with_extension("pub"), key + "\n").unwrap();
    }
    let schema = surefoot_migrations::MIGRATOR.iter().last().unwrap().version;
    fs::write(folder().join(format!("schema-{schema}.sql")), dump(&service).await).unwrap();
}

/// The rows of a service's database, as statements.
async fn dump(service: &Service) -> String {
    // Migrations and triggers fill these by themselves.
    let derived =
        "tokens|_sqlx_migrations|next_review|feed_ends|stale_cases|match_totals|match_minutes";
    let dump = Command::new("pg_dump")
        .args(["--data-only", "--column-inserts", "--load-via-partition-root"])
        .args(["--exclude-table", &format!("({derived})"), &service.host.database_url("postgres")])
        .output()
        .unwrap();
    assert!(dump.status.success(), "{}", String::from_utf8_lossy(&dump.stderr));
    let dump = String::from_utf8(dump.stdout).unwrap();
    // A profile's text spans lines, so whole statements are picked.
    let dump =
        Vec::from_iter(dump.lines().filter(|line| !line.starts_with(['-', '\\']))).join("\n");
    let statements = dump.split_inclusive(";\n").map(str::trim);
    let data =
        statements.filter(|it| it.starts_with("INSERT") || it.contains("setval('public.matches"));
    let began =
        service.host.number("SELECT extract(epoch FROM min(started_at))::bigint FROM matches");
    let partitions = format!("SELECT ensure_partitions(to_timestamp({}));", began.await);
    let lines = Vec::from_iter([&*partitions].into_iter().chain(data));
    lines.join("\n") + "\n"
}
