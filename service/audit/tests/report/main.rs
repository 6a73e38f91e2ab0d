//! The writers, on reports that are made up here.

// The helpers are test code too, but clippy lets only `#[test]` functions panic.
#![allow(clippy::unwrap_used)]

mod editions;
mod favour;
mod formats;
mod names;
mod sample;
