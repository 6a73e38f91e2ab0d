//! `surefoot corrections`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Corrections, Table, convert_all, coordinates, place, utc};
use surefoot_proto::v1;

use super::Outcome;
use super::client::Query;
use super::listing::{Listing, Paging, Period, Venue};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  surefoot corrections --level dock --since 24h
  surefoot corrections --build 1.4 --cause geometry --list --json")]
#[group(skip)]
#[command(mut_arg("limit", |it| it.requires("list")), mut_arg("page", |it| it.requires("list")))]
pub(super) struct Options {
    /// Only this player's.
    #[arg(long, value_name = "ID")]
    player: Option<String>,
    /// Only in this match.
    #[arg(long = "match", value_name = "ID")]
    match_id: Option<String>,
    #[command(flatten)]
    venue: Venue,
    /// Only in this movement mode, such as falling or custom:1.
    #[arg(long)]
    mode: Option<String>,
    /// Only with this cause, such as packet_loss.
    #[arg(long)]
    cause: Option<String>,
    #[command(flatten)]
    period: Period,
    /// List the episodes, newest first, rather than sum them up.
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    query: Query,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let (level, build) = options.venue.into_request();
    let filter = v1::GetCorrectionStatisticsRequest {
        player: options.player.unwrap_or_default(),
        match_id: options.match_id.unwrap_or_default(),
        level,
        build,
        period: Some(options.period.into()),
        mode: options.mode.unwrap_or_default(),
        cause: options.cause.unwrap_or_default(),
    };
    let client = options.query.target.connect().await?;
    if options.list {
        let (page_size, page_token) = options.paging.into_request();
        let request = v1::ListCorrectionsRequest { filter: Some(filter), page_size, page_token };
        let page = client.list_corrections(request).await?;
        let episodes = Episodes { episodes: convert_all(page.corrections) };
        options.query.output.print(&Listing::new(episodes, page.next_page_token))?;
    } else {
        options
            .query
            .output
            .print(&Corrections::from(client.correction_statistics(filter).await?))?;
    }
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Episodes {
    episodes: Vec<Episode>,
}

#[derive(Serialize)]
struct Episode {
    time: Option<String>,
    player: String,
    match_id: String,
    level: String,
    build: String,
    cause: String,
    mode: String,
    size: f64,
    snapped: bool,
    location: [f64; 3],
    from: f32,
    to: f32,
    moves: u32,
}

impl From<v1::Correction> for Episode {
    fn from(episode: v1::Correction) -> Self {
        Self {
            time: episode.time.and_then(utc),
            player: episode.player,
            match_id: episode.match_id,
            level: episode.level,
            build: episode.build,
            cause: episode.cause,
            mode: episode.mode,
            size: episode.size,
            snapped: episode.snapped,
            location: coordinates(episode.location.unwrap_or_default()),
            from: episode.from_timestamp,
            to: episode.to_timestamp,
            moves: episode.moves,
        }
    }
}

impl fmt::Display for Episodes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.episodes.is_empty() {
            return writeln!(out, "No corrections");
        }
        let mut table = Table::new(b"<<<<><<<");
        table.row(["Time", "Player", "Cause", "Mode", "Size", "Snap", "Level", "Place"]);
        for episode in &self.episodes {
            table.row([
                episode.time.as_deref().unwrap_or_default(),
                &episode.player,
                &episode.cause,
                &episode.mode,
                &format!("{:.1} cm", episode.size),
                if episode.snapped { "yes" } else { "no" },
                &episode.level,
                &place(episode.location),
            ]);
        }
        write!(out, "{table}")
    }
}
