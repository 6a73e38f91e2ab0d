//! The command line.

use std::process::ExitCode;

use clap::Parser;

use crate::server;

/// Checks player movement for Unreal Engine games.
#[derive(Parser)]
#[command(name = "surefoot", version)]
enum Command {
    /// Run the service.
    Serve(server::Options),
}

pub(crate) fn run() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(options) => server::serve(options),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
