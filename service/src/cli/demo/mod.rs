//! `surefoot demo`: the service, and matches of bots that reach it as a game server would.

mod guest;
mod next_steps;
mod play;
mod results;
mod reviews;
mod season;
mod streaming;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::time::Duration;

use anyhow::{Context, bail};
use clap::builder::BoolishValueParser;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::play::{Fixture, Played};
use self::results::Results;
use self::season::Season;
use super::Outcome;
use super::client::Client;
use super::inputs::LevelSpace;
use super::terminal::{self, Output};
use crate::server::{self, Running};

/// How long after Ctrl-C the matches in play get to end, rather than be left open.
const FINAL_WHISTLE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if a cheat was missed or an honest bot accused.

Examples:
  surefoot demo
  surefoot demo --once --json --seed 7
  surefoot demo --level dungeon.obj --axes y-up-m")]
#[group(skip)]
pub(super) struct Options {
    #[command(flatten)]
    service: server::Options,
    /// The level to play on: glTF, GLB, OBJ, native JSON or .sflevel [default: a generated arena].
    #[arg(long, env = "SUREFOOT_LEVEL", value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    space: LevelSpace,
    /// Decides everything that the bots leave to chance.
    #[arg(long, env = "SUREFOOT_SEED", value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after the first match, rather than keep playing and serving.
    #[arg(long, env = "SUREFOOT_ONCE", value_parser = BoolishValueParser::new())]
    once: bool,
    #[command(flatten)]
    output: Output,
}

pub(super) async fn run(options: Options) -> anyhow::Result<Outcome> {
    server::init_tracing("warn", Default::default());
    // First, so that a bad level is refused before there is a database to stop.
    let fixture = Fixture::new(options.level.as_deref(), &options.space, options.seed)?;

    terminal::tell("Starting the service and its database");
    let mut stop = pin!(server::stop_signal());
    let service = unless_stopped(&mut stop, server::start(options.service.clone())).await?;

    let outcome = async {
        let shown = tokio::select! {
            shown = unless_stopped(&mut stop, show(&service, fixture, &options)) => shown?,
            // With --once, the exit status is still worth playing for.
            () = server::closed_output(), if !options.once => return Ok(Outcome::Done),
        };
        if !options.once {
            let stop = async {
                tokio::select! {
                    () = stop => {}
                    () = server::closed_output() => {}
                }
            };
            keep_playing(&shown, &options, stop).await?;
        }
        anyhow::Ok(if shown.results.are_right() { Outcome::Done } else { Outcome::Found })
    }
    .await;
    let stopped = service.shutdown().await.context("the service did not stop cleanly");
    let outcome = outcome?;
    stopped.map(|()| outcome)
}

async fn unless_stopped<T>(
    stop: &mut Pin<&mut impl Future<Output = ()>>,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    tokio::select! {
        // Polling `stop` is what catches the signals, so it comes before any work is begun.
        biased;
        () = stop => bail!("stopped before the match was judged"),
        done = work => done,
    }
}

/// The first match, once its results are printed.
struct Shown {
    url: String,
    admin: Client,
    played: Played,
    results: Results,
}

async fn show(service: &Running, fixture: Fixture, options: &Options) -> anyhow::Result<Shown> {
    let url = local_url(service.address());
    let admin = Client::connect(&url, service.admin_token()).await?;
    let played = fixture.play(&admin, if options.once { "" } else { season::STABLE.name }).await?;
    let results = Results::read_back(&admin, &played).await?;
    options.output.print(&results)?;
    Ok(Shown { url, admin, played, results })
}

/// Gives the dashboard a history and a live match, and prints the way in. Returns after `stop`.
async fn keep_playing(
    Shown { url, admin, played, results }: &Shown,
    options: &Options,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let stopping = CancellationToken::new();
    let season = Season::after(played, admin, stopping.clone());
    let welcome = async {
        let token = guest::admit(admin).await?;
        season.play_history().await.context("cannot play the earlier matches")?;
        let analyst = Client::connect(url, &token).await?;
        let reviews = reviews::review(&analyst, season.retired_cheaters());
        if let Some(Err(error)) = stopping.run_until_cancelled(reviews).await {
            // The rest is still worth a look.
            terminal::warn(format_args!("cannot review the demo's cases: {error:#}"));
        }
        if !stopping.is_cancelled() {
            let data_dir = options.service.data_dir.as_deref();
            terminal::tell(next_steps::describe(url, data_dir, results.first_player(), &token));
        }
        anyhow::Ok(())
    };
    // Statistics trail play, so the live match begins at once, to have some when the link is opened.
    let mut work = pin!(async {
        let welcome = async { welcome.await.inspect_err(|_| stopping.cancel()) };
        tokio::join!(season.play_live(), welcome).1
    });
    let done = tokio::select! {
        done = &mut work => done,
        () = stop => {
            stopping.cancel();
            _ = timeout(FINAL_WHISTLE, work).await;
            Ok(())
        }
    };
    // If this fails, the next run does it.
    _ = timeout(FINAL_WHISTLE, guest::dismiss(admin)).await;
    done
}

/// The URL at which this machine reaches a service that listens on `address`.
fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        let loopback = match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        };
        address.set_ip(loopback);
    }
    format!("http://{address}")
}
