//! Tokens.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hyper::Version;
use prost::Message;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::support::scene::{Script, lay_floor, one_cheat};
use crate::support::{Client, Host, Service, assert_refused, post, until};

async fn is_accepted(service: &Service, token: &str) -> bool {
    let outcome = Client::new(service.address, token).statistics(Default::default()).await;
    outcome.inspect_err(|status| assert_eq!(status.code(), Code::Unauthenticated)).is_ok()
}

#[tokio::test]
async fn the_health_check_and_older_reflection_need_no_token() {
    let service = Service::start().await;
    let mut health = HealthClient::new(service.client().channel);

    for name in ["", "surefoot.v1.MoveService"] {
        let answer = health.check(HealthCheckRequest { service: name.into() }).await.unwrap();
        assert_eq!(answer.get_ref().status(), ServingStatus::Serving);
    }
    let list = ServerReflectionRequest {
        message_request: Some(MessageRequest::ListServices(String::new())),
        ..Default::default()
    };
    let path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
    let listed = post(service.address, Version::HTTP_2, path, None, &list.encode_to_vec()).await;
    assert!(String::from_utf8_lossy(listed.body()).contains("surefoot.v1.ReportService"));
}

#[tokio::test]
async fn the_admin_token_lasts_until_its_file_is_deleted() {
    let service = Service::start().await;
    let (first, file) = (service.token.clone(), service.host.data_dir.join("admin-token"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let host = service.stop().await;
    fs::remove_dir_all(host.data_dir.join("postgres")).unwrap();
    let service = host.start().await;
    assert!(is_accepted(&service, &first).await, "a new database did not learn the token");

    let host = service.stop().await;
    fs::remove_file(&file).unwrap();
    let service = host.start().await;
    assert!(is_accepted(&service, &service.token).await);
    assert!(!is_accepted(&service, &first).await);

    let host = service.stop().await;
    fs::write(&file, "secret").unwrap();
    assert!(host.fail_to_start().await.contains("at least 32"));
}

#[tokio::test]
async fn replicas_take_each_others_tokens_until_they_are_revoked() {
    let first = Service::start().await;
    let second = first.host.replica().start().await;
    assert!(is_accepted(&first, &second.token).await);
    assert!(is_accepted(&second, &first.token).await);

    let revoked = second.token.clone();
    let revoke = format!("UPDATE tokens SET revoked_at = now() WHERE hash = sha256('{revoked}')");
    first.host.execute(&revoke).await;
    until("the token is refused", async || !is_accepted(&first, &revoked).await).await;

    let second = second.stop().await.start().await;
    assert!(is_accepted(&second, &second.token).await);
    assert!(!is_accepted(&second, &revoked).await);
}

#[tokio::test]
async fn secrets_stay_out_of_the_most_detailed_log() {
    const PASSWORD: &str = "correct-horse-battery";
    let database = Service::start().await;
    let url = database.host.database_url("postgres").replace('@', &format!(":{PASSWORD}@"));
    let host = Host::new().with("RUST_LOG", "trace");

    let service = host.clone().with("DATABASE_URL", format!("{url}&pass={PASSWORD}")).start().await;
    assert!(is_accepted(&service, &service.token).await);
    let wrong = Client::new(service.address, PASSWORD).report("ann").await;
    assert_refused(wrong, Code::Unauthenticated, "unknown or revoked");
    // A new token goes out in an answer, comes back in a header, and is forwarded to an owner.
    let (sender, mut script) = (service.new_token("fleet", "ingest"), Script::new("m"));
    Client::new(database.address, &sender).submit(&script.batch()).await.unwrap();
    Client::new(service.address, &sender).submit(&script.last()).await.unwrap();
    let hook = format!("http://{}/{PASSWORD}", database.ops_address);
    let hook_secret = service.command(&["webhook", "add", "hook", &hook]);
    lay_floor(&service.client()).await;
    service.client().submit(&one_cheat("cheat", "eve")).await.unwrap();
    until("it has posted", async || service.process.log().contains("did not take")).await;
    let mut logs = service.process.log();
    assert!(logs.contains("TRACE"));
    for secret in [&service.token, &sender, hook_secret.trim()] {
        assert!(!logs.contains(secret));
    }
    drop(service);

    for broken in [
        url.replace("/postgres?", "/missing?"),
        url.replace("5432", "port"),
        url.replace("postgres://", "mysql://"),
    ] {
        let log = host.clone().with("DATABASE_URL", broken).fail_to_start().await;
        assert!(log.contains("DATABASE_URL"), "{log}");
        logs += &log;
    }
    assert!(!logs.contains(PASSWORD));
}

#[tokio::test]
async fn replicas_can_share_an_admin_token_and_change_it_one_by_one() {
    let (database, files) = (Service::start().await, tempfile::TempDir::new().unwrap());
    let with_token = |letter: &str| {
        let file = files.path().join(letter);
        fs::write(&file, format!("{}\r\n", letter.repeat(40))).unwrap();
        database.host.replica().with("SUREFOOT_ADMIN_TOKEN_FILE", file.display())
    };
    let (old, new) = (with_token("a"), with_token("b"));
    let first = old.start().await;
    assert!(is_accepted(&first, &first.token).await && !old.data_dir.join("admin-token").exists());

    let second = new.start().await;
    // One that restarts with the old file must not take the new token away.
    let first = first.stop().await.start().await;

    assert!(is_accepted(&first, &second.token).await && !is_accepted(&first, &first.token).await);
}
