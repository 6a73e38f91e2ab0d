//! How the dashboard's files are served. What they do is tested in a browser, by `scripts/check-web`.

use http_body_util::{BodyExt, Empty};
use hyper::body::Bytes;
use hyper::{Method, Request, Response, Version};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use tonic::Code;

use crate::support::{Service, status_of};

async fn fetch(
    service: &Service,
    (method, version): (Method, Version),
    path: &str,
    encodings: &str,
) -> Response<Bytes> {
    let request = Request::builder()
        .method(method)
        .version(version)
        .uri(format!("http://{}{path}", service.address))
        .header("accept-encoding", encodings)
        .body(Empty::<Bytes>::new());
    let is_http2 = version == Version::HTTP_2;
    let client = Client::builder(TokioExecutor::new()).http2_only(is_http2).build_http();
    let (head, body) = client.request(request.unwrap()).await.unwrap().into_parts();
    Response::from_parts(head, body.collect().await.unwrap().to_bytes())
}

async fn get(service: &Service, path: &str, encodings: &str) -> Response<Bytes> {
    fetch(service, (Method::GET, Version::HTTP_11), path, encodings).await
}

fn header<'a>(response: &'a Response<Bytes>, name: &str) -> &'a str {
    response.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

#[tokio::test]
async fn the_page_needs_no_token_and_may_run_only_its_own_files() {
    let service = Service::start().await;

    for version in [Version::HTTP_11, Version::HTTP_2] {
        let page = fetch(&service, (Method::GET, version), "/?from=mail", "identity").await;
        assert_eq!(page.status(), 200);
        assert!(String::from_utf8_lossy(page.body()).contains("<title>Surefoot</title>"));
        assert_eq!(header(&page, "content-type"), "text/html; charset=utf-8");
        assert_eq!(header(&page, "x-content-type-options"), "nosniff");
        assert_eq!(header(&page, "cache-control"), "no-cache");

        let policy = Vec::from_iter(header(&page, "content-security-policy").split("; "));
        for closed in ["default-src", "base-uri", "form-action", "frame-ancestors"] {
            assert!(policy.contains(&&*format!("{closed} 'none'")), "{policy:?}");
        }
        for source in policy.iter().flat_map(|directive| directive.split(' ').skip(1)) {
            assert!(["'none'", "'self'", "'script'"].contains(&source), "{policy:?}");
        }

        let head = fetch(&service, (Method::HEAD, version), "/", "identity").await;
        assert_eq!(header(&head, "content-length"), page.body().len().to_string());
        assert!(head.body().is_empty());
    }
}

#[tokio::test]
async fn the_page_has_its_files_or_else_says_what_is_missing() {
    let service = Service::start().await;
    let page = String::from_utf8(get(&service, "/", "").await.body().to_vec()).unwrap();
    let assets = Vec::from_iter(page.split('"').filter(|word| word.starts_with("./assets/")));

    if assets.is_empty() {
        assert_ne!(std::env::var("SUREFOOT_DASHBOARD").as_deref(), Ok("require"), "{page}");
        assert!(page.contains("no dashboard") && page.contains("Node.js"), "{page}");
    }
    for path in assets.iter().map(|asset| &asset[1..]) {
        let plain = get(&service, path, "br, gzip;q=0").await;
        let media_type = match path.rsplit('.').next().unwrap() {
            "js" => "text/javascript",
            "css" => "text/css",
            _ => "image/svg+xml",
        };
        assert!(header(&plain, "content-type").starts_with(media_type), "{path}");
        assert!(header(&plain, "cache-control").contains("immutable"), "{path}");
        assert_eq!(header(&plain, "content-encoding"), "");

        let packed = get(&service, path, "deflate, GZIP;q=0.5").await;
        assert_eq!(header(&packed, "content-encoding"), "gzip");
        assert_eq!(header(&packed, "vary"), "accept-encoding");
        // RFC 1952 puts 10 bytes before the compressed data.
        let unpacked = miniz_oxide::inflate::decompress_to_vec(&packed.body()[10..]).unwrap();
        assert!(unpacked == *plain.body(), "{path}");
    }
}

#[tokio::test]
async fn nothing_but_reading_its_files_gets_past_the_gate() {
    let service = Service::start().await;

    for path in ["/assets/gone.js", "/assets/../admin-token", "/assets/%2e%2e/index.html"] {
        let response = get(&service, path, "").await;
        assert_eq!((response.status().as_u16(), response.body().len()), (404, 0), "{path}");
    }
    for path in ["/surefoot.v1.OverviewService/GetOverview", "/package.json", "/index.html/"] {
        let response = fetch(&service, (Method::GET, Version::HTTP_2), path, "").await;
        let code = Code::from_bytes(header(&response, "grpc-status").as_bytes());
        assert_eq!((code, response.body().len()), (Code::Unauthenticated, 0), "{path}");
    }
    for path in ["/", "/index.html", "/assets/gone.js"] {
        let posted = status_of(service.address, Version::HTTP_11, path, None).await;
        assert_eq!(posted, Some(Code::Unauthenticated), "{path}");
    }
}
