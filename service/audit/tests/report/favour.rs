//! What speaks for the player must be true.

use surefoot_audit::in_favour;
use surefoot_proto::v1::*;

use crate::sample::{audit, report_in, verdicts, written};

fn says(audit: &GetAuditResponse, words: &str) -> bool {
    in_favour(audit).iter().any(|point| point.contains(words))
}

#[test]
fn each_point_is_a_fact_of_the_report() {
    // 210 of 35,640 verified moves were violations, which is 0.59%.
    assert_eq!(
        in_favour(&audit()),
        [
            "In 10 min 0 s of play, 99.4% of verified moves were legal.",
            "In 1 of the 2 matches listed, with 5 min 0 s of play, no incident stands.",
            "1 incident is held back, since a fault in the level or in the movement settings may \
             be the cause.",
            "The game server corrected 1 of the 2 incidents, so that nothing was gained there.",
        ]
    );
}

#[test]
fn nothing_speaks_for_one_who_cheated_throughout_and_gained_by_it() {
    let mut audit = audit();
    let report = report_in(&mut audit);
    report.verdicts = verdicts([100, 0, 17_900, 0]);
    report.matches.remove(0);
    report.incidents.pop();
    (report.incident_count, report.held_incident_count) = (1, 0);
    assert_eq!(in_favour(&audit), [""; 0]);
}

#[test]
fn play_that_was_not_verified_is_not_called_clean() {
    let mut audit = audit();
    let report = report_in(&mut audit);
    (report.verdicts, report.verified_share) = (verdicts([10, 0, 0, 990]), 0.01);
    report.matches[0].verdicts = verdicts([0, 0, 0, 500]);
    assert!(!says(&audit, "o incident stands") && !says(&audit, "legal"));

    report_in(&mut audit).incidents.clear();
    report_in(&mut audit).incident_count = 0;
    assert!(!says(&audit, "o incident stands") && !says(&audit, "median"));
    let page = written(&audit, AuditFormat::Html, AuditEdition::Player);
    assert!(page.contains("most moves could not be verified"));
}

#[test]
fn decisions_links_and_levels_are_counted_among_the_incidents_that_are_listed() {
    let mut audit = audit();
    assert!(!says(&audit, "link") && !says(&audit, "approximate") && !says(&audit, "Review"));

    audit.incidents[0].network.as_mut().unwrap().loss = 0.2;
    report_in(&mut audit).incidents.iter_mut().for_each(|it| it.approximate_level = true);
    assert!(says(&audit, "lossy or stalling around 1 of the 2 incidents."));
    assert!(says(&audit, "approximate copy for all 2 incidents,"));

    report_in(&mut audit).incident_count = 50;
    for (decision, words) in [
        (CaseState::Dismissed, "Review dismissed 1 of the 2 incidents listed."),
        (CaseState::GameBug, "Review put 1 of the 2 incidents listed down to a game bug."),
        (CaseState::Overturned, "overturned the decision on 1 of the 2 incidents listed."),
    ] {
        audit.incidents[0].set_decision(decision);
        assert!(says(&audit, words), "{:?}", in_favour(&audit));
    }
}

#[test]
fn an_incident_with_no_known_outcome_is_not_said_to_have_been_corrected() {
    for advantage in [None, Some(Advantage::default())] {
        let mut audit = audit();
        report_in(&mut audit).incidents[1].advantage = advantage;
        assert!(!says(&audit, "corrected"));
    }
}

#[test]
fn incidents_that_have_expired_do_not_make_a_clean_record() {
    let mut audit = audit();
    let report = report_in(&mut audit);
    (report.incidents, report.held_incidents) = Default::default();
    (report.incident_count, report.held_incident_count) = (0, 0);

    assert_eq!(in_favour(&audit), [""; 0]);
}
