//! The command line.

mod agreement;
mod calibrate;
mod cases;
mod check;
mod client;
mod clock_doubts;
mod completions;
mod corrections;
mod demo;
mod evidence;
mod faults;
mod inputs;
mod inspect;
mod listing;
mod load;
mod players;
mod report;
mod risk;
mod simulate;
mod terminal;
mod tokens;
mod upload;
mod verify;
mod watch;
mod webhooks;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::server;

/// Checks player movement for Unreal Engine games.
#[derive(Parser)]
#[command(name = "surefoot", version, after_help = AFTER_HELP)]
enum Command {
    /// Watch the service catch cheating bots, from level upload to audit report.
    Demo(demo::Options),
    /// Run the service.
    #[command(after_help = SERVE_EXAMPLES)]
    Serve {
        #[command(flatten)]
        options: server::Options,
        #[command(flatten)]
        deployment: Box<server::Deployment>,
    },
    /// Print the audit report on a player.
    Report(report::Options),
    /// List players by risk score.
    Risk(risk::Options),
    /// List cases, and decide on them.
    #[command(subcommand)]
    Case(cases::Command),
    /// Export the signed evidence of an incident.
    #[command(subcommand)]
    Evidence(evidence::Command),
    /// Check an evidence bundle and judge it again, with no service or database.
    Verify(verify::Options),
    /// Print incidents as they are found.
    Watch(watch::Options),
    /// Sum up or list the corrections that honest play explains.
    Corrections(corrections::Options),
    /// Show how well the game server's outcomes agree with the reference.
    Agreement(agreement::Options),
    /// List and decide on faults in levels and profiles, which hold incidents back.
    #[command(subcommand)]
    Faults(faults::Command),
    /// Judge a move log or a recording, with no service or database.
    Check(check::Options),
    /// Compare the simulation with a game's honest play, and propose a profile.
    Calibrate(calibrate::Options),
    /// Replay a move log, and print where each move ends.
    Simulate(simulate::Options),
    /// Stream many matches to a service, and measure how it keeps up.
    Load(load::Options),
    /// Inspect or upload level collision.
    #[command(subcommand)]
    Level(LevelCommand),
    /// Upload movement profiles.
    #[command(subcommand)]
    Profile(ProfileCommand),
    /// Make, list and revoke tokens.
    #[command(subcommand)]
    Token(tokens::Command),
    /// Have incidents posted to a URL or a Discord channel.
    #[command(subcommand)]
    Webhook(webhooks::Command),
    /// Erase a player's data, or keep it from expiring.
    #[command(subcommand)]
    Player(players::Command),
    /// Print the script that completes these commands in a shell.
    Completions(completions::Options),
}

#[derive(Subcommand)]
enum LevelCommand {
    /// Read a level file, and print its size, bounds and identity.
    Inspect(inspect::Options),
    /// Send a level file to the service.
    Upload(upload::LevelOptions),
}

#[derive(Subcommand)]
enum ProfileCommand {
    /// Send a profile to the service.
    Upload(upload::ProfileOptions),
}

const AFTER_HELP: &str = "\
Examples:
  surefoot demo
  surefoot check --level arena.glb moves.csv

Exit status: 0 done and nothing found, 1 incidents found, 2 bad input or usage.";

const SERVE_EXAMPLES: &str = "\
Examples:
  surefoot serve
  surefoot serve --record recordings
  DATABASE_URL=postgres://surefoot@db/surefoot surefoot serve --listen 0.0.0.0:50051";

/// How a command ended, if it could do its work.
#[derive(Clone, Copy)]
enum Outcome {
    Done,
    /// It found incidents, or the demo judged a bot wrongly.
    Found,
}

/// The commands, where the help of a group has the first example of each of its members.
fn grammar() -> clap::Command {
    Command::command().mut_subcommands(|group| {
        let examples = group.get_subcommands().filter_map(|member| {
            let help = member.get_after_help()?.to_string();
            help.lines().find(|line| line.starts_with("  surefoot ")).map(str::to_owned)
        });
        match Vec::from_iter(examples).join("\n") {
            none if none.is_empty() => group,
            examples => group.after_help(format!("Examples:\n{examples}")),
        }
    })
}

pub(crate) fn run() -> ExitCode {
    let command = Command::from_arg_matches(&grammar().get_matches());
    let outcome = match command.unwrap_or_else(|error| error.exit()) {
        Command::Demo(options) => block_on(demo::run(options)),
        Command::Serve { options, deployment } => {
            server::serve(options, *deployment).map(|()| Outcome::Done)
        }
        Command::Watch(options) => block_on(watch::run(options)),
        Command::Token(command) => block_on(tokens::run(command)),
        Command::Webhook(command) => block_on(webhooks::run(command)),
        Command::Player(command) => block_on(players::run(command)),
        Command::Report(options) => block_on(report::run(options)),
        Command::Case(command) => block_on(cases::run(command)),
        Command::Evidence(command) => block_on(evidence::run(command)),
        Command::Verify(options) => verify::run(&options),
        Command::Risk(options) => block_on(risk::run(options)),
        Command::Corrections(options) => block_on(corrections::run(options)),
        Command::Agreement(options) => block_on(agreement::run(options)),
        Command::Faults(command) => block_on(faults::run(command)),
        Command::Check(options) => check::run(&options),
        Command::Calibrate(options) => calibrate::run(&options),
        Command::Simulate(options) => simulate::run(&options),
        Command::Load(options) => block_on(load::run(options)),
        Command::Level(LevelCommand::Inspect(options)) => inspect::run(&options),
        Command::Level(LevelCommand::Upload(options)) => block_on(upload::level(options)),
        Command::Profile(ProfileCommand::Upload(options)) => block_on(upload::profile(options)),
        Command::Completions(options) => completions::run(&options),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Found) => ExitCode::from(1),
        Err(error) => {
            terminal::tell(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<Outcome>>) -> anyhow::Result<Outcome> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(command);
    // Dropping the runtime would wait for an import that Ctrl-C has made pointless.
    runtime.shutdown_background();
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut pending = vec![grammar()];
        while let Some(command) = pending.pop() {
            pending.extend(command.get_subcommands().cloned());
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> =
                help.lines().filter_map(|line| line.split_once(" surefoot ")).collect();
            assert!(!examples.is_empty(), "{}", command.get_name());
            for (_, arguments) in examples {
                let words = ["surefoot"].into_iter().chain(arguments.split(' '));
                let parsed = Command::try_parse_from(words.take_while(|&word| word != ">"));
                assert!(parsed.is_ok(), "surefoot {arguments}");
            }
        }
    }
}
