//! End-to-end tests: the real binary, a real Postgres, and gRPC on loopback.
//!
//! Each test has its own service and data directory. They run the binary that
//! `SUREFOOT_TEST_BINARY` names, or else build it.

// The helpers are test code too, but clippy lets only `#[test]` functions panic.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod access;
mod audit;
mod batches;
mod cases;
mod chaos;
mod dashboard;
mod deploy;
mod episodes;
mod evidence;
mod faults;
mod findings;
mod lifecycle;
mod limits;
mod load;
mod manual;
mod overview;
mod privacy;
mod recordings;
mod releases;
mod replicas;
mod reports;
mod risk;
mod roles;
mod self_checks;
mod storage;
mod support;
mod telemetry;
mod tls;
mod uploads;
mod watch;
mod webhooks;
