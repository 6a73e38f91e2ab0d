//! The one layer that every request passes through.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use tonic::Status;

use crate::server::Shared;
use crate::server::error::{Refusal, oversized_message};

/// Paths that need no token. They tell nothing beyond the published API, and probes and tools call
/// them without one. Everything else needs a token, services that are added later included.
const OPEN_SERVICES: [&str; 3] = [
    "/grpc.health.v1.Health/",
    "/grpc.reflection.v1.ServerReflection/",
    "/grpc.reflection.v1alpha.ServerReflection/",
];

pub(super) async fn guard(
    State(shared): State<Arc<Shared>>,
    mut request: Request,
    next: Next,
) -> Response {
    if !OPEN_SERVICES.iter().any(|open| request.uri().path().starts_with(open)) {
        let Some(token) = bearer_token(request.headers()) else {
            return refuse(Refusal::NoToken);
        };
        if !shared.tokens.accepts(token).await {
            return refuse(Refusal::WrongToken);
        }
    }
    // What never sees the token cannot log it.
    request.headers_mut().remove(AUTHORIZATION);

    let response = next.run(request).await;
    let status = Status::from_header_map(response.headers());
    status.as_ref().and_then(oversized_message).map_or(response, refuse)
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn refuse(refusal: Refusal) -> Response {
    Status::from(refusal).into_http()
}
