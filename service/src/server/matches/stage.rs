//! What a match is played with.

use std::sync::Arc;

use surefoot_evidence::Setting;
use surefoot_judge::Effects;
use surefoot_sim::Level;

use super::profiles::Profiles;
use crate::server::store::MatchSetup;

pub(super) struct Stage {
    pub(super) setup: MatchSetup,
    pub(super) level: Option<Arc<Level>>,
    pub(super) profiles: Profiles,
}

impl Stage {
    pub(super) fn setting(&self) -> Setting {
        Setting {
            level: self.level.clone(),
            reports_all_effects: self.setup.reports_all_effects,
            default_profile: self.setup.default_profile.clone(),
            profiles: self.profiles.uploaded(),
        }
    }

    pub(super) fn effects(&self) -> Effects {
        if self.setup.reports_all_effects { Effects::Reported } else { Effects::Unreported }
    }
}
