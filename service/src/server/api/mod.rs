//! The gRPC services. Requests become domain types here, and nowhere else.

mod assets;
mod audit;
mod batch;
mod batch_result;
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
use surefoot_proto::{FILE_DESCRIPTOR_SET, v1};
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};

use super::Shared;
use super::matches::Matches;

/// The names that the health check knows. The empty one is the server as a whole.
const SERVICE_NAMES: [&str; 14] = [
    "",
    v1::audit_service_server::SERVICE_NAME,
    v1::case_service_server::SERVICE_NAME,
    v1::evidence_service_server::SERVICE_NAME,
    v1::overview_service_server::SERVICE_NAME,
    v1::level_service_server::SERVICE_NAME,
    v1::move_service_server::SERVICE_NAME,
    v1::profile_service_server::SERVICE_NAME,
    v1::report_service_server::SERVICE_NAME,
    v1::self_check_service_server::SERVICE_NAME,
    v1::privacy_service_server::SERVICE_NAME,
    v1::token_service_server::SERVICE_NAME,
    v1::watch_service_server::SERVICE_NAME,
    v1::webhook_service_server::SERVICE_NAME,
];

/// Every service, behind the gate.
pub(super) fn routes(shared: &Arc<Shared>, matches: &Arc<Matches>) -> Result<(Routes, Health)> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let (reporter, health) = health_reporter();
    let routes = Routes::new(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    let routes = moves::register(routes, shared, matches);
    let routes = [
        assets::register,
        audit::register,
        cases::register,
        evidence::register,
        overview::register,
        privacy::register,
        reports::register,
        self_checks::register,
        tokens::register,
        watch::register,
        webhooks::register,
    ]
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
