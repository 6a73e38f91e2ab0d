//! The service.

/// Where the service listens and keeps its data.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Options {}

/// Runs the service until it is told to stop.
pub(crate) fn serve(_options: Options) -> anyhow::Result<()> {
    anyhow::bail!("this build has no service")
}
