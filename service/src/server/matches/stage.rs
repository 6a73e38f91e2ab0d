//! What a match is played with, and the pinning of its profiles.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use surefoot_evidence::Setting;
use surefoot_formats::{canonical_profile, parse_profile};
use surefoot_judge::Profile;

use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::store::{MatchSetup, NamedProfile, Store};

pub(super) struct Stage {
    pub(super) setup: MatchSetup,
    /// Its uploaded profiles keep the meaning that they had at the match's first use of them. Built-in
    /// ones cannot be replaced, and so need no pin and no database.
    pub(super) setting: Setting,
}

impl Stage {
    /// With no level or pinned profile yet.
    pub(super) fn new(setup: MatchSetup) -> Self {
        let setting = Setting {
            level: None,
            reports_all_effects: setup.reports_all_effects,
            default_profile: setup.default_profile.clone(),
            profiles: BTreeMap::new(),
        };
        Self { setup, setting }
    }

    /// A profile's canonical TOML.
    pub(super) fn profile_text(&self, name: &str) -> Option<String> {
        canonical_profile(&*self.setting.profile(name)?).ok()
    }

    /// Fetches those of `names` that are still to be pinned. Changes nothing.
    pub(super) async fn look_up_profiles(
        &self,
        store: &Store,
        names: BTreeSet<&str>,
    ) -> Result<Vec<NamedProfile>, Refusal> {
        let wanted: Vec<_> =
            names.into_iter().filter(|name| self.setting.profile(name).is_none()).collect();
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        if self.setting.profiles.len() + wanted.len() > limits::PROFILES {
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
    pub(super) fn adopt_profiles(&mut self, pinned: Vec<NamedProfile>) -> Result<(), Refusal> {
        for NamedProfile { name, content, .. } in pinned {
            if let Entry::Vacant(entry) = self.setting.profiles.entry(name) {
                entry.insert(Arc::new(read(&content)?));
            }
        }
        Ok(())
    }
}

fn read(stored: &str) -> Result<Profile, Refusal> {
    parse_profile(stored).map_err(|error| Refusal::fault("a stored profile cannot be read", error))
}
