//! `surefoot load`: many copies of one match, streamed to a service to see what it can take.

mod results;
mod sender;
mod traffic;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use clap::value_parser;
use tokio::task::JoinSet;
use tokio::time::Instant;

use self::results::Tally;
use self::sender::Sender;
use self::traffic::Traffic;
use super::Outcome;
use super::client::Query;
use super::terminal;

/// Each match has a connection, and a process may seldom open many more.
const MOST_MATCHES: u32 = 1_000;

/// Matches begin over this long, so that their batches and commits do not all come at once.
const RAMP: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(after_help = "\
The service stores these matches like any others, under names that begin with \"load-\". Give it a
database that you can throw away.

Examples:
  surefoot load --players 1000 --seconds 30
  surefoot load --players 5000 --unpaced --json match.sfrec")]
#[group(skip)]
pub(super) struct Options {
    /// The match to copy [default: a minute of 64 honest bots at 60 Hz].
    #[arg(value_name = "RECORDING")]
    recording: Option<PathBuf>,
    /// How many play at once, rounded up to whole matches.
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..))]
    players: u32,
    /// How long to go on. A match that ends is followed by another, with new players.
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// Send as fast as the service answers, rather than in real time.
    #[arg(long)]
    unpaced: bool,
    #[command(flatten)]
    query: Query,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    let client = options.query.target.connect().await?;
    let traffic = Arc::new(match &options.recording {
        Some(path) => Traffic::recorded(path)?,
        None => Traffic::of_bots()?,
    });
    let matches = options.players.div_ceil(traffic.players);
    ensure!(
        matches <= MOST_MATCHES,
        "{} players make {matches} matches of {}, and the limit is {MOST_MATCHES}; run several \
         of these commands, or copy a larger match",
        options.players,
        traffic.players
    );
    traffic.upload(&client).await?;

    let run = jiff::Timestamp::now().strftime("%y%m%d%H%M%S%3f").to_string();
    let mut senders = Vec::new();
    for number in 0..matches {
        senders.push(Sender {
            client: options.query.target.connect().await?,
            traffic: Arc::clone(&traffic),
            name: format!("load-{run}-{number}"),
            is_paced: !options.unpaced,
        });
    }

    let players = matches * traffic.players;
    terminal::tell(format_args!("Streaming {players} players for {} s", options.seconds));
    let (began, length) = (Instant::now(), Duration::from_secs(options.seconds.into()));
    let ramp = if options.unpaced { Duration::ZERO } else { RAMP };
    let (mut playing, mut delays) = (JoinSet::new(), Duration::ZERO);
    for (number, sender) in (0..).zip(senders) {
        // Steps of the golden ratio are spread evenly within any shorter period too.
        let start = began + ramp.mul_f64((f64::from(number) * 0.618_034).fract());
        delays += start - began;
        playing.spawn(sender.play(start..start + length));
    }
    let mut tally = Tally::new()?;
    let mut ends = Duration::ZERO;
    while let Some(played) = playing.join_next().await {
        tally.merge(&played??)?;
        ends += began.elapsed();
    }
    // How long a stream lasted, on average.
    let seconds = ends.saturating_sub(delays) / matches;
    options.query.output.print(&tally.results(players, seconds))?;
    Ok(Outcome::Done)
}
