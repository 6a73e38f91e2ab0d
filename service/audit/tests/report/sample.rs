//! A report with something in every field.

use prost_types::Timestamp;
use surefoot_proto::v1::*;

pub(crate) const FORMATS: [AuditFormat; 4] =
    [AuditFormat::Text, AuditFormat::Json, AuditFormat::Csv, AuditFormat::Html];
pub(crate) const EDITIONS: [AuditEdition; 2] = [AuditEdition::Reviewer, AuditEdition::Player];

pub(crate) fn written(
    audit: &GetAuditResponse,
    format: AuditFormat,
    edition: AuditEdition,
) -> String {
    surefoot_audit::write(audit.clone(), Period::default(), format, edition).unwrap().content
}

pub(crate) fn report_in(audit: &mut GetAuditResponse) -> &mut PlayerReport {
    audit.report.as_mut().unwrap()
}

/// So many seconds after 2030-01-07T00:00:00Z.
pub(crate) fn at(seconds: i64) -> Option<Timestamp> {
    Some(Timestamp { seconds: 1_893_974_400 + seconds, nanos: 0 })
}

pub(crate) fn verdicts([clean, desync, violation, unverified]: [u64; 4]) -> Option<VerdictCounts> {
    Some(VerdictCounts { clean, desync, violation, unverified })
}

fn incident(number: u32, rule: &str, gained: f64) -> Incident {
    Incident {
        match_id: "final".into(),
        number,
        rule: rule.into(),
        from_timestamp: 12.5,
        to_timestamp: 14.25,
        moves: 105,
        location: Some(Vector { x: -120.0, y: 40.0, z: 90.0 }),
        measured: 913.5,
        limit: 618.0,
        unit: "cm/s".into(),
        summary: "Ran at 913 cm/s; the limit is 618 cm/s.".into(),
        time: at(3_612),
        advantage: Some(Advantage { attempted: 548.5, gained, unit: "cm".into() }),
        ..Default::default()
    }
}

fn played(match_id: &str, start: i64, counts: [u64; 4], incident_count: u64) -> MatchPlayed {
    MatchPlayed {
        match_id: match_id.into(),
        level: "dock".into(),
        build: "1.4".into(),
        start_time: at(start),
        play_time: 300.0,
        verdicts: verdicts(counts),
        incident_count,
    }
}

fn report() -> PlayerReport {
    let group = |label: &str, episodes: u64| CorrectionGroup {
        label: label.into(),
        episodes,
        per_minute: episodes as f64 / 10.0,
        max_size: 77.7,
        ..Default::default()
    };
    let term =
        RiskTerm { match_id: "final".into(), weight: 20.0, points: 43.6, ..Default::default() };
    PlayerReport {
        player: "eve".into(),
        moves: 36_000,
        verdicts: verdicts([35_000, 430, 210, 360]),
        play_time: 600.0,
        verified_share: 0.99,
        unverified: vec![UnverifiedCount { reason: "rule_not_on".into(), moves: 360 }],
        incidents: vec![incident(0, "speed", 310.0), incident(1, "teleport", 0.0)],
        incident_count: 2,
        corrections: Some(CorrectionStatistics {
            total: Some(group("", 12)),
            by_cause: vec![group("packet_loss", 9), group("geometry", 3)],
            ..Default::default()
        }),
        matches: vec![
            played("heat", 0, [17_800, 200, 0, 0], 0),
            played("final", 3_600, [17_200, 230, 210, 360], 2),
        ],
        shadow_incidents: vec![Incident { shadow: true, ..incident(2, "creep", 0.0) }],
        shadow_incident_count: 1,
        held_incidents: vec![Incident { held_by: 7, ..incident(3, "noclip", 0.0) }],
        held_incident_count: 1,
        faults: vec![Fault {
            id: 7,
            summary: "9 of 11 players failed here.".into(),
            comment: "Ask Priya about the crate".into(),
            ..Default::default()
        }],
        notes: vec![Note {
            pattern: "lag_switch".into(),
            summary: "Stalled 5 times.".into(),
            ..Default::default()
        }],
        note_count: 1,
        risk: Some(Risk { score: 43.6, terms: vec![term], other_points: 0.0 }),
    }
}

pub(crate) fn audit() -> GetAuditResponse {
    let step = |number, state: CaseState, author: &str, reason: &str, incidents| CaseStep {
        number,
        state: state.into(),
        author: author.into(),
        reason: reason.into(),
        time: at(7_200 + 60 * i64::from(number)),
        incidents,
    };
    let link =
        NetworkConditions { round_trip: 0.08, loss: 0.02, longest_silence: 0.1, move_rate: 60.0 };
    let mut audit = GetAuditResponse {
        report: Some(report()),
        incidents: vec![IncidentContext {
            match_id: "final".into(),
            number: 0,
            network: Some(link),
            decision: CaseState::Confirmed.into(),
        }],
        peers: Some(PeerComparison {
            round_trip: 0.08,
            min_round_trip: 0.07,
            max_round_trip: 0.1,
            players: 40,
            per_minute: 1.2,
            median_per_minute: 1.75,
            p90_per_minute: 4.25,
            rank: 0.3,
        }),
        in_favour: Vec::new(),
        case: Some(Case { state: CaseState::Confirmed.into(), risk: 43.6, ..Default::default() }),
        steps: vec![
            step(1, CaseState::New, "", "Opened by an incident.", 0),
            step(2, CaseState::InReview, "mallory", "Reported by bob", 0),
            step(3, CaseState::Confirmed, "mallory", "Plain to see in the replay", 1),
        ],
        create_time: at(9_000),
    };
    audit.in_favour = surefoot_audit::in_favour(&audit);
    audit
}
