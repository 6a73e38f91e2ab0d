//! The one layer that every request passes through.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use tonic::Status;
use tonic::metadata::AsciiMetadataValue;

use crate::server::Shared;
use crate::server::caller::{Caller, Role};
use crate::server::error::{Refusal, oversized_message, reason_in};
use crate::server::peers::FORWARDED_KEY;
use crate::server::telemetry::end_span;

/// Paths that need no token. They tell nothing beyond the published API, and probes and tools call
/// them without one.
const OPEN_SERVICES: [&str; 3] = [
    "/grpc.health.v1.Health/",
    "/grpc.reflection.v1.ServerReflection/",
    "/grpc.reflection.v1alpha.ServerReflection/",
];

/// Whatever is not named here is for admins, calls that are added later included.
fn role_for(path: &str) -> Role {
    match path.strip_prefix("/surefoot.v1.").and_then(|call| call.split_once('/')) {
        Some(("MoveService", _)) => Role::Ingest,
        Some(
            ("ReportService" | "WatchService" | "AuditService" | "CaseService", _)
            | ("EvidenceService" | "OverviewService", _)
            | ("SelfCheckService", "GetAgreement" | "ListFaults" | "ReviewFaults")
            | ("PrivacyService", "PlaceHold" | "ListHolds"),
        ) => Role::Analyst,
        _ => Role::Admin,
    }
}

pub(super) async fn guard(
    State(shared): State<Arc<Shared>>,
    mut request: Request,
    next: Next,
) -> Response {
    let response = if OPEN_SERVICES.iter().any(|open| request.uri().path().starts_with(open)) {
        request.headers_mut().remove(AUTHORIZATION);
        next.run(request).await
    } else {
        admit(&shared, request, next).await.unwrap_or_else(refuse)
    };
    if let Some(reason) = refusal_in(&response) {
        shared.metrics.refusals.add(reason, 1);
    }
    response
}

async fn admit(shared: &Shared, mut request: Request, next: Next) -> Result<Response, Refusal> {
    let (token, authorization) = take_token(request.headers_mut()).ok_or(Refusal::NoToken)?;
    let bearer = shared.tokens.bearer_of(&token).await.ok_or(Refusal::WrongToken)?;
    let role = role_for(request.uri().path());
    bearer.check_role(role)?;
    if role != Role::Ingest {
        bearer.count_call()?;
    }
    let trace = shared.traces.call(request.uri().path(), request.headers());
    let is_forwarded = request.headers().contains_key(FORWARDED_KEY);
    let caller = Caller { bearer, authorization, is_forwarded, trace: trace.clone() };
    request.extensions_mut().insert(caller);

    let response = next.run(request).await;
    let status = Status::from_header_map(response.headers());
    let response = status.as_ref().and_then(oversized_message).map_or(response, refuse);
    let reason = refusal_in(&response);
    end_span(&trace, if reason.is_some() { "refused" } else { "answered" }, reason);
    Ok(response)
}

/// The token, and the whole header. It is removed, since what never sees it cannot log it.
fn take_token(headers: &mut HeaderMap) -> Option<(String, AsciiMetadataValue)> {
    let header = headers.remove(AUTHORIZATION)?;
    let (scheme, token) = header.to_str().ok()?.split_once(' ')?;
    let mut whole = AsciiMetadataValue::try_from(header.as_bytes()).ok()?;
    whole.set_sensitive(true);
    scheme.eq_ignore_ascii_case("bearer").then(|| (token.trim().to_owned(), whole))
}

fn refusal_in(response: &Response) -> Option<&'static str> {
    reason_in(&Status::from_header_map(response.headers())?)
}

fn refuse(refusal: Refusal) -> Response {
    Status::from(refusal).into_http()
}
