//! Results to standard output; progress and warnings to standard error.
//!
//! Player names and file contents are other people's text. Everything leaves through here, so that
//! none of it can steer the terminal.

mod progress;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Context;
use clap::builder::BoolishValueParser;
use serde::Serialize;
pub(super) use surefoot_audit::parts::one_line;
use surefoot_audit::parts::{safe_json, safe_lines};

pub(super) use self::progress::{progress, show, spinner};

/// The choice between a result for people and one for scripts.
#[derive(clap::Args)]
pub(super) struct Output {
    /// Print JSON.
    #[arg(long, env = "SUREFOOT_JSON", value_parser = BoolishValueParser::new())]
    pub(super) json: bool,
}

impl Output {
    pub(super) fn print(&self, result: &(impl Serialize + Display)) -> anyhow::Result<()> {
        self.write(result, serde_json::to_string_pretty).or_else(forgive_closed_pipe)
    }

    /// Prints one of many results, whose JSON is then on one line. Says whether anybody still reads.
    pub(super) fn print_next(&self, result: &(impl Serialize + Display)) -> anyhow::Result<bool> {
        match self.write(result, serde_json::to_string) {
            Ok(()) => Ok(true),
            Err(error) => forgive_closed_pipe(error).map(|()| false),
        }
    }

    fn write<T: Display>(
        &self,
        result: &T,
        as_json: fn(&T) -> serde_json::Result<String>,
    ) -> io::Result<()> {
        let text =
            if self.json { safe_json(&as_json(result)?) } else { safe_lines(&result.to_string()) };
        writeln!(io::stdout(), "{}", text.trim_end())
    }
}

/// A closed standard output only means that its reader has seen enough.
pub(super) fn forgive_closed_pipe(error: io::Error) -> anyhow::Result<()> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error).context("cannot write to standard output"),
    }
}

/// Writes a line to standard error.
pub(super) fn tell(message: impl Display) {
    // If standard error is closed, there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{}", safe_lines(&message.to_string()));
}

pub(super) fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}
