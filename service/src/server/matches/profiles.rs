//! The pinning of a match's profiles.
//!
//! An uploaded profile keeps the meaning that it had at the match's first use of it. Built-in ones
//! cannot be replaced, and so need no pin and no database.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use surefoot_formats::{canonical_profile, parse_profile};
use surefoot_judge::Profile;
use surefoot_runner::MatchConfig;

use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::store::{NamedProfile, Store};

/// A profile's canonical TOML.
pub(super) fn text(config: &MatchConfig, name: &str) -> Option<String> {
    canonical_profile(&*config.profile(name)?).ok()
}

/// Fetches those of `names` that are still to be pinned. Changes nothing.
pub(super) async fn look_up(
    config: &MatchConfig,
    store: &Store,
    names: BTreeSet<&str>,
) -> Result<Vec<NamedProfile>, Refusal> {
    let wanted: Vec<_> = names.into_iter().filter(|name| config.profile(name).is_none()).collect();
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    if config.profiles.len() + wanted.len() > limits::PROFILES {
        return Err(Refusal::over_limit("profiles in one match", limits::PROFILES));
    }
    let found = store.profiles(&wanted).await?;
    // One that this version cannot read must not get pinned.
    found.iter().try_for_each(|profile| read(&profile.content).map(drop))?;
    match wanted.iter().find(|&&name| found.iter().all(|profile| profile.name != name)) {
        Some(&missing) => Err(Refusal::UnknownProfile(missing.to_owned())),
        None => Ok(found),
    }
}

/// Takes on profiles that the database has pinned to the match.
pub(super) fn adopt(
    profiles: &mut BTreeMap<String, Arc<Profile>>,
    pinned: Vec<NamedProfile>,
) -> Result<(), Refusal> {
    for NamedProfile { name, content, .. } in pinned {
        if let Entry::Vacant(entry) = profiles.entry(name) {
            entry.insert(Arc::new(read(&content)?));
        }
    }
    Ok(())
}

fn read(stored: &str) -> Result<Profile, Refusal> {
    parse_profile(stored).map_err(|error| Refusal::fault("a stored profile cannot be read", error))
}
