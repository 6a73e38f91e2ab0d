//! Surefoot's Postgres schema.
