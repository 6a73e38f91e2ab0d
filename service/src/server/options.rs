//! The service's flags.

use std::num::NonZero;
use std::path::PathBuf;

use super::logging::LogFormat;

/// Where the service listens and keeps its data. `serve` and `demo` share these.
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

const MAX_STREAMS: NonZero<u32> = NonZero::new(16_384).unwrap();
const MAX_BATCH_RATE: NonZero<u32> = NonZero::new(100_000).unwrap();
const MAX_CALL_RATE: NonZero<u32> = NonZero::new(200).unwrap();

/// What only a lasting service needs. The default is a lone replica that keeps everything.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Production")]
pub(crate) struct Deployment {
    /// Where other replicas reach this one, to forward batches [default: from --listen]
    #[arg(long, env = "SUREFOOT_ADVERTISE", value_name = "HOST:PORT")]
    pub(super) advertise: Option<String>,

    /// Take the admin token from this file, which replicas may share, and write none
    #[arg(long, env = "SUREFOOT_ADMIN_TOKEN_FILE", value_name = "FILE")]
    pub(super) admin_token_file: Option<PathBuf>,

    /// How log lines are written
    #[arg(long, env = "SUREFOOT_LOG_FORMAT", value_enum, default_value_t)]
    pub(super) log_format: LogFormat,

    #[command(flatten)]
    pub(super) retention: Retention,
    #[command(flatten)]
    pub(super) quotas: Quotas,
    #[command(flatten)]
    pub(super) tls: TlsOptions,
}

/// In days. `None` keeps for ever.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub(super) struct Retention {
    /// Delete play time, verdict counts and corrections after this many days [default: never]
    #[arg(long, env = "SUREFOOT_KEEP_STATISTICS", value_name = "DAYS")]
    pub(super) keep_statistics: Option<NonZero<u16>>,

    /// Delete incidents and notes after this many days [default: never]
    #[arg(long, env = "SUREFOOT_KEEP_INCIDENTS", value_name = "DAYS")]
    pub(super) keep_incidents: Option<NonZero<u16>>,
}

/// What one token may use of one replica.
#[derive(Debug, Clone, Copy, clap::Args)]
pub(super) struct Quotas {
    /// Streams that one token may have open on this replica
    #[arg(long, env = "SUREFOOT_MAX_STREAMS", value_name = "N", default_value_t = MAX_STREAMS)]
    pub(super) max_streams: NonZero<u32>,

    /// Batches that one token may send to this replica in a second
    #[arg(
        long,
        env = "SUREFOOT_MAX_BATCH_RATE",
        value_name = "N",
        default_value_t = MAX_BATCH_RATE
    )]
    pub(super) max_batch_rate: NonZero<u32>,

    /// Other calls that it may make in a second. Ten times as many may come at once
    #[arg(long, env = "SUREFOOT_MAX_CALL_RATE", value_name = "N", default_value_t = MAX_CALL_RATE)]
    pub(super) max_call_rate: NonZero<u32>,
}

impl Default for Quotas {
    fn default() -> Self {
        Self {
            max_streams: MAX_STREAMS,
            max_batch_rate: MAX_BATCH_RATE,
            max_call_rate: MAX_CALL_RATE,
        }
    }
}

/// Each file is PEM.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "TLS")]
pub(super) struct TlsOptions {
    /// Serve --listen over TLS, with this certificate chain
    #[arg(long, env = "SUREFOOT_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub(super) tls_cert: Option<PathBuf>,

    /// The certificate's private key
    #[arg(long, env = "SUREFOOT_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_key: Option<PathBuf>,

    /// Let in only callers whose certificate one of these authorities has signed
    #[arg(long, env = "SUREFOOT_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_client_ca: Option<PathBuf>,

    /// The authorities that sign other replicas' certificates [default: the system's]
    #[arg(long, env = "SUREFOOT_TLS_PEER_CA", value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_peer_ca: Option<PathBuf>,

    /// The name in other replicas' certificates [default: the host that each advertises]
    #[arg(long, env = "SUREFOOT_TLS_PEER_NAME", value_name = "NAME", requires = "tls_cert")]
    pub(super) tls_peer_name: Option<String>,
}
