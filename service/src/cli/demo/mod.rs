//! `surefoot demo`: the service, and a match of bots that reach it as a game server would.

mod next_steps;
mod play;
mod results;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::pin::{Pin, pin};

use anyhow::{Context, bail};
use clap::builder::BoolishValueParser;

use self::play::Fixture;
use self::results::Results;
use super::Outcome;
use super::client::Client;
use super::inputs::LevelSpace;
use super::terminal::{self, Output};
use crate::server::{self, Running};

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
    /// Stop after the match, rather than keep serving.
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

    let shown = unless_stopped(&mut stop, show(&service, fixture, &options)).await;
    if shown.is_ok() && !options.once {
        stop.await;
    }
    let stopped = service.shutdown().await.context("the service did not stop cleanly");
    let outcome = shown?;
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

async fn show(service: &Running, fixture: Fixture, options: &Options) -> anyhow::Result<Outcome> {
    let url = local_url(service.address());
    let client = Client::connect(&url, service.admin_token()).await?;
    let played = fixture.play(&client).await?;
    let results = Results::read_back(&client, played).await?;

    options.output.print(&results)?;
    if !options.once {
        let data_dir = options.service.data_dir.as_deref();
        terminal::tell(next_steps::describe(&url, data_dir, results.first_player()));
    }
    Ok(if results.are_right() { Outcome::Done } else { Outcome::Found })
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
