//! The report as one table. It is cut from an edition's JSON, and so cannot hold more than that.

use std::io;

use serde_json::Value;

use crate::parts::one_line;

/// Each kind of row, and the JSON pointer to its object or list. The player's edition lacks some.
const RECORDS: [(&str, &str); 15] = [
    ("summary", ""),
    ("period", "/period"),
    ("incident", "/incidents"),
    ("held_incident", "/held_incidents"),
    ("shadow_incident", "/shadow_incidents"),
    ("note", "/notes"),
    ("fault", "/faults"),
    ("in_favour", "/in_favour"),
    ("corrections", "/corrections/total"),
    ("correction_cause", "/corrections/by_cause"),
    ("peers", "/peers"),
    ("risk_term", "/risk/terms"),
    ("case", "/case"),
    ("step", "/steps"),
    ("match", "/matches"),
];

/// A heading, and the JSON pointers into a record of which the first that leads to a value fills it.
type Column = (&'static str, &'static [&'static str]);

/// After `record` and `player`.
const SHARED_COLUMNS: &[Column] = &[
    ("time", &["/time", "/start_time", "/create_time", "/change_time", "/since"]),
    ("until", &["/until"]),
    ("match_id", &["/match_id"]),
    ("number", &["/number", "/id"]),
    ("label", &["/rule", "/pattern", "/label", "/edition", "/kind"]),
    ("state", &["/decision", "/state"]),
    ("text", &["/summary", "/description", "/reason", ""]),
    ("level", &["/level"]),
    ("build", &["/build"]),
    ("play_time", &["/play_time"]),
    ("moves", &["/moves"]),
    ("clean", &["/verdicts/clean"]),
    ("desync", &["/verdicts/desync"]),
    ("violation", &["/verdicts/violation"]),
    ("unverified", &["/verdicts/unverified"]),
    ("verified_share", &["/verified_share"]),
    ("count", &["/incident_count", "/episodes", "/players", "/count", "/incidents"]),
    ("per_minute", &["/per_minute"]),
    ("round_trip", &["/network/round_trip", "/round_trip"]),
    ("loss", &["/network/loss"]),
    ("longest_silence", &["/network/longest_silence"]),
    ("move_rate", &["/network/move_rate"]),
    ("approximate_level", &["/approximate_level"]),
    ("outcome", &["/outcome"]),
];

pub(crate) const PLAYER_COLUMNS: &[Column] =
    &[("attempted_metres", &["/attempted_metres"]), ("gained_metres", &["/gained_metres"])];

pub(crate) const REVIEWER_COLUMNS: &[Column] = &[
    ("measured", &["/measured"]),
    ("limit", &["/limit"]),
    ("unit", &["/unit"]),
    ("attempted", &["/advantage/attempted"]),
    ("gained", &["/advantage/gained"]),
    ("advantage_unit", &["/advantage/unit"]),
    ("from", &["/from"]),
    ("to", &["/to"]),
    ("x", &["/location/0", "/centre/0"]),
    ("y", &["/location/1", "/centre/1"]),
    ("z", &["/location/2", "/centre/2"]),
    ("held_by", &["/held_by"]),
    ("median_size", &["/median_size"]),
    ("p95_size", &["/p95_size"]),
    ("max_size", &["/max_size"]),
    ("median_per_minute", &["/median_per_minute"]),
    ("p90_per_minute", &["/p90_per_minute"]),
    ("rank", &["/rank"]),
    ("points", &["/risk/score", "/points"]),
    ("author", &["/author"]),
    ("comment", &["/comment"]),
];

pub(crate) fn write(json: &str, own_columns: &[Column]) -> io::Result<String> {
    let report: Value = serde_json::from_str(json)?;
    let columns = || SHARED_COLUMNS.iter().chain(own_columns);
    let player = cell(&report["player"]).unwrap_or_default();

    let mut table = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(vec![]);
    table.write_record(["record", "player"].into_iter().chain(columns().map(|it| it.0)))?;
    for (kind, pointer) in RECORDS {
        let records = match report.pointer(pointer) {
            None | Some(Value::Null) => &[],
            Some(Value::Array(records)) => records.as_slice(),
            Some(record) => std::slice::from_ref(record),
        };
        for record in records {
            let cells = Vec::from_iter(columns().map(|(_, pointers)| {
                pointers.iter().find_map(|it| cell(record.pointer(it)?)).unwrap_or_default()
            }));
            if cells.iter().any(|cell| !cell.is_empty()) {
                table.write_record([kind.to_owned(), player.clone()].into_iter().chain(cells))?;
            }
        }
    }
    let bytes = table.into_inner().map_err(csv::IntoInnerError::into_error)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

fn cell(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(inert(text)),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Text that a spreadsheet will not take for a formula. Some skip blanks before the sign, and some
/// accept its full-width form.
fn inert(text: &str) -> String {
    let text = one_line(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}
