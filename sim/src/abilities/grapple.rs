//! Being pulled towards an anchor that the client names. It stays in Falling.

use glam::DVec3;

use super::{Ability, AbilityMemory, BuiltIn};
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::movement::Motion;
use crate::settings::{MovementSettings, SettingsError, settings_table};

settings_table! {
    /// A game's grapple.
    "abilities.grapple" => GrappleSettings {
        /// Name of the custom move data with the anchor. It pulls for as long as moves carry that.
        anchor_data: String = "grapple_anchor".to_owned();
        /// A grant that it needs.
        grant: Option<String> = None;
        /// Greatest distance from the capsule's centre to the anchor, in cm.
        range: f32 = 2500.0, in 1.0..=2e4;
        /// How far from the first surface in its direction the anchor may be, in cm.
        tolerance: f32 = 10.0, in 0.1..=1e3;
        /// Acceleration towards the anchor, in cm/s². Gravity acts as well.
        pull: f32 = 3000.0, in 0.0..=1e6;
        /// Speed beyond which the pull only steers, in cm/s.
        max_speed: f32 = 1500.0, in 0.0..=1e5;
        /// Distance from the anchor at which it lets go, in cm.
        release_distance: f32 = 150.0, in 0.0..=2e4;
        /// Longest pull, in seconds.
        max_duration: f32 = 3.0, in 0.0..=1e6;
        /// Wait from its end to the next start, in seconds.
        cooldown: f32 = 0.5, in 0.0..=1e6;
    }
}

impl GrappleSettings {
    /// Whether `anchor` is real geometry, in range and in sight.
    fn holds(&self, motion: &mut Motion<'_>, anchor: DVec3) -> bool {
        let centre = motion.state().location;
        let line = anchor - centre;
        (self.release_distance..=self.range).contains(&(line.length() as f32))
            && (motion.world().cast_ray(centre, line + line.direction().times(self.tolerance)))
                .is_some_and(|hit| {
                    hit.obstacle.rules.can_grip
                        && hit.impact_point.distance(anchor) <= self.tolerance.into()
                })
    }
}

impl BuiltIn for GrappleSettings {
    fn fit(&self, _: &mut MovementSettings) -> Result<(), SettingsError> {
        Self::TABLE.within("release_distance", self.release_distance, 0.0..=self.range)
    }

    fn data_name(&self) -> Option<&str> {
        Some(&self.anchor_data)
    }
}

impl Ability for GrappleSettings {
    fn name(&self) -> &str {
        "grapple"
    }

    fn keeps_airborne(&self, memory: &AbilityMemory) -> bool {
        memory.active
    }

    fn before_physics(&self, motion: &mut Motion<'_>, seconds: f32) {
        let is_granted = motion.state().is_granted(self.grant.as_deref());
        let memory = *motion.memory();
        let kept = (memory.active && motion.is_forced()).then_some(memory.vector);
        let named = motion.custom_vector(&self.anchor_data).or(kept).filter(|_| is_granted);
        let memory = motion.memory();
        let may_start = memory.is_pressed(named.is_some()) && memory.cooldown == 0.0;
        let may_go_on = memory.active && memory.elapsed < self.max_duration;
        memory.cool(seconds);
        // Once it holds, the anchor stays where it is, whatever later moves name.
        let anchor = named.map(|named| if may_go_on { memory.vector } else { named });
        let anchor = anchor.filter(|&anchor| {
            (may_start || may_go_on) && motion.is_on_foot() && self.holds(motion, anchor)
        });

        let memory = motion.memory();
        let was_active = std::mem::replace(&mut memory.active, anchor.is_some());
        let Some(anchor) = anchor else {
            if was_active {
                (memory.cooldown, memory.elapsed) = (self.cooldown, 0.0);
            }
            return;
        };
        (memory.vector, memory.held) = (anchor, true);
        memory.elapsed += seconds;
        motion.set_mode(Mode::Falling);
        let state = motion.state();
        let pull = (anchor - state.location).direction().times(self.pull * seconds);
        let most = state.velocity.length().max(self.max_speed.into());
        motion.set_velocity((state.velocity + pull).limited_to(most));
    }
}
