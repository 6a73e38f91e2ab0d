//! The gRPC services. Requests become domain types here, and nowhere else.

mod assets;
mod audit;
mod batch;
mod cases;
mod dashboard;
mod evidence;
mod gate;
mod moves;
mod names;
mod overview;
mod paging;
mod privacy;
mod reports;
mod self_checks;
mod tokens;
mod watch;
mod webhooks;

use std::sync::Arc;

use anyhow::Result;
use axum::middleware;
use surefoot_proto::FILE_DESCRIPTOR_SET;
use surefoot_proto::v1::Vector;
use surefoot_proto::v1::level_service_server::{self, LevelServiceServer};
use surefoot_proto::v1::move_service_server::{self, MoveServiceServer};
use surefoot_proto::v1::privacy_service_server::{self, PrivacyServiceServer};
use surefoot_proto::v1::profile_service_server::{self, ProfileServiceServer};
use surefoot_proto::v1::report_service_server::{self, ReportServiceServer};
use surefoot_proto::v1::self_check_service_server::{self, SelfCheckServiceServer};
use surefoot_proto::v1::token_service_server::{self, TokenServiceServer};
use surefoot_proto::v1::watch_service_server::{self, WatchServiceServer};
use surefoot_proto::v1::webhook_service_server::{self, WebhookServiceServer};
use surefoot_proto::v1::{
    audit_service_server, case_service_server, evidence_service_server, overview_service_server,
};
use surefoot_sim::DVec3;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};

use super::Shared;
use super::limits::MESSAGE_BYTES;
use super::matches::Matches;

/// The names that the health check knows. The empty one is the server as a whole.
const SERVICE_NAMES: [&str; 14] = [
    "",
    audit_service_server::SERVICE_NAME,
    case_service_server::SERVICE_NAME,
    evidence_service_server::SERVICE_NAME,
    overview_service_server::SERVICE_NAME,
    level_service_server::SERVICE_NAME,
    move_service_server::SERVICE_NAME,
    profile_service_server::SERVICE_NAME,
    report_service_server::SERVICE_NAME,
    self_check_service_server::SERVICE_NAME,
    privacy_service_server::SERVICE_NAME,
    token_service_server::SERVICE_NAME,
    watch_service_server::SERVICE_NAME,
    webhook_service_server::SERVICE_NAME,
];

/// Every service, behind the gate.
pub(super) fn routes(shared: &Arc<Shared>, matches: &Arc<Matches>) -> Result<(Routes, Health)> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let (reporter, health) = health_reporter();
    let moves = moves::Moves::new(Arc::clone(shared), Arc::clone(matches));
    let assets = Arc::new(assets::Assets::new(Arc::clone(shared)));
    let reports = reports::Reports::new(shared.reports.clone());
    let checks = self_checks::SelfChecks::new(Arc::clone(shared));

    let routes = Routes::new(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .add_service(PrivacyServiceServer::new(privacy::Privacy(shared.reports.clone())))
        .add_service(TokenServiceServer::new(tokens::Issuer(Arc::clone(shared))))
        .add_service(WatchServiceServer::new(watch::Watch(Arc::clone(shared))))
        .add_service(WebhookServiceServer::new(webhooks::Webhooks(shared.store.clone())))
        .add_service(MoveServiceServer::new(moves).max_decoding_message_size(MESSAGE_BYTES))
        .add_service(ReportServiceServer::new(reports).max_decoding_message_size(MESSAGE_BYTES))
        .add_service(SelfCheckServiceServer::new(checks).max_decoding_message_size(MESSAGE_BYTES))
        .add_service(
            LevelServiceServer::from_arc(Arc::clone(&assets))
                .max_decoding_message_size(MESSAGE_BYTES),
        )
        .add_service(
            ProfileServiceServer::from_arc(assets).max_decoding_message_size(MESSAGE_BYTES),
        );
    let routes = [audit::register, cases::register, evidence::register, overview::register]
        .into_iter()
        .fold(routes, |routes, register| register(routes, shared));
    let gate = middleware::from_fn_with_state(Arc::clone(shared), gate::guard);
    Ok((dashboard::register(routes.into_axum_router().layer(gate)).into(), Health(reporter)))
}

/// What the standard health check answers.
pub(super) struct Health(HealthReporter);

impl Health {
    pub(super) async fn set(&self, status: ServingStatus) {
        for name in SERVICE_NAMES {
            self.0.set_service_status(name, status).await;
        }
    }
}

fn to_wire(DVec3 { x, y, z }: DVec3) -> Vector {
    Vector { x, y, z }
}
