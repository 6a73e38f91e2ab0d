//! The `surefoot` command.

mod cli;
mod server;

fn main() -> std::process::ExitCode {
    cli::run()
}
