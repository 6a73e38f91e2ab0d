//! `surefoot player`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, convert_all, counted, utc};
use surefoot_proto::v1;
use surefoot_proto::v1::privacy_service_client::PrivacyServiceClient;

use super::Outcome;
use super::client::{Query, Target};
use super::listing::{Listing, Paging};
use super::terminal::tell;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Delete all that the database holds on a player. It cannot be undone.
    #[command(after_help = "Examples:\n  surefoot player erase ibex")]
    Erase {
        /// The player's account id.
        player: String,
        #[command(flatten)]
        query: Query,
    },
    /// Keep a player's data from expiring and from being erased, as for an open case.
    #[command(after_help = "Examples:\n  surefoot player hold ibex --reason appeal")]
    Hold {
        /// The player's account id.
        player: String,
        /// Why. It is listed with the hold.
        #[arg(long, value_name = "TEXT")]
        reason: String,
        #[command(flatten)]
        target: Target,
    },
    /// List the holds.
    #[command(after_help = "Examples:\n  surefoot player holds")]
    Holds {
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        query: Query,
    },
    /// End a player's hold.
    #[command(after_help = "Examples:\n  surefoot player release ibex")]
    Release {
        /// The player's account id.
        player: String,
        #[command(flatten)]
        target: Target,
    },
}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    let (Command::Erase { query: Query { target, .. }, .. }
    | Command::Holds { query: Query { target, .. }, .. }
    | Command::Hold { target, .. }
    | Command::Release { target, .. }) = &command;
    let client = target.connect().await?;
    let mut service = PrivacyServiceClient::new(client.channel());
    match command {
        Command::Erase { player, query } => {
            let request = client.signed(v1::ErasePlayerRequest { player: player.clone() });
            let v1::ErasePlayerResponse { rows, open_matches } =
                client.unpack(service.erase_player(request).await)?;
            query.output.print(&Erased { player, rows, open_matches })?;
        }
        Command::Hold { player, reason, .. } => {
            let request = client.signed(v1::PlaceHoldRequest { player: player.clone(), reason });
            client.unpack(service.place_hold(request).await)?;
            tell(format_args!("Holding the data of {player:?}"));
        }
        Command::Holds { paging, query } => {
            let (page_size, page_token) = paging.into_request();
            let request = client.signed(v1::ListHoldsRequest { page_size, page_token });
            let page = client.unpack(service.list_holds(request).await)?;
            let holds = Holds { holds: convert_all(page.holds) };
            query.output.print(&Listing::new(holds, page.next_page_token))?;
        }
        Command::Release { player, .. } => {
            let request = client.signed(v1::ReleaseHoldRequest { player: player.clone() });
            client.unpack(service.release_hold(request).await)?;
            tell(format_args!("Released the hold on {player:?}"));
        }
    }
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Erased {
    player: String,
    rows: u64,
    open_matches: u64,
}

impl fmt::Display for Erased {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { player, rows, open_matches } = self;
        if *rows == 0 {
            return writeln!(out, "Nothing was stored of {player:?}; check the id");
        }
        writeln!(out, "Erased {} of {player:?}", counted(*rows, "row"))?;
        if *open_matches > 0 {
            writeln!(out, "What their open matches write of them will be erased as it comes")?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Holds {
    holds: Vec<Hold>,
}

#[derive(Serialize)]
struct Hold {
    player: String,
    author: String,
    place_time: String,
    reason: String,
}

impl From<v1::Hold> for Hold {
    fn from(v1::Hold { player, reason, author, place_time }: v1::Hold) -> Self {
        Self { player, author, place_time: place_time.and_then(utc).unwrap_or_default(), reason }
    }
}

impl fmt::Display for Holds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.holds.is_empty() {
            return writeln!(out, "No holds");
        }
        let mut table = Table::new(b"<<<<");
        table.row(["Player", "By", "Since", "Reason"]);
        for Hold { player, author, place_time, reason } in &self.holds {
            table.row([player, author, place_time, reason]);
        }
        table.fmt(out)
    }
}
