//! What browsers need: the dashboard's own files, which take no token, and gRPC-Web.

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, VARY,
};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use surefoot_web::{ABSENCE, FILES, File};
use tonic_web::GrpcWebLayer;

/// The page holds a token and shows what cheaters call themselves, so it may run only its own files.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

const PROTECTIONS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// Names in it change with their contents, so browsers may keep them for good.
const ASSETS: &str = "/assets/";

/// `api` is behind the gate already.
pub(super) fn register(api: Router) -> Router {
    // In this order because gRPC-Web's layer refuses every other request over HTTP/1.
    api.layer(GrpcWebLayer::new()).layer(middleware::from_fn(serve))
}

async fn serve(request: Request, next: Next) -> Response {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let Some(mut response) = is_read.then(|| answer(&request)).flatten() else {
        return next.run(request).await;
    };
    for (name, value) in PROTECTIONS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    if request.method() == Method::HEAD {
        *response.body_mut() = Body::empty();
    }
    response
}

/// `None` for a path that is not the dashboard's.
fn answer(request: &Request) -> Option<Response> {
    let path = match request.uri().path() {
        "/" => "/index.html",
        path => path,
    };
    match FILES.iter().find(|file| file.path == path) {
        Some(file) => Some(send(file, accepts_gzip(request.headers()))),
        None if path == "/index.html" => {
            Some(content("text/html; charset=utf-8", "no-cache", absence_page(ABSENCE).into()))
        }
        // A page that was opened before an upgrade asks for these.
        None if path.starts_with(ASSETS) => {
            Some((StatusCode::NOT_FOUND, [(CACHE_CONTROL, "no-store")]).into_response())
        }
        None => None,
    }
}

fn send(file: &File, may_compress: bool) -> Response {
    let caching =
        if file.path.starts_with(ASSETS) { "max-age=31536000, immutable" } else { "no-cache" };
    let gzip = file.gzip.filter(|_| may_compress);
    let mut response = content(file.media_type, caching, gzip.unwrap_or(file.bytes).into());
    response.headers_mut().insert(VARY, HeaderValue::from_static("accept-encoding"));
    if gzip.is_some() {
        response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}

fn content(media_type: &'static str, caching: &'static str, bytes: Bytes) -> Response {
    let length = [(CONTENT_LENGTH, HeaderValue::from(bytes.len()))];
    ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, caching)], length, bytes).into_response()
}

fn accepts_gzip(headers: &HeaderMap) -> bool {
    let lists = headers.get_all(ACCEPT_ENCODING).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).any(|offer| {
        let (coding, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|q| q.parse::<f32>().ok());
        coding.trim().eq_ignore_ascii_case("gzip") && weight != Some(0.0)
    })
}

fn absence_page(reason: &str) -> String {
    let reason = reason.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        r#"<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>Surefoot</title>
<h1>This build of Surefoot has no dashboard</h1>
<p>When it was built, {reason}. The service, its API and its commands work as usual.</p>
<p>To get the dashboard, install npm and Node.js 20.19, 22.12 or later. Then build Surefoot again
with <code>SUREFOOT_DASHBOARD=require</code> in the environment.</p>
</html>
"#
    )
}
