//! What the player's edition may and may not hold.

use std::collections::BTreeSet;

use serde_json::Value;
use surefoot_proto::v1::*;

use crate::sample::{FORMATS, audit, report_in, verdicts, written};

fn incidents_in(audit: &mut GetAuditResponse) -> impl Iterator<Item = &mut Incident> {
    let report = report_in(audit);
    report.incidents.iter_mut().chain(&mut report.held_incidents)
}

type Change = fn(&mut GetAuditResponse);

/// Each changes something that only a reviewer may see.
const SECRETS: [(&str, Change); 16] = [
    ("limits", |it| incidents_in(it).for_each(|found| found.limit = 1.0)),
    ("measures", |it| incidents_in(it).for_each(|found| found.measured = 2e3)),
    ("sentences", |it| incidents_in(it).for_each(|found| found.summary.clear())),
    ("durations", |it| incidents_in(it).for_each(|found| found.to_timestamp = 99.0)),
    ("locations", |it| incidents_in(it).for_each(|found| found.location = None)),
    ("exact distances", |it| {
        incidents_in(it).for_each(|found| found.advantage.as_mut().unwrap().attempted = 501.0);
    }),
    ("shadow incidents", |it| {
        report_in(it).shadow_incidents.clear();
        report_in(it).shadow_incident_count = 0;
    }),
    ("reasons for unverified moves", |it| report_in(it).unverified.clear()),
    ("notes", |it| report_in(it).notes[0].summary.clear()),
    ("risk", |it| report_in(it).risk = None),
    ("faults", |it| report_in(it).faults.clear()),
    ("sizes of corrections", |it| {
        report_in(it).corrections.as_mut().unwrap().by_cause[0].max_size = 1.0;
    }),
    ("peers", |it| it.peers = None),
    ("the reviewer's points in favour", |it| it.in_favour.push("Like 40 others.".into())),
    ("authors", |it| it.steps[2].author = "trent".into()),
    ("reasons", |it| it.steps[2].reason.clear()),
];

#[test]
fn no_secret_changes_a_byte_of_the_players_edition_and_each_shows_in_the_reviewers() {
    let before = audit();
    for (secret, change) in SECRETS {
        let mut after = audit();
        change(&mut after);
        for format in FORMATS {
            let differs =
                |edition| written(&before, format, edition) != written(&after, format, edition);
            assert!(!differs(AuditEdition::Player), "{secret} in {format:?}");
            let is_whole = matches!(format, AuditFormat::Json | AuditFormat::Html);
            assert!(differs(AuditEdition::Reviewer) || !is_whole, "no {secret} in {format:?}");
        }
    }
}

#[test]
fn a_lead_in_time_is_not_given_since_it_is_the_rules_own_measure() {
    let with_lead = |seconds| {
        let mut audit = audit();
        let lead = Advantage { attempted: seconds, gained: seconds, unit: "s".into() };
        report_in(&mut audit).incidents[0].advantage = Some(lead);
        FORMATS.map(|format| written(&audit, format, AuditEdition::Player))
    };
    assert_eq!(with_lead(0.41), with_lead(900.0));
}

#[test]
fn a_point_in_favour_that_rests_on_peers_is_for_the_reviewer_only() {
    let mut audit = audit();
    report_in(&mut audit).verdicts = verdicts([36_000, 0, 1, 0]);
    audit.in_favour = surefoot_audit::in_favour(&audit);
    for format in FORMATS {
        assert!(written(&audit, format, AuditEdition::Reviewer).contains("median of 40 players"));
        assert!(!written(&audit, format, AuditEdition::Player).contains("median"));
    }
}

fn keys_in(value: &Value, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            keys.extend(fields.keys().cloned());
            fields.values().for_each(|it| keys_in(it, keys));
        }
        Value::Array(items) => items.iter().for_each(|it| keys_in(it, keys)),
        _ => {}
    }
}

#[test]
fn the_players_edition_has_exactly_the_fields_that_are_allowed() {
    const ALLOWED: &str = "
        player edition period since until create_time play_time moves verified_share
        verdicts clean desync violation unverified
        incidents incident_count held_incidents held_incident_count
        rule description match_id number time outcome attempted_metres gained_metres
        approximate_level decision network round_trip loss longest_silence move_rate
        corrections total by_cause label episodes per_minute
        matches level build start_time in_favour case state change_time steps";
    let json = written(&audit(), AuditFormat::Json, AuditEdition::Player);
    let mut keys = BTreeSet::new();
    keys_in(&serde_json::from_str(&json).unwrap(), &mut keys);
    assert_eq!(keys, ALLOWED.split_whitespace().map(String::from).collect());
    // Only steps have one. A gap in the incidents' numbers would show one that is in shadow.
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["incidents"][0].as_object().unwrap().get("number"), None);
}

#[test]
fn the_player_is_told_what_happened_and_what_was_decided() {
    for format in [AuditFormat::Text, AuditFormat::Html] {
        let page = written(&audit(), format, AuditEdition::Player);
        for words in [
            "Found 2 incidents in 10 min 0 s of play. The case was confirmed.",
            "covered more ground",
            "gained 3 m of the 5 m attempted",
            "attempted 5 m, and the server corrected all of it",
            "80 ms round trip, 2.0% loss, longest silence 100 ms, 60 moves a second",
            "1 incident is held back",
            "2030-01-07 02:03:00 UTC",
        ] {
            assert!(page.contains(words), "{words:?} is not in\n{page}");
        }
    }
}
