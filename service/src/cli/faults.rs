//! `surefoot faults`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Fault, convert_all};
use surefoot_proto::v1::{self, FaultDecision};

use super::Outcome;
use super::client::Query;
use super::listing::{Listing, Paging, Venue};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the places and modes where Surefoot seems to be wrong, newest first.
    #[command(after_help = "\
Examples:
  surefoot faults list
  surefoot faults list --level dock --review --json")]
    List(ListOptions),
    /// Say that a fault is real, so that it holds its incidents back for good.
    #[command(after_help = "Examples:\n  surefoot faults confirm 3 --comment crate-not-exported")]
    Confirm(DecideOptions),
    /// Say that a fault is not real, so that its incidents count.
    #[command(after_help = "Examples:\n  surefoot faults dismiss 3")]
    Dismiss(DecideOptions),
    /// Take a decision back, so that the evidence decides again.
    #[command(after_help = "Examples:\n  surefoot faults withdraw 3")]
    Withdraw(DecideOptions),
}

#[derive(clap::Args)]
pub(super) struct ListOptions {
    #[command(flatten)]
    venue: Venue,
    /// Weigh the latest evidence first, rather than wait for the service to do so.
    #[arg(long)]
    review: bool,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    query: Query,
}

#[derive(clap::Args)]
pub(super) struct DecideOptions {
    /// The fault's number, from `surefoot faults list`.
    id: u64,
    /// Why. It is shown with the fault.
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
    #[command(flatten)]
    query: Query,
}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::List(options) => list(options).await,
        Command::Confirm(options) => decide(options, FaultDecision::Confirm).await,
        Command::Dismiss(options) => decide(options, FaultDecision::Dismiss).await,
        Command::Withdraw(options) => decide(options, FaultDecision::Withdraw).await,
    }?;
    Ok(Outcome::Done)
}

async fn list(options: ListOptions) -> anyhow::Result<()> {
    let client = options.query.target.connect().await?;
    if options.review {
        client.review_faults().await?;
    }
    let (page_size, page_token) = options.paging.into_request();
    let (level, build) = options.venue.into_request();
    let page = client.faults(v1::ListFaultsRequest { level, build, page_size, page_token }).await?;
    let faults = Faults { faults: convert_all(page.faults) };
    options.query.output.print(&Listing::new(faults, page.next_page_token))
}

async fn decide(options: DecideOptions, decision: FaultDecision) -> anyhow::Result<()> {
    let comment = options.comment.unwrap_or_default();
    let request = v1::DecideFaultRequest { id: options.id, decision: decision.into(), comment };
    let fault = options.query.target.connect().await?.decide_fault(request).await?;
    options.query.output.print(&Fault::from(fault))
}

#[derive(Serialize)]
struct Faults {
    faults: Vec<Fault>,
}

impl fmt::Display for Faults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.faults.is_empty() {
            return writeln!(out, "No faults");
        }
        out.write_str(&Vec::from_iter(self.faults.iter().map(Fault::to_string)).join("\n"))
    }
}
