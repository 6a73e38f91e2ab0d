//! What each format holds.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use surefoot_proto::v1::*;

use crate::sample::{EDITIONS, FORMATS, at, audit, report_in, written};

pub(crate) type Row = BTreeMap<String, String>;

/// It fails on a row of another length than the heading.
pub(crate) fn rows(audit: &GetAuditResponse, edition: AuditEdition) -> Vec<Row> {
    let table = written(audit, AuditFormat::Csv, edition);
    csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn json_keeps_its_first_fields_and_adds_the_context() {
    let json = written(&audit(), AuditFormat::Json, AuditEdition::Unspecified);
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(
        json["incidents"][0],
        json!({
            "rule": "speed", "from": 12.5, "to": 14.25, "measured": 913.5, "limit": 618.0,
            "unit": "cm/s", "summary": "Ran at 913 cm/s; the limit is 618 cm/s.", "moves": 105,
            "location": [-120.0, 40.0, 90.0], "approximate_level": false,
            "advantage": {"attempted": 548.5, "gained": 310.0, "unit": "cm"},
            "match_id": "final", "time": "2030-01-07T01:00:12Z",
            "number": 0, "decision": "confirmed",
            "network": {"round_trip": 0.08, "loss": 0.02, "longest_silence": 0.1, "move_rate": 60.0},
        })
    );
    assert_eq!(json["incidents"][1].get("network"), Some(&Value::Null));
    assert_eq!(json["unverified"], json!({"rule_not_on": 360}));
    assert_eq!(json["held_incidents"][0]["held_by"], 7);
    assert_eq!(json["peers"]["median_per_minute"], 1.75);
    assert_eq!(json["steps"][1]["state"], "in_review");
}

#[test]
fn csv_has_a_row_for_each_thing_in_the_report() {
    let rows = rows(&audit(), AuditEdition::Reviewer);
    let cells = |record: &str, columns: &str| {
        let rows = rows.iter().filter(|row| row["record"] == record);
        Vec::from_iter(
            rows.map(|row| Vec::from_iter(columns.split(' ').map(|it| &*row[it])).join("|")),
        )
    };
    assert_eq!(
        cells("summary", "player play_time verified_share count points"),
        ["eve|600.0|0.99|2|43.6"]
    );
    assert_eq!(
        cells("incident", "label measured limit gained x loss state"),
        ["speed|913.5|618.0|310.0|-120.0|0.02|confirmed", "teleport|913.5|618.0|0.0|-120.0||"]
    );
    assert_eq!(cells("peers", "count per_minute median_per_minute"), ["40|1.2|1.75"]);
    assert_eq!(cells("correction_cause", "label count"), ["packet_loss|9", "geometry|3"]);
    assert_eq!(cells("step", "state author text")[1], "in_review|mallory|Reported by bob");
    assert_eq!(cells("match", "match_id violation"), ["heat|0", "final|210"]);
    assert_eq!(cells("in_favour", "text"), audit().in_favour);
}

#[test]
fn the_page_loads_nothing_and_its_policy_admits_only_its_own_style() {
    for edition in EDITIONS {
        let page = written(&audit(), AuditFormat::Html, edition);
        let style = page.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
        let hash = BASE64_STANDARD.encode(Sha256::digest(style));
        assert!(page.contains(&format!("\"default-src 'none'; style-src 'sha256-{hash}';")));
        for loader in ["<script", "<link", "<img", " src=", " href=", " style=", "url(", "@import"]
        {
            assert!(!page.contains(loader), "{loader}");
        }
        assert!(page.matches("<svg").count() >= 3);
    }
}

#[test]
fn the_period_is_stated_as_the_service_counts_it_in_whole_minutes() {
    let period = Period { since: at(59), until: at(3_601) };
    for edition in EDITIONS {
        let file = surefoot_audit::write(audit(), period, AuditFormat::Text, edition).unwrap();
        assert!(file.content.contains("2030-01-07 00:00:00 to 2030-01-07 01:01:00 UTC"));
    }
}

#[test]
fn a_list_that_was_cut_says_so() {
    let mut audit = audit();
    report_in(&mut audit).incident_count = 1_500;
    for (format, edition) in [AuditFormat::Text, AuditFormat::Html]
        .into_iter()
        .flat_map(|it| EDITIONS.map(|edition| (it, edition)))
    {
        assert!(written(&audit, format, edition).contains("The latest 2 of 1,500 incidents"));
    }
}

#[test]
fn an_empty_report_and_impossible_measures_draw_nothing_undefined() {
    let mut absurd = audit();
    let report = report_in(&mut absurd);
    (report.incidents[0].measured, report.incidents[1].measured) = (f64::MAX, 0.0);
    report.incidents[1].limit = 0.0;
    report.matches.iter_mut().for_each(|it| (it.play_time, it.verdicts) = (0.0, None));
    for audit in [GetAuditResponse::default(), absurd] {
        for (format, edition) in
            FORMATS.into_iter().flat_map(|it| EDITIONS.map(|edition| (it, edition)))
        {
            let file = written(&audit, format, edition);
            assert!(!file.contains("NaN") && !file.contains("\"inf\""), "{file}");
        }
    }
}

#[test]
fn the_finding_says_what_review_made_of_the_incidents() {
    let mut audit = audit();
    let page = |audit: &_| written(audit, AuditFormat::Html, AuditEdition::Player);
    assert!(page(&audit).contains("\"finding against\">Found 2 incidents"));

    audit.incidents[0].set_decision(CaseState::Overturned);
    audit.case.as_mut().unwrap().set_state(CaseState::Overturned);
    assert!(
        page(&audit).contains("open\">Found 2 incidents in 10 min 0 s of play; review cleared 1")
    );

    audit.incidents.push(IncidentContext { number: 1, ..audit.incidents[0].clone() });
    let cleared = "for\">Found 2 incidents in 10 min 0 s of play; none stands after review. The \
                   decision was overturned on appeal.";
    assert!(page(&audit).contains(cleared));
}
