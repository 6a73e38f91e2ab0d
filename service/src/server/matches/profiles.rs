//! The profiles that one match uses.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use surefoot_formats::{builtin_profile, canonical_profile, parse_profile};
use surefoot_judge::Profile;

use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::store::{NamedProfile, Store};

/// Uploaded profiles keep the meaning that they had at the match's first use of them. Built-in
/// ones cannot be replaced, and so need no pin and no database.
#[derive(Default)]
pub(super) struct Profiles {
    pinned: HashMap<String, Arc<Profile>>,
}

impl Profiles {
    pub(super) fn get(&self, name: &str) -> Option<Arc<Profile>> {
        self.pinned.get(name).cloned().or_else(|| builtin_profile(name).map(Arc::new))
    }

    /// The uploaded ones, by name.
    pub(super) fn uploaded(&self) -> BTreeMap<String, Arc<Profile>> {
        self.pinned.iter().map(|(name, profile)| (name.clone(), Arc::clone(profile))).collect()
    }

    /// A profile's canonical TOML.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        canonical_profile(&*self.get(name)?).ok()
    }

    /// Fetches those of `names` that are still to be pinned. Changes nothing.
    pub(super) async fn look_up(
        &self,
        store: &Store,
        names: BTreeSet<&str>,
    ) -> Result<Vec<NamedProfile>, Refusal> {
        let wanted: Vec<_> = names.into_iter().filter(|name| self.get(name).is_none()).collect();
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        if self.pinned.len() + wanted.len() > limits::PROFILES {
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
    pub(super) fn adopt(&mut self, pinned: Vec<NamedProfile>) -> Result<(), Refusal> {
        for NamedProfile { name, content, .. } in pinned {
            if let Entry::Vacant(entry) = self.pinned.entry(name) {
                entry.insert(Arc::new(read(&content)?));
            }
        }
        Ok(())
    }
}

fn read(stored: &str) -> Result<Profile, Refusal> {
    parse_profile(stored).map_err(|error| Refusal::fault("a stored profile cannot be read", error))
}
