//! Requests made by hand, with no gRPC library in between.

use std::net::SocketAddr;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response, Version};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use tokio::time::timeout;
use tonic::Code;

use super::DEADLINE;

/// The status and text of a page.
pub(crate) async fn get(address: SocketAddr, path: &str) -> (u16, String) {
    let request = Request::get(format!("http://{address}{path}")).body(Full::default());
    let response = whole(send(request.unwrap()).await).await;
    (response.status().as_u16(), String::from_utf8_lossy(response.body()).into_owned())
}

/// Sends one framed message: as gRPC over HTTP/2, and as gRPC-Web over any other version.
pub(crate) async fn post(
    address: SocketAddr,
    version: Version,
    path: &str,
    authorization: Option<&str>,
    message: &[u8],
) -> Response<Bytes> {
    whole(send(call(address, version, path, authorization, message)).await).await
}

/// The gRPC status with which an empty message is refused at once, if it is.
pub(crate) async fn status_of(
    address: SocketAddr,
    version: Version,
    path: &str,
    authorization: Option<&str>,
) -> Option<Code> {
    let response = send(call(address, version, path, authorization, &[])).await;
    response.headers().get("grpc-status").map(|code| Code::from_bytes(code.as_bytes()))
}

pub(crate) fn framed(message: &[u8]) -> Vec<u8> {
    [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes(), message].concat()
}

fn call(
    address: SocketAddr,
    version: Version,
    path: &str,
    authorization: Option<&str>,
    message: &[u8],
) -> Request<Full<Bytes>> {
    let content_type = match version {
        Version::HTTP_2 => "application/grpc",
        _ => "application/grpc-web+proto",
    };
    let mut request = Request::post(format!("http://{address}{path}"))
        .version(version)
        .header("content-type", content_type);
    if let Some(authorization) = authorization {
        request = request.header("authorization", authorization);
    }
    request.body(Full::from(framed(message))).unwrap()
}

async fn send(request: Request<Full<Bytes>>) -> Response<Incoming> {
    let is_http2 = request.version() == Version::HTTP_2;
    let client = Client::builder(TokioExecutor::new()).http2_only(is_http2).build_http();
    timeout(DEADLINE, client.request(request)).await.unwrap().unwrap()
}

async fn whole(response: Response<Incoming>) -> Response<Bytes> {
    let (head, body) = response.into_parts();
    Response::from_parts(head, timeout(DEADLINE, body.collect()).await.unwrap().unwrap().to_bytes())
}
