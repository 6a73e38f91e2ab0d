//! What a match is played with.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_formats::builtin_profile;
use surefoot_judge::{Effects, Profile};
use surefoot_sim::Level;

/// What a match is played with.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MatchConfig {
    /// `None` if the match has none.
    pub level: Option<Arc<Level>>,
    /// As the match declared.
    pub effects: Effects,
    /// The profile of players who join without one.
    pub default_profile: String,
    /// By name. The built-in ones need no entry.
    pub profiles: BTreeMap<String, Arc<Profile>>,
}

impl MatchConfig {
    /// With only the built-in profiles, and `stock` for the default.
    pub fn new(level: Option<Arc<Level>>, reports_all_effects: bool) -> Self {
        let effects = if reports_all_effects { Effects::Reported } else { Effects::Unreported };
        Self { level, effects, default_profile: "stock".to_owned(), profiles: BTreeMap::new() }
    }

    /// The match's profile of this name, or else the built-in one.
    pub fn profile(&self, name: &str) -> Option<Arc<Profile>> {
        self.profiles.get(name).cloned().or_else(|| builtin_profile(name).map(Arc::new))
    }
}
