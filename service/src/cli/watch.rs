//! `surefoot watch`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Incident, list_incidents};
use surefoot_proto::v1;
use surefoot_proto::v1::watch_service_client::WatchServiceClient;

use super::Outcome;
use super::client::Query;
use super::terminal::{one_line, tell};
use crate::server::closed_output;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  surefoot watch\n  surefoot watch --after 0 --all --json")]
pub(super) struct Options {
    /// Start after this position. 0 is the oldest of the last 7 days [default: now].
    #[arg(long, value_name = "POSITION")]
    after: Option<u64>,
    /// Include incidents that are in shadow or held back.
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    query: Query,
}

pub(super) async fn run(Options { after, all, query }: Options) -> anyhow::Result<Outcome> {
    let client = query.target.connect().await?;
    let request = client.signed(v1::WatchIncidentsRequest { after, all });
    let mut service = WatchServiceClient::new(client.channel());
    let mut feed = client.unpack(service.watch_incidents(request).await)?;
    let mut last = after.unwrap_or_default();
    loop {
        let next = tokio::select! {
            next = feed.message() => next,
            () = closed_output() => break,
        };
        let next = next.map_err(|status| {
            tell(format_args!("To go on from here, add --after {last}"));
            client.explain(&status)
        })?;
        let Some(v1::WatchIncidentsResponse { position, incident }) = next else { break };
        last = position;
        if let Some(incident) = incident
            && !query.output.print_next(&Entry::new(position, incident))?
        {
            break;
        }
    }
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Entry {
    position: u64,
    player: String,
    shadow: bool,
    held_by: Option<u64>,
    #[serde(flatten)]
    incident: Incident,
}

impl Entry {
    fn new(position: u64, incident: v1::Incident) -> Self {
        let (player, shadow) = (incident.player.clone(), incident.shadow);
        let held_by = Some(incident.held_by).filter(|&fault| fault != 0);
        Self { position, player, shadow, held_by, incident: incident.into() }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}. {}", self.position, one_line(&self.player))?;
        match (self.shadow, self.held_by) {
            (true, _) => writeln!(out, " (in shadow)"),
            (_, Some(fault)) => writeln!(out, " (held back by fault {fault})"),
            _ => writeln!(out),
        }?;
        list_incidents(out, std::slice::from_ref(&self.incident))
    }
}
