//! The flags that say which service to call, and how to trust it.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

use super::{Client, TOKEN_HINT};
use crate::cli::terminal::Output;
use crate::server::read_pem;

const PEM_START: &[u8] = b"-----BEGIN ";

/// Which service to call.
#[derive(clap::Args)]
pub(in crate::cli) struct Target {
    /// The service's address. The token comes from SUREFOOT_TOKEN.
    #[arg(
        long,
        env = "SUREFOOT_SERVER",
        value_name = "URL",
        default_value = "http://127.0.0.1:50051"
    )]
    server: String,
    /// For an https address: the authorities to trust, in PEM [default: the system's].
    #[arg(long, env = "SUREFOOT_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// The certificate to show to a service that asks for one, in PEM.
    #[arg(long, env = "SUREFOOT_CLIENT_CERT", value_name = "FILE", requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// That certificate's private key.
    #[arg(long, env = "SUREFOOT_CLIENT_KEY", value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
}

/// What a command that prints a service's answer needs.
#[derive(clap::Args)]
pub(in crate::cli) struct Query {
    #[command(flatten)]
    pub(in crate::cli) target: Target,
    #[command(flatten)]
    pub(in crate::cli) output: Output,
}

impl Target {
    pub(in crate::cli) async fn connect(&self) -> anyhow::Result<Client> {
        let token = std::env::var("SUREFOOT_TOKEN").unwrap_or_default();
        if token.trim().is_empty() {
            bail!("no token was given; {TOKEN_HINT}");
        }
        Client::open(&self.server, token.trim(), self.tls()?).await
    }

    /// `None` unless the address is an https one.
    fn tls(&self) -> anyhow::Result<Option<ClientTlsConfig>> {
        if !self.server.starts_with("https://") {
            // The token would go in the clear while seeming not to.
            let is_plain = self.ca.is_none() && self.client_cert.is_none();
            ensure!(is_plain, "--ca and --client-cert need a --server like https://HOST:PORT");
            return Ok(None);
        }
        let read = |path: &Path| {
            let pem = read_pem(path).with_context(|| format!("cannot read {}", path.display()))?;
            let is_pem = pem.windows(PEM_START.len()).any(|bytes| bytes == PEM_START);
            ensure!(is_pem, "{} is not in PEM, which begins with -----BEGIN", path.display());
            Ok(pem)
        };
        let tls = match &self.ca {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        Ok(Some(match self.client_cert.as_ref().zip(self.client_key.as_ref()) {
            Some((chain, key)) => tls.identity(Identity::from_pem(read(chain)?, read(key)?)),
            None => tls,
        }))
    }
}
