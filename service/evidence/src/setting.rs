//! What a match is played with, for the live judge and for the one that cuts its clips.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_formats::builtin_profile;
use surefoot_judge::{Checkpoint, Effects, Judge, Profile, ResumeError};
use surefoot_sim::Level;

/// What a match is played with.
#[derive(Clone)]
pub struct Setting {
    /// `None` if the match has none.
    pub level: Option<Arc<Level>>,
    /// As the match declared.
    pub reports_all_effects: bool,
    /// The profile of players who join without one.
    pub default_profile: String,
    /// The uploaded profiles that the match uses, by name.
    pub profiles: BTreeMap<String, Arc<Profile>>,
}

impl Setting {
    /// The uploaded or built-in profile of this name.
    #[doc(hidden)]
    pub fn profile(&self, name: &str) -> Option<Arc<Profile>> {
        self.profiles.get(name).cloned().or_else(|| builtin_profile(name).map(Arc::new))
    }

    /// The judge at the match's start.
    #[doc(hidden)]
    pub fn new_judge(&self) -> Judge {
        Judge::new(self.level.clone(), effects(self.reports_all_effects))
    }

    /// The judge at `checkpoint`. `profile_names` has each player who was in the match then.
    #[doc(hidden)]
    pub fn resume_judge(
        &self,
        checkpoint: Checkpoint,
        profile_names: &BTreeMap<&str, &str>,
    ) -> Result<Judge, ResumeError> {
        let profile_of = |player: &str| self.profile(profile_names.get(player)?);
        Judge::resume(self.level.clone(), effects(self.reports_all_effects), checkpoint, profile_of)
    }
}

pub(crate) fn effects(reports_all: bool) -> Effects {
    if reports_all { Effects::Reported } else { Effects::Unreported }
}
