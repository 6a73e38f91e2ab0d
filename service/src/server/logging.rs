//! Logs, on standard error.

use std::env;
use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

/// This module quotes connection parameters and `.pgpass` lines that it cannot read.
const QUOTES_PASSWORDS: &str = "sqlx_postgres::options";

/// Starts logging, by `RUST_LOG` or else `default_filter`. Only the first call has an effect.
pub(crate) fn init_tracing(default_filter: &str) {
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default_filter));
    let coloured = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(coloured)
        .with_target(false)
        // Otherwise a closed standard error panics whichever task logs next.
        .log_internal_errors(false);
    let _ = tracing_subscriber::registry()
        .with(filter)
        .with(filter_fn(|event| !event.target().starts_with(QUOTES_PASSWORDS)))
        .with(lines)
        .try_init();
}
