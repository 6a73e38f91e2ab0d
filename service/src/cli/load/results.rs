//! What the service made of the load.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;
use surefoot_proto::v1::{BatchResult, Verdict};

use crate::cli::terminal;

pub(super) struct Tally {
    /// In µs, once for every move.
    latencies: Histogram<u64>,
    clean: u64,
    violations: u64,
    unverified: u64,
    matches: u64,
    warnings: BTreeSet<String>,
}

impl Tally {
    pub(super) fn new() -> anyhow::Result<Self> {
        let (clean, violations, unverified, matches, warnings) = Default::default();
        Ok(Self { latencies: Histogram::new(3)?, clean, violations, unverified, matches, warnings })
    }

    pub(super) fn add(&mut self, result: &BatchResult, latency: Duration) -> anyhow::Result<()> {
        self.latencies.record_n(latency.as_micros().try_into()?, result.verdicts.len() as u64)?;
        let count = |verdict| result.verdicts().filter(|it| *it == verdict).count() as u64;
        self.clean += count(Verdict::Clean);
        self.violations += count(Verdict::Violation);
        self.unverified += count(Verdict::Unverified);
        self.matches += u64::from(result.sequence == 1);
        self.warnings.extend(result.warnings.iter().cloned());
        Ok(())
    }

    pub(super) fn merge(&mut self, other: &Self) -> anyhow::Result<()> {
        self.latencies.add(&other.latencies)?;
        self.clean += other.clean;
        self.violations += other.violations;
        self.unverified += other.unverified;
        self.matches += other.matches;
        self.warnings.extend(other.warnings.iter().cloned());
        Ok(())
    }

    /// Also tells the user the service's warnings.
    pub(super) fn results(&self, players: u32, took: Duration) -> Results {
        self.warnings.iter().for_each(terminal::warn);
        let (moves, seconds) = (self.latencies.len(), took.as_secs_f64());
        let at = |rank| self.latencies.value_at_quantile(rank) as f64 / 1e3;
        Results {
            players,
            matches: self.matches,
            seconds,
            moves,
            moves_per_second: moves as f64 / seconds,
            clean: self.clean,
            violations: self.violations,
            unverified: self.unverified,
            latency_ms: Latency { p50: at(0.5), p99: at(0.99), max: at(1.0) },
        }
    }
}

#[derive(Serialize)]
pub(super) struct Results {
    players: u32,
    matches: u64,
    seconds: f64,
    moves: u64,
    moves_per_second: f64,
    clean: u64,
    violations: u64,
    unverified: u64,
    latency_ms: Latency,
}

/// From when a move's batch was due to be sent until its verdict came.
#[derive(Serialize)]
struct Latency {
    p50: f64,
    p99: f64,
    max: f64,
}

impl Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            players,
            matches,
            seconds,
            moves,
            moves_per_second,
            clean,
            violations,
            unverified,
            ..
        } = self;
        let Latency { p50, p99, max } = self.latency_ms;
        writeln!(out, "Players   {players} at once, in {matches} matches in all")?;
        writeln!(out, "Moves     {moves} in {seconds:.1} s: {moves_per_second:.0} a second")?;
        writeln!(out, "Verdicts  {clean} clean, {violations} violations, {unverified} unverified")?;
        writeln!(out, "Latency   {p50:.1} ms median, {p99:.1} ms at p99, {max:.1} ms at worst")
    }
}
