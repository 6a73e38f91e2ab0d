//! `surefoot report`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
pub(super) use surefoot_audit::parts::Report;
use surefoot_proto::v1::{AuditEdition, AuditFormat, GetAuditRequest, Period};

use super::Outcome;
use super::client::Target;
use super::listing::parse_time;
use super::terminal::{Output, forgive_closed_pipe, one_line, tell};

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
    /// From this time: 2030-01-07, 2030-01-07T18:00Z, or how long ago, as in 90m or 7d.
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<prost_types::Timestamp>,
    /// Up to this time.
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<prost_types::Timestamp>,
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
    target: Target,
    #[command(flatten)]
    output: Output,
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
        match self.format.or_else(by_extension).or(self.output.json.then_some(Format::Json)) {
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
    let Options { player, since, until, path, target, .. } = options;
    let is_ordered = since.zip(until).is_none_or(|(since, until)| since.seconds <= until.seconds);
    ensure!(is_ordered, "--until is before --since; swap them");
    let period = Period { since, until };
    let request = GetAuditRequest { player, period: Some(period), max_incidents: 0 };
    let audit = target.connect().await?.audit(request).await?;
    let file = surefoot_audit::write(audit, period, format, edition)?;

    match path.filter(|path| path.as_os_str() != "-") {
        None => io::stdout().write_all(file.content.as_bytes()).or_else(forgive_closed_pipe)?,
        Some(path) => {
            let path = if path.is_dir() { path.join(file.name) } else { path };
            let name = one_line(&path.display().to_string());
            fs::write(&path, file.content).with_context(|| format!("cannot write {name}"))?;
            tell(format_args!("Wrote {name}"));
        }
    }
    Ok(Outcome::Done)
}
