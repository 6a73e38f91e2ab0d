//! The flags that `serve` and `demo` share.

use std::path::PathBuf;

/// Where the service listens and keeps its data.
///
/// `DATABASE_URL` has no flag, because other users can read a command line.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Options {
    /// Address for gRPC and gRPC-Web. Port 0 picks a free port
    #[arg(long, env = "SUREFOOT_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    pub(crate) listen: String,

    /// Address for /healthz, /readyz and /metrics, which need no token
    #[arg(
        long,
        env = "SUREFOOT_OPS_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:50052"
    )]
    pub(crate) ops_listen: String,

    /// Holds the admin token and, unless DATABASE_URL is set, a private Postgres
    /// [default: ~/.local/share/surefoot]
    #[arg(long, env = "SUREFOOT_DATA_DIR", value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,

    /// Write each match's stream to a file in this directory, for `surefoot check`
    #[arg(long, env = "SUREFOOT_RECORD", value_name = "DIR")]
    pub(crate) record: Option<PathBuf>,
}
