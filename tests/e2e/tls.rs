//! TLS and mutual TLS.

use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use surefoot_proto::v1::BatchResult;
use tempfile::TempDir;
use tokio::net::TcpStream;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::support::scene::Script;
use crate::support::{Client, Host, Service, framed, until};

struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let authority = Self { issuer, folder: TempDir::new().unwrap() };
        // As Notepad saves it.
        let text = format!("\u{feff}{}", authority.issuer.pem().replace('\n', "\r\n"));
        fs::write(authority.file("ca"), text).unwrap();
        authority
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes `cert` and `key` for `name` into `folder`.
    fn issue(&self, name: &str, folder: &Path) -> Identity {
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new([name.into()]).unwrap().signed_by(&key, &self.issuer);
        let (certificate, key) = (certificate.unwrap().pem(), key.serialize_pem());
        fs::write(folder.join("cert"), &certificate).unwrap();
        fs::write(folder.join("key"), &key).unwrap();
        Identity::from_pem(certificate, key)
    }

    fn secure(&self, host: Host) -> Host {
        host.with("SUREFOOT_TLS_CERT", self.file("cert").display())
            .with("SUREFOOT_TLS_KEY", self.file("key").display())
    }

    fn trust(&self, name: &str) -> ClientTlsConfig {
        ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(self.issuer.pem()))
            .domain_name(name)
    }
}

fn client(service: &Service, tls: ClientTlsConfig) -> Client {
    let endpoint = Endpoint::from_shared(format!("https://{}", service.address)).unwrap();
    Client::over(endpoint.tls_config(tls).unwrap(), &service.token)
}

async fn gets_in(client: Client) -> bool {
    client.statistics(Default::default()).await.is_ok()
}

#[tokio::test]
async fn grpc_grpc_web_and_the_commands_work_over_tls_and_nothing_works_without() {
    let authority = Authority::new();
    authority.issue("127.0.0.1", authority.folder.path());
    let service = authority.secure(Host::new()).start().await;
    let _never_shakes_hands = TcpStream::connect(service.address).await.unwrap();

    assert!(gets_in(client(&service, authority.trust("127.0.0.1"))).await);
    assert!(!gets_in(service.client()).await);

    #[expect(deprecated, reason = "the service uses the same")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let root = reqwest::Certificate::from_pem(authority.issuer.pem().as_bytes()).unwrap();
    let web = reqwest::Client::builder().no_proxy().http1_only().tls_certs_only([root]).build();
    let url = format!("https://{}", service.address);
    let request = (web.unwrap().post(format!("{url}/surefoot.v1.MoveService/SubmitMoves")))
        .bearer_auth(&service.token)
        .header("content-type", "application/grpc-web+proto")
        .body(framed(&Script::new("m").enter("ann").stand(3).last().encode_to_vec()));
    let body = request.send().await.unwrap().bytes().await.unwrap();
    let length = u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize;
    assert_eq!(BatchResult::decode(&body[5..5 + length]).unwrap().verdicts.len(), 3);

    let ca = authority.file("ca").display().to_string();
    assert_eq!(service.json(&["report", "ann", "--server", &url, "--ca", &ca])["moves"], 3);
    assert!(service.failure(&["report", "ann", "--ca", &ca]).contains("https://"));
    let stranger = Authority::new();
    let other = stranger.file("ca").display().to_string();
    assert!(
        service
            .failure(&["report", "ann", "--server", &url, "--ca", &other])
            .contains("certificate")
    );
}

#[tokio::test]
async fn mutual_tls_lets_in_only_the_authoritys_callers_and_replicas_forward_under_it() {
    let (authority, stranger, scratch) =
        (Authority::new(), Authority::new(), TempDir::new().unwrap());
    authority.issue("surefoot.test", authority.folder.path());
    let mutual = |host| {
        (authority.secure(host).with("SUREFOOT_TLS_CLIENT_CA", authority.file("ca").display()))
            .with("SUREFOOT_TLS_PEER_CA", authority.file("ca").display())
    };
    let owner = mutual(Host::new()).start().await;
    let trust = authority.trust("surefoot.test");
    let (unknown, known) =
        (stranger.issue("game", scratch.path()), authority.issue("game", scratch.path()));

    assert!(!gets_in(client(&owner, trust.clone())).await);
    assert!(!gets_in(client(&owner, trust.clone().identity(unknown))).await);
    let (tls, mut script) = (trust.identity(known), Script::new("m"));
    client(&owner, tls.clone()).submit(&script.enter("ann").batch()).await.unwrap();

    // An owner whose certificate has not the expected name gets neither the batch nor the token.
    let last = script.stand(2).last();
    let wary = mutual(owner.host.replica()).start().await;
    assert!(
        client(&wary, tls.clone()).submit(&last).await.unwrap_err().message().contains("reached")
    );
    let peer =
        mutual(owner.host.replica()).with("SUREFOOT_TLS_PEER_NAME", "surefoot.test").start().await;
    assert_eq!(client(&peer, tls).submit(&last).await.unwrap().verdicts.len(), 2);
}

#[tokio::test]
async fn a_renewed_certificate_is_taken_up_and_a_damaged_one_is_not() {
    let authority = Authority::new();
    authority.issue("old.test", authority.folder.path());
    let host = authority.secure(Host::new());
    let service = host.start().await;

    fs::write(authority.file("key"), "half a file").unwrap();
    until("it has looked", async || service.process.log().contains("keeping the old")).await;
    assert!(gets_in(client(&service, authority.trust("old.test"))).await);
    authority.issue("new.test", authority.folder.path());
    until("it is renewed", async || gets_in(client(&service, authority.trust("new.test"))).await)
        .await;

    drop(service);
    fs::write(authority.file("key"), KeyPair::generate().unwrap().serialize_pem()).unwrap();
    assert!(host.fail_to_start().await.contains("(--tls-key) is not the key of"));
    fs::remove_file(authority.file("cert")).unwrap();
    assert!(host.fail_to_start().await.contains("cannot read"));
}
