//! What each role may do.

use hyper::Version;
use prost::Message;
use prost_types::FileDescriptorProto;
use surefoot_proto::v1::MoveBatch;
use tonic::Code;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::support::scene::Script;
use crate::support::{Client, Service, assert_refused, get, status_of};

/// What a role may call besides nothing. An RPC that is added is for admins until it is listed.
const INGEST: [&str; 2] = ["StreamMoves", "SubmitMoves"];
const ANALYST: [&str; 28] = [
    "GetAudit",
    "ExportAudit",
    "ListCases",
    "GetCase",
    "AdvanceCase",
    "GetDismissalRates",
    "GetIncident",
    "ExportBundle",
    "GetSigningKey",
    "GetCaller",
    "GetOverview",
    "GetCorrectionMap",
    "ListMatches",
    "GetMatch",
    "ListLevels",
    "GetLevelPreview",
    "ListProfiles",
    "GetProfile",
    "GetPlayerReport",
    "GetCorrectionStatistics",
    "ListCorrections",
    "ListPlayersByRisk",
    "GetAgreement",
    "ListFaults",
    "ReviewFaults",
    "WatchIncidents",
    "PlaceHold",
    "ListHolds",
];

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

#[tokio::test]
async fn every_rpc_needs_a_token_of_its_role() {
    let service = Service::start().await;
    let paths = every_rpc(&service.client()).await;
    assert!(paths.len() > INGEST.len() + ANALYST.len());
    let [ingest, analyst] = ["ingest", "analyst"].map(|role| service.new_token(role, role));
    let revoked = service.new_token("gone", "admin");
    service.command(&["token", "revoke", "gone"]);
    let admin = &service.token;
    let wrong =
        ["Bearer ".into(), format!("Bearer {admin}0"), format!("Bearer {revoked}"), admin.clone()];

    for (path, version) in
        paths.iter().flat_map(|it| [(it, Version::HTTP_2), (it, Version::HTTP_11)])
    {
        let status =
            async |header: Option<&str>| status_of(service.address, version, path, header).await;
        for header in wrong.iter().map(|it| Some(&**it)).chain([None]) {
            assert_eq!(status(header).await, Some(Code::Unauthenticated), "{path} with {header:?}");
        }
        let method = path.rsplit('/').next().unwrap();
        for (token, may_call) in [
            (&ingest, INGEST.contains(&method)),
            (&analyst, ANALYST.contains(&method)),
            (admin, true),
        ] {
            let code = status(Some(&format!("Bearer {token}"))).await;
            assert_ne!(code, Some(Code::Unauthenticated), "{path}");
            assert_eq!(code != Some(Code::PermissionDenied), may_call, "{path}: {code:?}");
        }
    }
}

#[tokio::test]
async fn no_other_route_gives_anything_away() {
    let service = Service::start().await;
    let ingest = format!("Bearer {}", service.new_token("fleet", "ingest"));
    service
        .client()
        .submit(&Script::new("secret-match").enter("secret-player").batch())
        .await
        .unwrap();

    let report = "/surefoot.v1.ReportService/GetPlayerReport";
    for path in ["/", "/metrics", "/surefoot.v1.Unknown/Call", &format!("/{report}")] {
        let status = async |header| status_of(service.address, Version::HTTP_2, path, header).await;
        assert_eq!(status(None).await, Some(Code::Unauthenticated), "{path}");
        assert_eq!(status(Some(&ingest)).await, Some(Code::PermissionDenied), "{path}");
    }
    for (start, header) in
        [("/grpc.health.v1.Health", None), ("/surefoot.v1.MoveService", Some(&*ingest))]
    {
        let path = format!("{start}/..{report}");
        let status = status_of(service.address, Version::HTTP_2, &path, header).await;
        assert_eq!(status, Some(Code::Unimplemented), "{path}");
    }
    for (path, status) in [("/healthz", 200), ("/readyz", 200), ("/metrics", 200), (report, 404)] {
        let page = get(service.ops_address, path).await;
        assert!(page.0 == status && !page.1.contains("secret"), "{path}: {page:?}");
    }
}

#[tokio::test]
async fn a_sender_cannot_touch_anothers_match_in_memory_in_the_database_or_through_a_replica() {
    let service = Service::start().await;
    let replica = service.host.replica().start().await;
    let [ours, theirs] = ["ours", "theirs"].map(|name| service.new_token(name, "ingest"));
    let mut script = Script::new("m");
    let (first, second) = (script.enter("ann").stand(1).batch(), script.stand(2).batch());
    let question = MoveBatch { match_id: "m".into(), ..Default::default() };
    let intrude = async |address| {
        for batch in [&first, &second, &question] {
            let outcome = Client::new(address, &theirs).submit(batch).await;
            assert_refused(outcome, Code::PermissionDenied, "another sender");
        }
    };

    Client::new(service.address, &ours).submit(&first).await.unwrap();
    intrude(service.address).await;
    intrude(replica.address).await;
    // Now the replica knows the owner, and forwards without asking the database.
    Client::new(replica.address, &ours).submit(&second).await.unwrap();
    intrude(replica.address).await;

    let heir =
        service.command(&["token", "create", "heir", "--role", "ingest", "--sender", "ours"]);
    Client::new(service.address, heir.trim()).submit(&script.stand(4).last()).await.unwrap();
    intrude(service.address).await;
    assert_eq!(service.client().report("ann").await.unwrap().moves, 7);
}

#[tokio::test]
async fn revoking_a_token_ends_its_streams_on_every_replica() {
    let service = Service::start().await;
    let replica = service.host.replica().start().await;
    let client = Client::new(replica.address, &service.new_token("ops", "admin"));
    let (mut moves, mut watch) = (client.stream().await, client.watch(None, false).await.unwrap());
    watch.next().await.unwrap();

    service.command(&["token", "revoke", "ops"]);

    assert_refused(moves.next().await, Code::Unauthenticated, "revoked");
    assert_refused(watch.next().await, Code::Unauthenticated, "revoked");
}

#[tokio::test]
async fn tokens_are_named_listed_and_stored_only_as_hashes() {
    let service = Service::start().await;
    let secret = service.new_token("fleet\x1b[2J", "ingest");
    service.new_token("zoe", "analyst");

    let first = service.json(&["token", "list", "--limit", "2"]);
    let rest = service.json(&["token", "list", "--page", first["next_page"].as_str().unwrap()]);
    assert_eq!(
        (&first["tokens"][1]["role"], &rest["tokens"][0]["name"]),
        (&"ingest".into(), &"zoe".into())
    );
    let listed = service.command(&["token", "list"]);
    assert!(!listed.contains('\x1b') && !listed.contains(&secret));
    let stored = format!(
        "SELECT count(*) FROM tokens t WHERE hash = sha256('{secret}') AND t::text NOT LIKE '%{secret}%'"
    );
    assert_eq!(service.host.number(&stored).await, 1);

    assert!(service.failure(&["token", "create", "zoe", "--role", "admin"]).contains("already"));
    assert!(service.failure(&["token", "create", "admin", "--role", "admin"]).contains("its own"));
    assert!(service.failure(&["token", "revoke", "nobody"]).contains("no token"));
}
