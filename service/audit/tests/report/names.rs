//! Other people's text stays text.

use std::collections::BTreeSet;

use serde_json::Value;
use surefoot_proto::v1::*;

use crate::formats::rows;
use crate::sample::{EDITIONS, FORMATS, audit, report_in, written};

const NAMES: [&str; 14] = [
    "</title></style><script>alert(1)</script>",
    "\"><img src=x onerror='alert(1)'>",
    "=HYPERLINK(\"x\",\"y\")",
    "+1+1",
    "-1+1",
    "@SUM(A1)",
    "\t=1+1",
    "  =1+1",
    "a,\"b\"\r\nsummary,forged",
    "\u{1b}[2J\u{1b}]0;owned\u{7}\u{9b}31m",
    "\u{202e}lmth.exe\u{2066}\u{200f}",
    "../../etc/passwd",
    "..\\..\\CON",
    "Ζωή ☃",
];

/// A report with `name` wherever a game, a player or a reviewer chooses the text.
fn all_called(name: &str) -> GetAuditResponse {
    let mut audit = audit();
    let report = report_in(&mut audit);
    let mut texts = vec![&mut report.player];
    for it in report.incidents.iter_mut().chain(&mut report.held_incidents) {
        texts.extend([&mut it.match_id, &mut it.summary, &mut it.rule, &mut it.unit]);
    }
    for it in &mut report.matches {
        texts.extend([&mut it.match_id, &mut it.level, &mut it.build]);
    }
    for it in &mut report.faults {
        texts.extend([&mut it.level, &mut it.comment]);
    }
    texts.push(&mut report.notes[0].match_id);
    texts.push(&mut report.risk.as_mut().unwrap().terms[0].match_id);
    texts.push(&mut report.corrections.as_mut().unwrap().by_cause[0].label);
    texts.into_iter().for_each(|text| *text = name.to_owned());
    (audit.steps[2].author, audit.steps[2].reason) = (name.to_owned(), name.to_owned());
    audit
}

#[test]
fn no_format_holds_what_a_terminal_obeys_or_what_reorders_a_line() {
    let steers = |c: char| c.is_control() && c != '\n' || "\u{202e}\u{2066}\u{200f}".contains(c);
    for name in NAMES {
        for (format, edition) in
            FORMATS.into_iter().flat_map(|it| EDITIONS.map(|edition| (it, edition)))
        {
            let file = written(&all_called(name), format, edition);
            let file = if format == AuditFormat::Csv { file.replace("\r\n", "\n") } else { file };
            assert!(!file.contains(steers), "{name:?} in {format:?}");
            assert!(!file.contains("\nsummary,forged"), "{name:?} in {format:?}");
        }
    }
}

#[test]
fn a_name_adds_no_element_or_attribute_to_the_page() {
    let tags = |name, edition| {
        let page = written(&all_called(name), AuditFormat::Html, edition);
        let tags = page.split('<').skip(1).map(|it| it.split_once('>').unwrap().0.to_owned());
        // A cell's classes depend on its text's length.
        BTreeSet::from_iter(tags.filter(|tag| !tag.starts_with("td class=")))
    };
    for edition in EDITIONS {
        for name in NAMES {
            assert_eq!(tags(name, edition), tags("plain", edition), "{name:?}");
        }
        let page = written(&all_called("<b>&"), AuditFormat::Html, edition);
        assert!(page.contains("<h1><bdi>&lt;b&gt;&amp;</bdi></h1>"));
    }
}

#[test]
fn no_cell_is_a_formula_and_no_row_is_forged() {
    for edition in EDITIONS {
        for name in NAMES {
            let table = rows(&all_called(name), edition);
            assert_eq!(table.len(), rows(&audit(), edition).len());
            for cell in table.iter().flat_map(|row| row.values()) {
                let has_sign = cell.trim_start().starts_with(['=', '+', '-', '@']);
                assert!(!has_sign || cell.parse::<f64>().is_ok(), "{cell:?}");
            }
        }
        assert_eq!(rows(&all_called("=1,\"2\""), edition)[0]["player"], "'=1,\"2\"");
    }
}

#[test]
fn json_gives_a_name_back_exactly() {
    for (name, edition) in NAMES.into_iter().flat_map(|it| EDITIONS.map(|edition| (it, edition))) {
        let json = written(&all_called(name), AuditFormat::Json, edition);
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["player"], name);
    }
}

#[test]
fn each_player_has_a_plain_file_name_of_their_own() {
    let file_name = |player: &str| {
        let (audit, period) = (all_called(player), Period::default());
        surefoot_audit::write(audit, period, AuditFormat::Html, AuditEdition::Player).unwrap().name
    };
    assert_eq!(file_name("eve_2"), "audit-eve_2-player.html");
    let long = "x".repeat(256);
    let names = BTreeSet::from_iter(NAMES.into_iter().chain([&*long]).map(file_name));
    assert_eq!(names.len(), NAMES.len() + 1);
    for name in names {
        let stem = name.strip_suffix(".html").unwrap();
        let is_plain = stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        assert!(is_plain && name.len() < 100, "{name}");
    }
}
