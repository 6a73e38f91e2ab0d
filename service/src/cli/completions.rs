//! `surefoot completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::terminal::forgive_closed_pipe;
use super::{Command, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  surefoot completions bash > ~/.local/share/bash-completion/completions/surefoot
  surefoot completions zsh > ~/.zfunc/_surefoot
  surefoot completions fish > ~/.config/fish/completions/surefoot.fish")]
pub(super) struct Options {
    /// The shell to write it for.
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    // Into memory first, since the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Command::command(), "surefoot", &mut script);
    io::stdout().write_all(&script).or_else(forgive_closed_pipe)?;
    Ok(Outcome::Done)
}
