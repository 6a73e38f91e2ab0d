//! That what is in `deploy/` speaks of the real service: its metrics, variables and schema.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::support::eventful::eventful_match;
use crate::support::{Service, get, surefoot};

/// The text of every file under a path in `deploy/`.
fn texts(path: impl AsRef<Path>) -> Vec<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../deploy").join(path);
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| texts(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(fs::read_to_string(path)),
    }
}

fn words_from<'a>(prefix: &str, text: &'a str) -> BTreeSet<&'a str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with(prefix) && word.len() > prefix.len()).collect()
}

/// Every query in SQL, with Grafana's macros and variables filled in.
fn queries(json: &Value) -> Vec<String> {
    match json {
        Value::Array(items) => items.iter().flat_map(queries).collect(),
        Value::Object(fields) => fields.values().flat_map(queries).collect(),
        Value::String(sql) if sql.starts_with("SELECT ") || sql.starts_with("WITH ") => {
            let sql =
                expand(sql, "$__timeFilter(", ')', |time| format!("{time} < now() + '1 day'"));
            let sql = expand(&sql, "$__timeGroupAlias(", ')', |arguments| {
                let time = arguments.split(',').next().unwrap();
                format!("floor(extract(epoch FROM {time}) / 60) * 60 AS \"time\"")
            });
            let every = "SELECT coalesce(nullif(NAME, ''), '-') FROM matches LIMIT 1";
            vec![expand(&sql, "${", '}', |variable| match variable.strip_suffix(":sqlstring") {
                Some(name @ ("level" | "build")) => format!("({})", every.replace("NAME", name)),
                Some(_) => "''".into(),
                None => panic!("{variable} would go into SQL unquoted"),
            })]
        }
        _ => Vec::new(),
    }
}

fn expand(text: &str, open: &str, close: char, with: impl Fn(&str) -> String) -> String {
    let mut parts = text.split(open);
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |done, part| {
        let (inside, rest) = part.split_once(close).unwrap();
        done + &with(inside) + rest
    })
}

#[tokio::test]
async fn dashboards_and_alerts_name_real_metrics_and_run_on_the_real_schema() {
    let service = Service::start().await;
    service.client().play(&eventful_match(&service.client()).await).await;
    let dashboards = texts("grafana/dashboards");

    let (_, page) = get(service.ops_address, "/metrics").await;
    let samples = String::from_iter(page.split_inclusive('\n').filter(|it| !it.starts_with('#')));
    let used = [dashboards.concat(), texts("helm/surefoot/alerts.yaml").concat()].concat();
    let (real, named) = (words_from("surefoot_", &samples), words_from("surefoot_", &used));
    assert!(named.len() > 10 && named.is_subset(&real), "{:?}", named.difference(&real));

    let mut grafana = PgConnection::connect(&service.host.database_url("postgres")).await.unwrap();
    let setup =
        format!("CREATE ROLE grafana; {}; SET ROLE grafana", texts("grafana/reader.sql")[0]);
    sqlx::raw_sql(AssertSqlSafe(setup)).execute(&mut grafana).await.unwrap();
    let all = Vec::from_iter(
        dashboards.iter().flat_map(|it| queries(&serde_json::from_str(it).unwrap())),
    );
    assert!(all.len() >= used.matches("\"rawSql\"").count());
    let mut with_rows = 0;
    for sql in &all {
        let rows = sqlx::raw_sql(AssertSqlSafe(&**sql)).fetch_all(&mut grafana).await;
        with_rows += usize::from(!rows.unwrap_or_else(|error| panic!("{sql}: {error}")).is_empty());
    }
    assert!(with_rows > all.len() / 2, "{with_rows} of {}", all.len());
    for table in ["tokens", "webhooks", "checkpoints", "erasures"] {
        let read = sqlx::raw_sql(AssertSqlSafe(format!("TABLE {table}"))).execute(&mut grafana);
        assert!(read.await.unwrap_err().to_string().contains("permission denied"));
    }
}

#[test]
fn every_variable_that_a_deployment_sets_is_one_that_surefoot_reads() {
    let help = |command| surefoot().args([command, "--help"]).output().unwrap().stdout;
    let help = String::from_utf8([help("serve"), help("report")].concat()).unwrap();
    let set = [texts("helm"), texts("agones"), texts("Dockerfile")].concat().concat();
    // The build reads this one.
    let set = set.replace("SUREFOOT_DASHBOARD", "");

    let (real, named) = (words_from("SUREFOOT_", &help), words_from("SUREFOOT_", &set));

    assert!(named.len() > 10 && named.is_subset(&real), "{:?}", named.difference(&real));
}
