//! Tokens.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hyper::Version;
use prost::Message;
use prost_types::FileDescriptorProto;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::support::{Client, Host, Service, assert_refused, post, until};

async fn reflect(client: &Client, question: MessageRequest) -> MessageResponse {
    let request = ServerReflectionRequest { message_request: Some(question), ..Default::default() };
    let mut reflection = ServerReflectionClient::new(client.channel.clone());
    let answers = reflection.server_reflection_info(tokio_stream::once(request)).await;
    answers.unwrap().into_inner().message().await.unwrap().unwrap().message_response.unwrap()
}

/// The path of every RPC outside gRPC's own services, found by reflection without a token.
async fn every_rpc(client: &Client) -> Vec<String> {
    let listed = reflect(client, MessageRequest::ListServices(String::new())).await;
    let MessageResponse::ListServicesResponse(listed) = listed else { panic!("{listed:?}") };
    let mut paths = Vec::new();
    for name in listed.service.into_iter().map(|it| it.name).filter(|it| !it.starts_with("grpc.")) {
        let files = reflect(client, MessageRequest::FileContainingSymbol(name.clone())).await;
        let MessageResponse::FileDescriptorResponse(files) = files else { panic!("{files:?}") };
        let file = FileDescriptorProto::decode(&*files.file_descriptor_proto[0]).unwrap();
        let service = file.service.iter().find(|it| name.ends_with(it.name())).unwrap();
        paths.extend(service.method.iter().map(|method| format!("/{name}/{}", method.name())));
    }
    paths
}

async fn is_accepted(service: &Service, token: &str) -> bool {
    let outcome = Client::new(service.address, token).statistics(Default::default()).await;
    outcome.inspect_err(|status| assert_eq!(status.code(), Code::Unauthenticated)).is_ok()
}

#[tokio::test]
async fn every_rpc_needs_the_right_token() {
    let service = Service::start().await;
    let paths = every_rpc(&service.client()).await;
    assert!(paths.len() >= 6 && paths.contains(&"/surefoot.v1.MoveService/StreamMoves".into()));

    let token = &service.token;
    let (right, longer) = (format!("Bearer {token}"), format!("Bearer {token}0"));
    let wrong = [None, Some("Bearer "), Some("Bearer nonsense"), Some(&longer), Some(token)];
    for path in &paths {
        for version in [Version::HTTP_2, Version::HTTP_11] {
            let is_refused = async |authorization| {
                let response = post(service.address, version, path, authorization, &[]).await;
                response.headers().get("grpc-status").is_some_and(|code| code == "16")
            };
            for authorization in wrong {
                assert!(is_refused(authorization).await, "{path} took {authorization:?}");
            }
            assert!(!is_refused(Some(&right)).await, "{path} refused the admin token");
        }
    }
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
    let mut logs = service.process.log();
    assert!(logs.contains("TRACE") && !logs.contains(&service.token));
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
