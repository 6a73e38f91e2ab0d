//! Logs, on standard error.

use std::env;
use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

/// The first quotes connection parameters and `.pgpass` lines that it cannot read, and the second
/// webhooks' URLs.
const QUOTE_SECRETS: [&str; 2] = ["sqlx_postgres::options", "reqwest"];

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Starts logging, by `RUST_LOG` or else `default_filter`. Only the first call has an effect.
pub(crate) fn init_tracing(default_filter: &str, format: LogFormat) {
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default_filter));
    let wants_colour = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let coloured = wants_colour && io::stderr().is_terminal();
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        // Otherwise a closed standard error panics whichever task logs next.
        .log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(coloured).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    let _ = tracing_subscriber::registry()
        .with(filter)
        .with(filter_fn(|event| !QUOTE_SECRETS.iter().any(|it| event.target().starts_with(it))))
        .with(lines)
        .try_init();
}
