//! Traces, metrics and logs, against an OTLP receiver in this process.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use opentelemetry_proto::tonic::collector::metrics::v1::metrics_service_server::{
    MetricsService, MetricsServiceServer,
};
use opentelemetry_proto::tonic::collector::metrics::v1::{
    ExportMetricsServiceRequest, ExportMetricsServiceResponse,
};
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::metrics::v1::{ResourceMetrics, metric, number_data_point};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message;
use surefoot_proto::v1::MoveBatch;
use surefoot_proto::v1::move_service_client::MoveServiceClient;
use tokio::net::TcpListener;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::support::scene::{Script, lay_floor, one_cheat};
use crate::support::{Host, Service};

const TRACE_ID: [u8; 16] = [0x11; 16];
const PARENT_ID: [u8; 8] = [0x22; 8];

#[derive(Clone, Default)]
struct Collector {
    spans: Arc<Mutex<Vec<ResourceSpans>>>,
    metrics: Arc<Mutex<Vec<ResourceMetrics>>>,
}

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        assert_eq!(request.metadata().get("x-tenant").unwrap(), "studio");
        self.spans.lock().unwrap().extend(request.into_inner().resource_spans);
        Ok(Response::new(Default::default()))
    }
}

#[tonic::async_trait]
impl MetricsService for Collector {
    async fn export(
        &self,
        request: Request<ExportMetricsServiceRequest>,
    ) -> Result<Response<ExportMetricsServiceResponse>, Status> {
        self.metrics.lock().unwrap().extend(request.into_inner().resource_metrics);
        Ok(Response::new(Default::default()))
    }
}

impl Collector {
    /// Starts listening, and gives `host` the variables that lead here.
    async fn serve(&self, protocol: &str, host: Host) -> Host {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", port.local_addr().unwrap());
        if protocol == "grpc" {
            let server = (Server::builder().add_service(TraceServiceServer::new(self.clone())))
                .add_service(MetricsServiceServer::new(self.clone()));
            tokio::spawn(server.serve_with_incoming(TcpIncoming::from(port)));
        } else {
            let Self { spans, metrics } = self.clone();
            let traces = async move |body: Bytes| {
                spans
                    .lock()
                    .unwrap()
                    .extend(ExportTraceServiceRequest::decode(body).unwrap().resource_spans);
            };
            let metrics = async move |body: Bytes| {
                let request = ExportMetricsServiceRequest::decode(body).unwrap();
                metrics.lock().unwrap().extend(request.resource_metrics);
            };
            let routes =
                Router::new().route("/v1/traces", post(traces)).route("/v1/metrics", post(metrics));
            tokio::spawn(axum::serve(port, routes).into_future());
        }
        host.with("OTEL_EXPORTER_OTLP_ENDPOINT", url)
            .with("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
            .with("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=studio")
    }

    fn spans(&self) -> Vec<Span> {
        let resources = self.spans.lock().unwrap().clone().into_iter();
        resources.flat_map(|it| it.scope_spans).flat_map(|it| it.spans).collect()
    }

    /// The sum over its labels of a counter, at the last export.
    fn total(&self, name: &str) -> i64 {
        let last = self.metrics.lock().unwrap().last().unwrap().clone();
        let found =
            last.scope_metrics.into_iter().flat_map(|it| it.metrics).find(|it| it.name == name);
        let Some(metric::Data::Sum(sum)) = found.unwrap().data else { panic!("{name} is no sum") };
        let value = |value| if let number_data_point::Value::AsInt(it) = value { it } else { 0 };
        sum.data_points.into_iter().filter_map(|it| it.value).map(value).sum()
    }
}

async fn submit_in_trace(service: &Service, batch: MoveBatch, sampled: bool) {
    let client = service.client();
    let mut request = client.signed(batch);
    let parent = format!("00-{}-{}-0{}", "11".repeat(16), "22".repeat(8), u8::from(sampled));
    request.metadata_mut().insert("traceparent", parent.parse().unwrap());
    MoveServiceClient::new(client.channel).submit_moves(request).await.unwrap();
}

#[tokio::test]
async fn a_callers_trace_goes_on_through_a_forward_with_a_span_for_each_batch() {
    for protocol in ["grpc", "http/protobuf"] {
        let collector = Collector::default();
        let owner = collector.serve(protocol, Host::new()).await.with("OTEL_SERVICE_NAME", "owner");
        let owner = owner.with("OTEL_RESOURCE_ATTRIBUTES", "region=north").start().await;
        let front = collector.serve(protocol, owner.host.replica()).await.start().await;
        let mut script = Script::new("m");
        submit_in_trace(&owner, script.enter("secret-player").stand(100).batch(), false).await;
        submit_in_trace(&front, script.stand(200).batch(), true).await;
        owner.client().stream().await.play(&[script.stand(300).batch(), script.last()]).await;
        front.stop().await;
        owner.stop().await;

        let (ours, others): (Vec<_>, Vec<_>) =
            collector.spans().into_iter().partition(|span| span.trace_id == TRACE_ID);
        let mut parent = PARENT_ID.to_vec();
        for name in ["surefoot.v1.MoveService/SubmitMoves", "batch"].repeat(2) {
            let child = ours.iter().find(|span| span.parent_span_id == parent).unwrap();
            assert_eq!(child.name, name);
            parent.clone_from(&child.span_id);
        }
        assert_eq!((ours.len(), others.len()), (4, 3), "{protocol}");
        assert_eq!(
            (collector.total("surefoot.moves"), collector.total("surefoot.batches")),
            (600, 4)
        );
        let all = format!("{:?} {:?}", collector.spans.lock(), collector.metrics.lock());
        for word in ["\"owner\"", "\"surefoot\"", "north", "surefoot.replay_seconds"] {
            assert!(all.contains(word), "{word} is not in {all}");
        }
        assert!(!all.contains("secret-player"));
    }
}

#[tokio::test]
async fn a_signal_can_be_turned_off_and_a_wrong_setting_is_named() {
    let collector = Collector::default();
    let host = collector.serve("http/protobuf", Host::new()).await;

    let service = host.clone().with("OTEL_TRACES_EXPORTER", "none").start().await;
    service.client().submit(&Script::new("m").last()).await.unwrap();
    service.stop().await;

    assert_eq!((collector.spans().len(), collector.total("surefoot.batches")), (0, 1));
    let log = host.with("OTEL_EXPORTER_OTLP_PROTOCOL", "pigeon").fail_to_start().await;
    assert!(log.contains("OTEL_EXPORTER_OTLP_PROTOCOL is \"pigeon\""), "{log}");
}

#[tokio::test]
async fn every_line_of_a_json_log_is_one_object_whatever_a_match_is_called() {
    let service = Host::new().with("SUREFOOT_LOG_FORMAT", "json").start().await;
    lay_floor(&service.client()).await;
    service.client().submit(&one_cheat("two\nlines \"quoted\"", "eve")).await.unwrap();

    let log = service.process.log();
    let lines: Vec<serde_json::Value> =
        log.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let opened = lines.iter().find(|line| line["message"] == "opened the match").unwrap();
    assert_eq!(opened["span"]["id"], "two\nlines \"quoted\"");
    assert!(lines.iter().all(|line| line["level"] == "INFO"), "{log}");
}
