//! What each release stored, opened by this one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sqlx::{Connection, PgConnection};
use surefoot_proto::v1::MoveBatch;

use crate::evidence::{export, key_of, verified};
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
const RELEASES: [(i64, &str); 3] = [
    (1, include_str!("releases/schema-1.sql")),
    (2, include_str!("releases/schema-2.sql")),
    (7, include_str!("releases/schema-7.sql")),
];

#[tokio::test]
async fn a_database_of_each_released_schema_opens_whole() {
    let latest = surefoot_migrations::MIGRATOR.iter().last().unwrap().version;
    assert_eq!(RELEASES.last().unwrap().0, latest, "add a dump of the new schema");
    let database = Service::start().await;
    for (schema, rows) in RELEASES {
        database.host.execute(&format!("CREATE DATABASE old{schema}")).await;
        let url = database.host.database_url(&format!("old{schema}"));
        let mut connection = PgConnection::connect(&url).await.unwrap();
        surefoot_migrations::MIGRATOR.run_to(schema, &mut connection).await.unwrap();
        sqlx::raw_sql(rows).execute(&mut connection).await.unwrap();

        let service = Host::new().with("DATABASE_URL", url).start().await;
        assert_opens_whole(&service).await;
        if schema >= 7 {
            assert_review_opens_whole(&service);
        }
    }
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
    client.submit(&open.stand(256).shift(0, 5_000.0).stand(4).last()).await.unwrap();
    let later = client.report("eve").await.unwrap();
    assert_eq!((later.moves, &later.incidents[..2]), (616, &report.incidents[..]));
    assert_eq!(later.incident_count, 3);
}

fn assert_review_opens_whole(service: &Service) {
    let case = service.json(&["case", "show", "eve"]).to_string();
    assert!(case.contains("in_review") && case.contains(REASON), "{case}");
    let bundle = tempfile::NamedTempFile::new().unwrap();
    export(service, ("whole", "eve", 0), bundle.path());
    assert_is_the_leap(bundle.path(), &key_of(service));
}

#[test]
fn a_bundle_of_each_released_version_is_verified() {
    let key = folder().join("bundle-1.pub");

    assert_is_the_leap(&folder().join("bundle-1.sfevidence"), key.to_str().unwrap());
}

fn assert_is_the_leap(bundle: &Path, key: &str) {
    let result = verified(bundle, key);
    assert_eq!((&result["player"], &result["moves"]), (&"eve".into(), &320.into()));
    for side in ["recorded", "rerun"] {
        assert_eq!(result[side]["incident"]["rule"], "teleport");
    }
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
    let is_data =
        |line: &&str| line.starts_with("INSERT") || line.contains("setval('public.matches");
    let began =
        service.host.number("SELECT extract(epoch FROM min(started_at))::bigint FROM matches");
    let partitions = format!("SELECT ensure_partitions(to_timestamp({}));", began.await);
    let lines = Vec::from_iter([&*partitions].into_iter().chain(dump.lines().filter(is_data)));
    let schema = surefoot_migrations::MIGRATOR.iter().last().unwrap().version;
    fs::write(folder().join(format!("schema-{schema}.sql")), lines.join("\n") + "\n").unwrap();
}
