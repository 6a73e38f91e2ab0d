//! Pulling up onto a ledge that the client names. The memory holds where the capsule will stand.

use glam::DVec3;

use super::{Ability, BuiltIn, CUSTOM_MODES};
use crate::input::{CustomData, Input};
use crate::math::{EngineVector, up};
use crate::mode::Mode;
use crate::movement::{Motion, TARGET_GAP};
use crate::settings::{Envelope, MovementSettings, SettingsError, settings_table};

/// No game lets a character stand on anything steeper, in degrees.
const STEEPEST_LEDGE: f32 = 70.0;

/// A capsule this near to its goal has arrived, in cm.
const ARRIVED: f64 = 1e-3;

settings_table! {
    /// A game's mantle: straight up, and then straight across.
    "abilities.mantle" => MantleSettings {
        /// Name of the custom move data that asks for it: the point of the ledge's top to stand on.
        target_data: String = "mantle_target".to_owned();
        /// A grant that it needs.
        grant: Option<String> = None;
        /// The custom movement mode that it uses.
        custom_mode: u8 = 4, in CUSTOM_MODES;
        /// Speed along its path, in cm/s.
        speed: f32 = 400.0, in 1.0..=1e5;
        /// Greatest horizontal distance from the capsule's axis to the target, in cm.
        reach: f32 = 120.0, in 0.0..=2e4;
        /// Least height of the target above the feet, in cm.
        min_height: f32 = 30.0, in 0.0..=2e4;
        /// Its greatest height above the feet, in cm.
        max_height: f32 = 200.0, in 0.0..=2e4;
        /// How far above or below the real top the target may be, in cm.
        tolerance: f32 = 10.0, in 0.1..=1e3;
    }
}

impl MantleSettings {
    /// Where the capsule would stand on `target`, if that is a ledge in reach with a clear path.
    fn goal(&self, motion: &mut Motion<'_>, target: DVec3) -> Option<DVec3> {
        let capsule = motion.capsule();
        let height = (target.z - capsule.feet()) as f32;
        if !(self.min_height..=self.max_height).contains(&height)
            || (target - capsule.centre).flat().length() > self.reach.into()
        {
            return None;
        }
        let top =
            motion.world().cast_ray(target + up(self.tolerance), up(-2.0 * self.tolerance))?;
        if !(motion.is_walkable(&top) && top.obstacle.rules.can_grip) {
            return None;
        }
        // On a slope the round bottom touches before the point under the axis does.
        let lift = capsule.half_axis() + f64::from(capsule.radius) / top.impact_normal.z;
        let goal = top.impact_point + DVec3::Z * lift + up(TARGET_GAP);
        let corner = capsule.centre.with_z(goal.z);
        let is_clear = motion.world().sweep(capsule, corner - capsule.centre).is_none()
            && motion.world().sweep(capsule.at(corner), goal - corner).is_none();
        is_clear.then_some(goal)
    }
}

impl BuiltIn for MantleSettings {
    fn fit(&self, _: &mut MovementSettings) -> Result<(), SettingsError> {
        Self::TABLE.within("min_height", self.min_height, 0.0..=self.max_height)
    }

    fn data_name(&self) -> Option<&str> {
        Some(&self.target_data)
    }
}

impl Ability for MantleSettings {
    fn name(&self) -> &str {
        "mantle"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(self.custom_mode)
    }

    fn envelope(&self) -> Option<Envelope> {
        Some(Envelope {
            custom_mode: self.custom_mode,
            grant: self.grant.clone(),
            // The ledge may be above the capsule's axis as well as beside it.
            surface_distance: self.reach + self.max_height / 2.0,
            max_slope: STEEPEST_LEDGE,
            surface_above_feet: true,
            max_speed: self.speed,
            max_climb_speed: self.speed,
            max_duration: (self.max_height + self.tolerance + 2.0 * self.reach) / self.speed,
            can_jump: false,
            ..Envelope::default()
        })
    }

    fn is_wished_for(&self, _: &Input, custom: &[CustomData<'_>]) -> bool {
        CustomData::find_vector(custom, &self.target_data).is_some()
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _: f32) {
        let (state, own) = (motion.state(), Mode::Custom(self.custom_mode));
        let is_holding_on = matches!(state.mode, Mode::Custom(_)) && state.mode != own;
        if (motion.is_on_foot() || is_holding_on)
            && state.is_granted(self.grant.as_deref())
            && let Some(target) = motion.custom_vector(&self.target_data)
            && let Some(goal) = self.goal(motion, target)
        {
            motion.set_mode(own);
            motion.memory().vector = goal;
        }
    }

    fn physics(&self, motion: &mut Motion<'_>, mut seconds: f32) -> f32 {
        let goal = motion.memory().vector;
        // After a teleport or a correction the ledge may be far away, and is let go of.
        let away = goal - motion.state().location;
        let is_near = away.flat().length() <= f64::from(self.reach + self.tolerance)
            && away.z.abs() <= f64::from(2.0 * self.max_height);
        for waypoint in
            [motion.state().location.with_z(goal.z), goal].into_iter().filter(|_| is_near)
        {
            let way = waypoint - motion.state().location;
            let needed = (way.length() / f64::from(self.speed)) as f32;
            if way.length() <= ARRIVED {
                continue;
            }
            motion.set_velocity(way.direction().times(self.speed));
            let is_blocked = motion.move_by(way.times((seconds / needed).min(1.0))).is_some();
            if is_blocked {
                break;
            }
            if needed > seconds {
                return 0.0;
            }
            seconds -= needed;
        }
        motion.set_velocity(DVec3::ZERO);
        motion.land_if_on_floor();
        seconds
    }

    fn mode_changed(&self, motion: &mut Motion<'_>, _: Mode) {
        // Put here by a correction, it has no goal, and lets go in its next move.
        let here = motion.state().location;
        let is_mantling = motion.state().mode == Mode::Custom(self.custom_mode);
        motion.memory().vector = if is_mantling { here } else { DVec3::ZERO };
    }
}
