//! What the service counts, in Prometheus's form. No label names a player or a match.

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

/// Counters that differ in one label.
pub(super) struct Counters {
    label: &'static str,
    family: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Counters {
    pub(super) fn add(&self, value: &'static str, count: u64) {
        self.family.get_or_create(&[(self.label, value)]).inc_by(count);
    }
}

pub(super) struct Metrics {
    pub(super) moves: Counters,
    pub(super) batches: Counters,
    pub(super) incidents: Counters,
    pub(super) shadow_incidents: Counters,
    pub(super) suspected_faults: Gauge,
    pub(super) open_matches: Gauge,
    pub(super) replay_seconds: Histogram,
    pub(super) write_seconds: Histogram,
    pub(super) database_errors: Counter,
    pub(super) recording_failures: Counter,
    registry: Registry,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("surefoot");
        let mut counters = |name, label, help| Counters {
            label,
            family: register(&mut registry, name, help, Family::default()),
        };
        // From 100 µs, a small batch, to 6.5 s, a database in trouble.
        let seconds = || Histogram::new(exponential_buckets(1e-4, 4.0, 9));
        Self {
            moves: counters("moves", "verdict", "Moves judged"),
            batches: counters("batches", "outcome", "Batches answered"),
            incidents: counters("incidents", "rule", "Incidents begun"),
            shadow_incidents: counters(
                "shadow_incidents",
                "rule",
                "Incidents begun under rules in shadow",
            ),
            suspected_faults: register(
                &mut registry,
                "suspected_faults",
                "Faults that hold incidents back and await an operator's decision",
                Gauge::default(),
            ),
            open_matches: register(
                &mut registry,
                "open_matches",
                "Matches that this replica holds in memory",
                Gauge::default(),
            ),
            replay_seconds: register(
                &mut registry,
                "replay_seconds",
                "Time to judge one batch, with its wait for a core",
                seconds(),
            ),
            write_seconds: register(
                &mut registry,
                "write_seconds",
                "Time for one transaction of a match",
                seconds(),
            ),
            database_errors: register(
                &mut registry,
                "database_errors",
                "Database operations that failed or timed out",
                Counter::default(),
            ),
            recording_failures: register(
                &mut registry,
                "recording_failures",
                "Recordings that were stopped before their match",
                Counter::default(),
            ),
            registry,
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

fn register<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
