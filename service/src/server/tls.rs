//! The service's certificates, which are read again when their files change.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result, ensure};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;
use tonic::transport::{Certificate, ClientTlsConfig, Identity};
use tracing::{info, warn};

use super::options::TlsOptions;

/// Says which library does the cryptography, for those users of rustls that do not choose.
pub(super) fn choose_cryptography() {
    // It fails only if that has been said already.
    let _ = cryptography().install_default();
}

#[expect(deprecated, reason = "it lacks post-quantum key exchange, but builds in seconds")]
fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(super) struct Tls {
    options: TlsOptions,
    current: RwLock<Arc<Loaded>>,
}

struct Loaded {
    files: Files,
    acceptor: TlsAcceptor,
    to_peers: ClientTlsConfig,
}

#[derive(PartialEq)]
struct Files {
    chain: Pem,
    key: Pem,
    client_authorities: Option<Pem>,
    peer_authorities: Option<Pem>,
}

#[derive(PartialEq)]
struct Pem {
    /// The file and its flag, for messages.
    source: String,
    bytes: Vec<u8>,
}

impl Tls {
    /// `None` if TLS has not been asked for.
    pub(super) fn load(options: &TlsOptions) -> Result<Option<Self>> {
        let Some(files) = Files::read(options)? else { return Ok(None) };
        let current = RwLock::new(Arc::new(Loaded::new(files, options)?));
        Ok(Some(Self { options: options.clone(), current }))
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.current().acceptor.clone()
    }

    pub(super) fn to_peers(&self) -> ClientTlsConfig {
        self.current().to_peers.clone()
    }

    /// Takes up files that have changed, and says whether any had. Unusable ones change nothing.
    pub(super) fn reload(&self) -> bool {
        let changed = Files::read(&self.options).and_then(|files| {
            let files = files.filter(|files| *files != self.current().files);
            files.map(|files| Loaded::new(files, &self.options)).transpose()
        });
        match changed {
            Ok(Some(loaded)) => {
                *self.current.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(loaded);
                info!("took up new certificates");
                return true;
            }
            Ok(None) => {}
            Err(error) => warn!(error = format!("{error:#}"), "keeping the old certificates"),
        }
        false
    }

    fn current(&self) -> Arc<Loaded> {
        Arc::clone(&self.current.read().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Loaded {
    fn new(files: Files, options: &TlsOptions) -> Result<Self> {
        let Files { chain, key, client_authorities, peer_authorities } = &files;
        let provider = Arc::new(cryptography());
        let server = ServerConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()?;
        let server = match client_authorities {
            Some(pem) => server.with_client_cert_verifier(
                WebPkiClientVerifier::builder_with_provider(pem.roots()?, provider).build()?,
            ),
            None => server.with_no_client_auth(),
        };
        // The parser's own error may quote a line of the key.
        let private_key = PrivateKeyDer::from_pem_slice(&key.bytes)
            .ok()
            .with_context(|| format!("{} holds no unencrypted private key in PEM", key.source))?;
        let mut server = server
            .with_single_cert(chain.certificates()?, private_key)
            .with_context(|| format!("{} is not the key of {}", key.source, chain.source))?;
        // tonic's own acceptor would leave out HTTP/1.1, which is all that Unreal may speak.
        server.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];

        let mut to_peers =
            ClientTlsConfig::new().identity(Identity::from_pem(&chain.bytes, &key.bytes));
        to_peers = match peer_authorities {
            Some(pem) => {
                pem.roots().map(|_| to_peers.ca_certificate(Certificate::from_pem(&pem.bytes)))?
            }
            None => to_peers.with_native_roots(),
        };
        if let Some(name) = &options.tls_peer_name {
            ServerName::try_from(&**name).context("--tls-peer-name must be a host's name")?;
            to_peers = to_peers.domain_name(name);
        }
        Ok(Self { files, acceptor: Arc::new(server).into(), to_peers })
    }
}

impl Files {
    fn read(options: &TlsOptions) -> Result<Option<Self>> {
        let (Some(chain), Some(key)) = (&options.tls_cert, &options.tls_key) else {
            return Ok(None);
        };
        let optional =
            |path: &Option<PathBuf>, flag| path.as_ref().map(|it| Pem::read(it, flag)).transpose();
        Ok(Some(Self {
            chain: Pem::read(chain, "--tls-cert")?,
            key: Pem::read(key, "--tls-key")?,
            client_authorities: optional(&options.tls_client_ca, "--tls-client-ca")?,
            peer_authorities: optional(&options.tls_peer_ca, "--tls-peer-ca")?,
        }))
    }
}

impl Pem {
    fn read(path: &Path, flag: &str) -> Result<Self> {
        let source = format!("{} ({flag})", path.display());
        let bytes = read_pem(path).with_context(|| format!("cannot read {source}"))?;
        Ok(Self { source, bytes })
    }

    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>> {
        let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&self.bytes).collect();
        let all = all.unwrap_or_default();
        ensure!(!all.is_empty(), "{} holds no certificate in PEM, or a damaged one", self.source);
        Ok(all)
    }

    fn roots(&self) -> Result<Arc<RootCertStore>> {
        let mut roots = RootCertStore::empty();
        for certificate in self.certificates()? {
            roots.add(certificate).with_context(|| format!("cannot trust {}", self.source))?;
        }
        Ok(Arc::new(roots))
    }
}

/// A PEM file, without the byte order mark that would hide its first section.
pub(crate) fn read_pem(path: &Path) -> std::io::Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}
