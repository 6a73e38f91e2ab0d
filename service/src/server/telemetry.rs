//! Traces and metrics over OTLP, as the standard `OTEL_*` variables ask.

use std::env;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use axum::http::HeaderMap;
use opentelemetry::global::{self, BoxedTracer};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_http::{HeaderExtractor, HeaderInjector};
use opentelemetry_otlp::{MetricExporter, SpanExporter, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::SdkTracerProvider;
use surefoot_proto::v1::MoveBatch;
use tokio::runtime::Handle;
use tonic::transport::ClientTlsConfig;

use super::data_dir::random_hex;
use super::tls;

/// How long a collector gets to take the last spans.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// Longer than any name that is accepted, in characters.
const LONGEST_NAME: usize = 256;

/// Whichever signals are exported. They serve [`Traces`] and `Metrics` that are made afterwards.
#[derive(Default)]
pub(super) struct Exporters {
    traces: Option<SdkTracerProvider>,
    metrics: Option<SdkMeterProvider>,
}

impl Exporters {
    pub(super) fn start(runtime: &Handle) -> Result<Self> {
        tls::choose_cryptography();
        let _inside = runtime.enter();
        let (mut exporters, resource) = (Self::default(), resource()?);
        let unusable = "cannot export telemetry: check the OTEL_EXPORTER_OTLP_* variables";
        if let Some(route) = Route::of("TRACES")? {
            let exporter = match route {
                Route::GrpcOverTls(tls) => {
                    SpanExporter::builder().with_tonic().with_tls_config(*tls).build()
                }
                Route::AsConfigured => SpanExporter::builder().build(),
            };
            let provider = SdkTracerProvider::builder().with_resource(resource.clone());
            let provider = provider.with_batch_exporter(exporter.context(unusable)?).build();
            global::set_tracer_provider(exporters.traces.insert(provider).clone());
        }
        if let Some(route) = Route::of("METRICS")? {
            let exporter = match route {
                Route::GrpcOverTls(tls) => {
                    MetricExporter::builder().with_tonic().with_tls_config(*tls).build()
                }
                Route::AsConfigured => MetricExporter::builder().build(),
            };
            let provider = SdkMeterProvider::builder().with_resource(resource);
            let provider = provider.with_periodic_exporter(exporter.context(unusable)?).build();
            global::set_meter_provider(exporters.metrics.insert(provider).clone());
        }
        Ok(exporters)
    }

    /// Sends what is left. The exporters log their own failures.
    pub(super) fn flush(self) {
        self.traces.inspect(|it| _ = it.shutdown_with_timeout(FLUSH_TIMEOUT));
        self.metrics.inspect(|it| _ = it.shutdown_with_timeout(FLUSH_TIMEOUT));
    }
}

enum Route {
    AsConfigured,
    /// The exporter would trust no authority by itself.
    GrpcOverTls(Box<ClientTlsConfig>),
}

impl Route {
    /// `None` unless the signal has been asked for, by an endpoint or by naming the exporter.
    fn of(signal: &str) -> Result<Option<Self>> {
        let setting = |name| {
            variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
                .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
        };
        let endpoint = setting("ENDPOINT");
        let is_wanted = match variable(&format!("OTEL_{signal}_EXPORTER")).as_deref() {
            None => endpoint.is_some(),
            Some("otlp") => true,
            Some("none") => false,
            Some(other) => bail!("OTEL_{signal}_EXPORTER is {other:?}, but must be otlp or none"),
        };
        if !is_wanted || variable("OTEL_SDK_DISABLED").as_deref() == Some("true") {
            return Ok(None);
        }
        let is_plain = |url: &String| {
            url.starts_with("http://")
                || (!url.contains("://") && setting("INSECURE").as_deref() == Some("true"))
        };
        Ok(Some(match setting("PROTOCOL").as_deref() {
            Some("grpc") if endpoint.is_some_and(|url| !is_plain(&url)) => {
                Self::GrpcOverTls(Box::new(ClientTlsConfig::new().with_native_roots()))
            }
            None | Some("grpc" | "http/protobuf") => Self::AsConfigured,
            Some(other) => {
                bail!("OTEL_EXPORTER_OTLP_PROTOCOL is {other:?}, but must be grpc or http/protobuf")
            }
        }))
    }
}

/// In lower case. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_lowercase()).filter(|value| !value.is_empty())
}

/// Ours, unless the environment says otherwise.
fn resource() -> Result<Resource> {
    let name = env::var("OTEL_SERVICE_NAME").ok().filter(|name| !name.is_empty());
    let resource = Resource::builder_empty()
        .with_service_name("surefoot")
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_attribute(KeyValue::new("service.instance.id", random_hex::<8>()?))
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(name.map(|name| KeyValue::new("service.name", name)));
    Ok(resource.build())
}

/// Starts spans: one for each call and each batch, and none for a move. None names a player.
pub(super) struct Traces(BoxedTracer);

impl Traces {
    pub(super) fn new() -> Self {
        Self(global::tracer("surefoot"))
    }

    /// Carries on the caller's trace, if its headers name one.
    pub(super) fn call(&self, path: &str, headers: &HeaderMap) -> Context {
        let parent = TraceContextPropagator::new().extract(&HeaderExtractor(headers));
        let method = shortened(path.trim_start_matches('/'));
        let span = (self.0.span_builder(method.clone()).with_kind(SpanKind::Server))
            .with_attributes([
                KeyValue::new("rpc.system.name", "grpc"),
                KeyValue::new("rpc.method", method),
            ]);
        parent.with_span(span.start_with_context(&self.0, &parent))
    }

    pub(super) fn batch(&self, call: &Context, batch: &MoveBatch) -> Context {
        let context = call.with_span(self.0.start_with_context("batch", call));
        if context.span().is_recording() {
            context.span().set_attributes([
                KeyValue::new("surefoot.match_id", shortened(&batch.match_id)),
                KeyValue::new("surefoot.sequence", batch.sequence.cast_signed()),
                KeyValue::new("surefoot.events", batch.events.len() as i64),
            ]);
        }
        context
    }
}

fn shortened(unchecked: &str) -> String {
    unchecked.chars().take(LONGEST_NAME).collect()
}

/// `refusal` is a fixed label, since a refusal's words may name a player.
pub(super) fn end_span(context: &Context, outcome: &'static str, refusal: Option<&'static str>) {
    let span = context.span();
    span.set_attribute(KeyValue::new("surefoot.outcome", outcome));
    if let Some(reason) = refusal {
        span.set_status(Status::error(reason));
    }
    span.end();
}

/// Headers that carry a trace on to another replica.
pub(super) fn headers_of(context: &Context) -> HeaderMap {
    let mut headers = HeaderMap::new();
    TraceContextPropagator::new().inject_context(context, &mut HeaderInjector(&mut headers));
    headers
}
