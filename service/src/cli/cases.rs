//! `surefoot case`.

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {}
}
