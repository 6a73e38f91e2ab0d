//! Surefoot's Postgres schema, embedded so that the binary carries it.
//!
//! A released migration is never edited, because databases remember its checksum. Add a new one.

use sqlx::migrate::Migrator;

/// Brings a database up to date. It takes an advisory lock, so replicas may start together.
pub static MIGRATOR: Migrator = sqlx::migrate!("./sql");
