//! Turns the answer to a batch into its form on the wire.

use surefoot_formats::encode_verdict;
use surefoot_proto::v1::{self as wire, BatchResult};

use crate::server::geometry::to_wire;
use crate::server::matches::Answer;
use crate::server::store::{IncidentRow, NoteRow};

pub(super) fn fill(result: &mut BatchResult, Answer { progress, judged }: Answer) {
    result.durable_sequence = progress.durable;
    result.next_sequence = progress.judged + 1;
    let Some(judged) = judged else {
        result.duplicate = result.sequence != 0;
        return;
    };
    result.verdicts.reserve(judged.judgements.len());
    for (index, judgement) in (0..).zip(&judged.judgements) {
        let (verdict, label) = encode_verdict(judgement.verdict);
        result.push_verdicts(verdict);
        let error = judgement.error;
        result.details.extend(label.map(|it| wire::MoveDetail { index, label: it.into(), error }));
    }
    let incidents = judged
        .incidents
        .into_iter()
        .map(|row| incident(&result.match_id, row, judged.approximate_level));
    (result.shadow_incidents, result.incidents) = incidents.partition(|it| it.shadow);
    result.notes = judged.notes.into_iter().map(|row| note(&result.match_id, row)).collect();
    result.warnings = judged.warnings;
}

fn incident(
    match_id: &str,
    IncidentRow { began_at, incident, .. }: IncidentRow,
    approximate_level: bool,
) -> wire::Incident {
    wire::Incident {
        match_id: match_id.to_owned(),
        player: incident.player,
        number: incident.number,
        rule: incident.rule.label().to_owned(),
        from_timestamp: incident.from,
        to_timestamp: incident.to,
        moves: incident.moves,
        location: incident.location.map(to_wire),
        measured: incident.measured,
        limit: incident.limit,
        unit: incident.unit,
        summary: incident.summary,
        time: Some(began_at.to_proto()),
        shadow: incident.shadow,
        advantage: incident.advantage.map(|it| wire::Advantage {
            attempted: it.attempted,
            gained: it.gained,
            unit: it.unit,
        }),
        held_by: 0,
        approximate_level,
    }
}

fn note(match_id: &str, NoteRow { began_at, note }: NoteRow) -> wire::Note {
    wire::Note {
        match_id: match_id.to_owned(),
        player: note.player,
        number: note.number,
        pattern: note.pattern.label().to_owned(),
        from_timestamp: note.from,
        to_timestamp: note.to,
        count: note.count,
        summary: note.summary,
        time: Some(began_at.to_proto()),
    }
}
