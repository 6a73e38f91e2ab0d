//! What the service counts, for Prometheus and for OTLP. No label names a player or a match.

use opentelemetry::metrics::Meter;
use opentelemetry::{KeyValue, global};
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use surefoot_judge::{Cause, Rule};

use super::error::REASONS;

pub(super) const VERDICTS: [&str; 4] = ["clean", "desync", "violation", "unverified"];

pub(super) struct Metrics {
    pub(super) moves: Counters,
    pub(super) batches: Counters,
    pub(super) refusals: Counters,
    pub(super) forwarded_batches: Counters,
    pub(super) incidents: Counters,
    pub(super) shadow_incidents: Counters,
    pub(super) corrections: Counters,
    pub(super) webhook_deliveries: Counters,
    pub(super) failed_matches: Counter,
    pub(super) abandoned_matches: Counter,
    pub(super) database_errors: Counter,
    pub(super) recording_failures: Counter,
    pub(super) evidence_failures: Counter,
    pub(super) open_matches: Gauge,
    pub(super) players: Gauge,
    pub(super) open_streams: Gauge,
    pub(super) undurable_batches: Gauge,
    pub(super) database_up: Gauge,
    pub(super) suspected_faults: Gauge,
    pub(super) webhook_backlog: Gauge,
    pub(super) replay_seconds: Timings,
    pub(super) write_seconds: Timings,
    registry: Registry,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let registry = Registry::with_prefix("surefoot");
        let mut all = Registrar { registry, meter: global::meter("surefoot") };
        let verdicts = ("verdict", &VERDICTS[..]);
        let answers = ("outcome", &["judged", "duplicate", "refused", "progress"][..]);
        let hops = ("outcome", &["answered", "failed"][..]);
        let posts = ("outcome", &["delivered", "retried", "dropped"][..]);
        let rules = ("rule", &*Vec::from_iter(Rule::ALL.iter().map(|rule| rule.label())));
        let causes = ("cause", &*Vec::from_iter(Cause::ALL.iter().map(|cause| cause.label())));
        Self {
            moves: all.counters("moves", verdicts, "Moves judged"),
            batches: all.counters("batches", answers, "Batches answered"),
            refusals: all.counters("refusals", ("reason", &REASONS), "Calls and batches refused"),
            forwarded_batches: all.counters("forwarded_batches", hops, "Batches sent to an owner"),
            incidents: all.counters("incidents", rules, "Incidents begun"),
            shadow_incidents: all.counters("shadow_incidents", rules, "Incidents begun in shadow"),
            corrections: all.counters("corrections", causes, "Correction episodes ended"),
            webhook_deliveries: all.counters("webhook_deliveries", posts, "Posts to webhooks"),
            failed_matches: all.counter("failed_matches", "Matches closed by a fault in the judge"),
            abandoned_matches: all.counter("abandoned_matches", "Matches closed for their silence"),
            database_errors: all.counter("database_errors", "Operations that failed or timed out"),
            recording_failures: all.counter("recording_failures", "Recordings that were cut short"),
            evidence_failures: all.counter("evidence_failures", "Clips that could not be kept"),
            open_matches: all.gauge("open_matches", "Matches that this replica holds in memory"),
            players: all.gauge("players", "Players in those matches"),
            open_streams: all.gauge("open_streams", "Streams of moves and of incidents"),
            undurable_batches: all.gauge("undurable_batches", "Batches judged and not yet stored"),
            database_up: all.gauge("database_up", "1 unless the database is out of reach"),
            suspected_faults: all.gauge("suspected_faults", "Faults that await a decision"),
            webhook_backlog: all.gauge("webhook_backlog", "Posts that wait in the outbox"),
            replay_seconds: all.timings("replay_seconds", "Time to judge a batch, waits included"),
            write_seconds: all.timings("write_seconds", "Time for one transaction of a match"),
            registry: all.registry,
        }
    }

    /// Every metric in the OpenMetrics text format.
    pub(super) fn render(&self) -> String {
        let mut page = String::new();
        // Writing to a String cannot fail.
        let _ = text::encode(&mut page, &self.registry);
        page
    }
}

/// Counters that differ in one label. Each starts at 0, so that its first rise shows in a rate.
#[derive(Clone)]
pub(super) struct Counters(Vec<(&'static str, Counter)>);

impl Counters {
    pub(super) fn add(&self, value: &str, count: u64) {
        let counter = self.0.iter().find(|(known, _)| *known == value);
        debug_assert!(counter.is_some(), "{value} was not registered");
        counter.inspect(|(_, counter)| _ = counter.inc_by(count));
    }
}

pub(super) struct Timings(Histogram, opentelemetry::metrics::Histogram<f64>);

impl Timings {
    pub(super) fn observe(&self, seconds: f64) {
        self.0.observe(seconds);
        self.1.record(seconds, &[]);
    }
}

/// One holder's part of a gauge, which is taken off when it is dropped.
pub(super) struct Share {
    gauge: Gauge,
    part: i64,
}

impl Share {
    pub(super) fn of(gauge: &Gauge, part: u64) -> Self {
        let mut share = Self { gauge: gauge.clone(), part: 0 };
        share.set(part);
        share
    }

    pub(super) fn set(&mut self, part: u64) {
        let part = part.cast_signed();
        self.gauge.inc_by(part - std::mem::replace(&mut self.part, part));
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// OTLP reads counters and gauges when it exports them, so they are counted only once.
struct Registrar {
    registry: Registry,
    meter: Meter,
}

impl Registrar {
    fn counters(
        &mut self,
        name: &str,
        (label, values): (&'static str, &[&'static str]),
        help: &'static str,
    ) -> Counters {
        let family = Family::<_, Counter>::default();
        let start = |&value| (value, family.get_or_create(&[(label, value)]).clone());
        let counters = Counters(values.iter().map(start).collect());
        self.registry.register(name, help, family);
        let Counters(observed) = counters.clone();
        (self.meter.u64_observable_counter(otlp_name(name)).with_description(help))
            .with_callback(move |out| {
                for (value, counter) in &observed {
                    out.observe(counter.get(), &[KeyValue::new(label, *value)]);
                }
            })
            .build();
        counters
    }

    fn counter(&mut self, name: &str, help: &'static str) -> Counter {
        let counter = Counter::default();
        self.registry.register(name, help, counter.clone());
        let observed = counter.clone();
        (self.meter.u64_observable_counter(otlp_name(name)).with_description(help))
            .with_callback(move |out| out.observe(observed.get(), &[]))
            .build();
        counter
    }

    fn gauge(&mut self, name: &str, help: &'static str) -> Gauge {
        let gauge = Gauge::default();
        self.registry.register(name, help, gauge.clone());
        let observed = gauge.clone();
        (self.meter.i64_observable_gauge(otlp_name(name)).with_description(help))
            .with_callback(move |out| out.observe(observed.get(), &[]))
            .build();
        gauge
    }

    fn timings(&mut self, name: &str, help: &'static str) -> Timings {
        // From 100 µs, a small batch, to 6.5 s, a database in trouble.
        let bounds = Vec::from_iter(exponential_buckets(1e-4, 4.0, 9));
        let histogram = Histogram::new(bounds.iter().copied());
        self.registry.register(name, help, histogram.clone());
        let exported = self.meter.f64_histogram(otlp_name(name)).with_description(help);
        Timings(histogram, exported.with_unit("s").with_boundaries(bounds).build())
    }
}

fn otlp_name(name: &str) -> String {
    format!("surefoot.{name}")
}
