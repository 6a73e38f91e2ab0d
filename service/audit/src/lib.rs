//! Writes Surefoot's audit report as text, JSON, CSV or one printable HTML file.
//!
//! It has no I/O and no clock, so the service and the command line make the same bytes from the
//! same answer to `GetAudit`.

mod context;
mod document;
mod favour;
mod html;
#[doc(hidden)]
pub mod parts;
mod player;
mod reviewer;
mod sections;
mod spreadsheet;
mod wording;

use std::io;

use serde::Serialize;
use sha2::{Digest, Sha256};
use surefoot_proto::v1::{AuditEdition, AuditFormat, GetAuditResponse, Period};

pub use crate::favour::in_favour;
use crate::parts::{safe_json, safe_lines};
use crate::player::Statement;
use crate::reviewer::Report;
use crate::spreadsheet::{PLAYER_COLUMNS, REVIEWER_COLUMNS};

/// A report, ready to be saved or printed.
#[derive(Debug)]
#[non_exhaustive]
pub struct File {
    /// Safe on any file system and in a header, whatever the player is called.
    pub name: String,
    /// With its character set, if it takes one.
    pub media_type: &'static str,
    /// It holds nothing that a terminal would obey.
    pub content: String,
}

/// Writes one edition of the report that was asked for with `period`.
pub fn write(
    audit: GetAuditResponse,
    period: Period,
    format: AuditFormat,
    edition: AuditEdition,
) -> io::Result<File> {
    use AuditFormat::{Csv, Html, Json, Text, Unspecified};

    let stem = file_stem(audit.report.as_ref().map_or("", |report| &report.player));
    let (edition, content) = match edition {
        AuditEdition::Unspecified | AuditEdition::Reviewer => {
            let report = Report::new(audit, period);
            let content = match format {
                Unspecified | Text => safe_lines(&report.to_string()),
                Json => json(&report)?,
                Csv => spreadsheet::write(&json(&report)?, REVIEWER_COLUMNS)?,
                Html => html::write(&report.document()),
            };
            ("reviewer", content)
        }
        AuditEdition::Player => {
            let statement = Statement::new(audit, period);
            let content = match format {
                Unspecified | Text => statement.document().to_string(),
                Json => json(&statement)?,
                Csv => spreadsheet::write(&json(&statement)?, PLAYER_COLUMNS)?,
                Html => html::write(&statement.document()),
            };
            ("player", content)
        }
    };
    let (extension, media_type) = match format {
        Unspecified | Text => ("txt", "text/plain; charset=utf-8"),
        Json => ("json", "application/json"),
        Csv => ("csv", "text/csv; charset=utf-8"),
        Html => ("html", "text/html; charset=utf-8"),
    };
    Ok(File { name: format!("audit-{stem}-{edition}.{extension}"), media_type, content })
}

fn json(edition: &impl Serialize) -> io::Result<String> {
    Ok(safe_json(&serde_json::to_string_pretty(edition)?) + "\n")
}

/// A name that had to be changed gets part of its hash, so that two players do not share a file.
fn file_stem(player: &str) -> String {
    const LONGEST: usize = 64;
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let stem: String = player.chars().map(plain).take(LONGEST).collect();
    if stem == player {
        return stem;
    }
    format!("{stem}-{}", hex::encode(&Sha256::digest(player)[..4]))
}
