//! Requests made by hand, with no gRPC library in between.

use std::net::SocketAddr;

use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::{Request, Response, Version};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;

/// The status and text of a page.
pub(crate) async fn get(address: SocketAddr, path: &str) -> (u16, String) {
    let request = Request::get(format!("http://{address}{path}")).body(Full::default());
    let response = send(request.unwrap()).await;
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
    let length = u32::try_from(message.len()).unwrap().to_be_bytes();
    send(request.body(Full::from([&[0][..], &length, message].concat())).unwrap()).await
}

async fn send(request: Request<Full<Bytes>>) -> Response<Bytes> {
    let is_http2 = request.version() == Version::HTTP_2;
    let client = Client::builder(TokioExecutor::new()).http2_only(is_http2).build_http();
    let (head, body) = client.request(request).await.unwrap().into_parts();
    Response::from_parts(head, body.collect().await.unwrap().to_bytes())
}
