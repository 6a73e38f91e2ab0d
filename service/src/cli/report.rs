//! `surefoot report`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::ensure;
use surefoot_proto::v1::{self, AuditEdition, AuditFormat, GetAuditRequest};

use super::Outcome;
use super::client::Query;
use super::listing::{Period, save};
use super::terminal::forgive_closed_pipe;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 0 whether or not the player has incidents.

Examples:
  surefoot report 76561198000000042
  surefoot report alice --server http://surefoot.internal:50051 --json
  surefoot report alice --since 30d --edition player --output appeal.html")]
pub(super) struct Options {
    /// The player's account id.
    player: String,
    #[command(flatten)]
    period: Period,
    /// The report's form [default: what --output's extension or --json says, or else text].
    #[arg(long)]
    format: Option<Format>,
    /// Whom the report is for.
    #[arg(long, default_value = "reviewer")]
    edition: Edition,
    /// Write to this file, or into this directory, rather than to standard output.
    #[arg(long = "output", value_name = "FILE")]
    path: Option<PathBuf>,
    #[command(flatten)]
    query: Query,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    Csv,
    #[value(alias = "htm")]
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Edition {
    /// Everything.
    Reviewer,
    /// Without thresholds or other people.
    Player,
}

impl Options {
    fn format(&self) -> AuditFormat {
        let by_extension =
            || clap::ValueEnum::from_str(self.path.as_ref()?.extension()?.to_str()?, true).ok();
        match self.format.or_else(by_extension).or(self.query.output.json.then_some(Format::Json)) {
            None | Some(Format::Text) => AuditFormat::Text,
            Some(Format::Json) => AuditFormat::Json,
            Some(Format::Csv) => AuditFormat::Csv,
            Some(Format::Html) => AuditFormat::Html,
        }
    }
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let format = options.format();
    let edition = match options.edition {
        Edition::Reviewer => AuditEdition::Reviewer,
        Edition::Player => AuditEdition::Player,
    };
    let Options { player, period, path, query, .. } = options;
    let period @ v1::Period { since, until } = v1::Period::from(period);
    let is_ordered = since.zip(until).is_none_or(|(since, until)| since.seconds <= until.seconds);
    ensure!(is_ordered, "--until is before --since; swap them");
    let request = GetAuditRequest { player, period: Some(period), max_incidents: 0 };
    let audit = query.target.connect().await?.audit(request).await?;
    let file = surefoot_audit::write(audit, period, format, edition)?;

    match path.filter(|path| path.as_os_str() != "-") {
        None => io::stdout().write_all(file.content.as_bytes()).or_else(forgive_closed_pipe)?,
        Some(path) => {
            let path = if path.is_dir() { path.join(file.name) } else { path };
            save(&path, file.content.as_bytes())?;
        }
    }
    Ok(Outcome::Done)
}
