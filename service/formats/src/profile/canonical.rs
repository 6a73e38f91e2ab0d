//! One text for each profile, whose hash is its identity.

use serde::Deserialize;
use sha2::{Digest, Sha256};
use surefoot_judge::Profile;
use surefoot_sim::Settings;
use toml::{Table, Value};

use super::VERSION;
use crate::error::{FormatError, Result};

/// A profile as a file, which [`parse_profile`](crate::parse_profile) reads back exactly.
///
/// Equal profiles give equal text. It names only what differs from the defaults, so it stays the
/// same when a later version adds settings.
pub fn canonical_profile(profile: &Profile) -> Result<String, FormatError> {
    let mut table = as_table(profile.settings())?;
    // With every value gone, the tables that are left give the defaults of the same abilities.
    let mut bare = table.clone();
    remove_values(&mut bare, &table);
    remove_values(&mut table, &as_table(&Settings::deserialize(bare).map_err(unwritable)?)?);

    // An ability's empty table switches it on, but a rule's says nothing.
    if let Some(Value::Table(rules)) = table.get_mut("rules") {
        rules.retain(|_, rule| rule.as_table().is_none_or(|keys| !keys.is_empty()));
    }
    table.retain(|_, section| section.as_table().is_none_or(|keys| !keys.is_empty()));
    table.insert("version".to_owned(), VERSION.into());
    toml::to_string(&table).map_err(unwritable)
}

/// The identity of a profile: the SHA-256, in hexadecimal, of what [`canonical_profile`] wrote.
pub fn profile_hash(canonical: &str) -> String {
    hex::encode(Sha256::digest(canonical))
}

/// Through text, so that an f32 of 0.35 does not become 0.3499999940395355.
fn as_table(settings: &Settings) -> Result<Table> {
    toml::to_string(settings).map_err(unwritable)?.parse().map_err(unwritable)
}

/// Removes each value that `other` has too, and keeps the tables.
fn remove_values(table: &mut Table, other: &Table) {
    table.retain(|key, value| match (value, other.get(key)) {
        (Value::Table(inner), Some(Value::Table(other))) => {
            remove_values(inner, other);
            true
        }
        (value, other) => Some(&*value) != other,
    });
}

fn unwritable(error: impl std::fmt::Display) -> FormatError {
    FormatError::new(format!("the profile cannot be written as TOML: {error}"))
}
