//! The settings of `UCharacterMovementComponent` and its character.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{SettingsError, settings_table};
use crate::collision::Capsule;
use crate::level::is_in_world;

/// A setting's value, from the number that stands for it on the wire.
trait FromNumber: Sized {
    fn from_number(_: f64) -> Option<Self> {
        None
    }
}

impl FromNumber for DVec3 {}

impl FromNumber for f32 {
    fn from_number(number: f64) -> Option<Self> {
        Some(number as f32)
    }
}

impl FromNumber for u8 {
    fn from_number(number: f64) -> Option<Self> {
        Some(number as u8).filter(|&whole| f64::from(whole) == number)
    }
}

impl FromNumber for bool {
    fn from_number(number: f64) -> Option<Self> {
        u8::from_number(number).filter(|&bit| bit <= 1).map(|bit| bit == 1)
    }
}

/// Declares the settings, and beside them a struct that can override any of them.
macro_rules! movement_settings {
    ($($(#[$doc:meta])+ $name:ident: $type:ty = $default:expr $(, in $range:expr)?;)+) => {
        settings_table! {
            /// How a character moves. Names are Unreal's, in snake case and without the `b` prefix.
            "movement" => MovementSettings {
                $($(#[$doc])+ $name: $type = $default $(, in $range)?;)+
            }
        }

        /// The [`MovementSettings`] that a [`Switch`](super::Switch) changes.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct MovementOverrides {
            $($(#[$doc])+ #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$type>,)+
        }

        impl MovementOverrides {
            /// Sets the key of this name. False if there is none, or it cannot hold `value`.
            pub fn set(&mut self, name: &str, value: f64) -> bool {
                match name {
                    $(stringify!($name) => FromNumber::from_number(value)
                        $(.filter(|&it: &$type| ($range).contains(&(it as f32))))?
                        .map(|it| self.$name = Some(it))
                        .is_some(),)+
                    _ => false,
                }
            }

            /// Takes every key that `later` sets.
            pub fn merge(&mut self, later: &Self) {
                $(self.$name = later.$name.or(self.$name);)+
            }

            pub(crate) fn apply_to(&self, settings: &mut MovementSettings) {
                $(settings.$name = self.$name.unwrap_or(settings.$name);)+
            }
        }
    };
}

movement_settings! {
    /// Radius of the capsule, in cm.
    capsule_radius: f32 = 34.0, in 1.0..=1e4;
    /// Half the capsule's height, caps included, in cm.
    capsule_half_height: f32 = 88.0, in 1.0..=1e4;
    /// The world's gravity before `gravity_scale`, in cm/s². Down is negative.
    gravity_z: f32 = -980.0, in -1e5..=0.0;
    /// Factor on the world's gravity.
    gravity_scale: f32 = 1.0, in 0.0..=100.0;
    /// Fastest fall, in cm/s.
    terminal_velocity: f32 = 4000.0, in 1.0..=1e5;
    /// What impulses and forces are divided by, in kg.
    mass: f32 = 100.0, in 0.001..=1e9;

    /// Top speed on the ground, and under the player's own power in the air, in cm/s.
    max_walk_speed: f32 = 600.0, in 0.0..=1e5;
    /// Top speed on the ground while crouched, in cm/s.
    max_walk_speed_crouched: f32 = 300.0, in 0.0..=1e5;
    /// Top speed under the faintest input, in cm/s.
    min_analog_walk_speed: f32 = 0.0, in 0.0..=1e5;
    /// Acceleration at full input, in cm/s².
    max_acceleration: f32 = 2048.0, in 0.0..=1e6;
    /// Whether any input counts as full input.
    force_max_accel: bool = false;
    /// How quickly velocity turns towards the input on the ground, in 1/s.
    ground_friction: f32 = 8.0, in 0.0..=1e4;
    /// The same in the air, in 1/s.
    falling_lateral_friction: f32 = 0.0, in 0.0..=1e4;
    /// Factor on friction while braking.
    braking_friction_factor: f32 = 2.0, in 0.0..=1e4;
    /// Friction while braking, in 1/s, if `use_separate_braking_friction` is on.
    braking_friction: f32 = 0.0, in 0.0..=1e4;
    /// Whether braking uses `braking_friction` in place of the mode's friction.
    use_separate_braking_friction: bool = false;
    /// Constant deceleration while braking on the ground, in cm/s².
    braking_deceleration_walking: f32 = 2048.0, in 0.0..=1e6;
    /// Constant deceleration while braking in the air, in cm/s².
    braking_deceleration_falling: f32 = 0.0, in 0.0..=1e6;
    /// Longest inner step of braking, in seconds. Held between 1/75 and 1/20.
    braking_sub_step_time: f32 = 1.0 / 33.0, in 0.0..=1.0;

    /// Longest sub-step, in seconds.
    max_simulation_time_step: f32 = 0.05, in 0.0005..=1.0;
    /// Most sub-steps in a move. The last takes all the time that is left.
    max_simulation_iterations: u8 = 8, in 1.0..=64.0;
    /// How often in a move a sub-step may be cut at the top of a jump.
    max_jump_apex_attempts_per_simulation: u8 = 2, in 0.0..=8.0;

    /// Highest ledge that can be walked onto, in cm.
    max_step_height: f32 = 45.0, in 0.0..=1e4;
    /// Smallest upward part of a walkable surface's normal: the cosine of the steepest slope.
    walkable_floor_z: f32 = 0.71, in 0.0..=1.0;
    /// Width of the capsule's outer ring that cannot hold it on a ledge, in cm.
    perch_radius_threshold: f32 = 0.0, in 0.0..=1e4;
    /// How much more than a step a perched character may be above the floor, in cm.
    perch_additional_height: f32 = 40.0, in 0.0..=1e4;
    /// How much more than a step the floor beside a guarded ledge may drop, in cm.
    ledge_check_threshold: f32 = 4.0, in 0.0..=1e4;
    /// Whether the character can walk off a ledge.
    can_walk_off_ledges: bool = true;
    /// Whether it can do so while crouched.
    can_walk_off_ledges_when_crouching: bool = false;
    /// Whether ramps keep the horizontal speed, rather than the speed along the surface.
    maintain_horizontal_ground_velocity: bool = true;
    /// Longest push out of overlapping geometry, in cm.
    max_depenetration_with_geometry: f32 = 500.0, in 0.0..=1e4;
    /// Longest push out of another pawn, in cm.
    max_depenetration_with_pawn: f32 = 100.0, in 0.0..=1e4;
    /// Longest push out of geometry for a simulated proxy, in cm.
    max_depenetration_with_geometry_as_proxy: f32 = 100.0, in 0.0..=1e4;
    /// Longest push out of another pawn for a simulated proxy, in cm.
    max_depenetration_with_pawn_as_proxy: f32 = 2.0, in 0.0..=1e4;
    /// Whether the floor is probed with a box, so that the capsule does not sink around an edge.
    use_flat_base_for_floor_checks: bool = false;
    /// Whether a fall onto an edge ignores floor that only the ray finds, as from Unreal 5.5.
    edge_landing_needs_sweep: bool = false;
    /// Whether a character at rest on fixed ground probes the floor all the same.
    always_check_floor: bool = true;

    /// Upward speed at the start of a jump, in cm/s.
    jump_z_velocity: f32 = 420.0, in 0.0..=1e5;
    /// How long holding the button keeps up the jump speed, in seconds.
    jump_max_hold_time: f32 = 0.0, in 0.0..=60.0;
    /// Jumps allowed between landings.
    jump_max_count: u8 = 1;
    /// Whether gravity acts while a jump is held.
    apply_gravity_while_jumping: bool = true;
    /// Whether the jump speed applies in every move of a jump, rather than in the first alone.
    dont_fall_below_jump_z_velocity_during_jump: bool = true;
    /// Share of the jump speed with which it is thrown off a pawn that it lands on.
    jump_off_jump_z_factor: f32 = 0.5, in 0.0..=100.0;
    /// Share of the acceleration that is left in the air.
    air_control: f32 = 0.05, in 0.0..=100.0;
    /// Factor on `air_control` at low speed. 0 switches the boost off.
    air_control_boost_multiplier: f32 = 2.0, in 0.0..=1e4;
    /// Horizontal speed under which air control is boosted, in cm/s.
    air_control_boost_velocity_threshold: f32 = 25.0, in 0.0..=1e5;

    /// Whether the crouch flag has any effect.
    can_crouch: bool = false;
    /// Half the capsule's height while crouched, in cm. The radius is its lower limit.
    crouched_half_height: f32 = 40.0, in 0.0..=1e4;

    /// Top speed in flight, in cm/s.
    max_fly_speed: f32 = 600.0, in 0.0..=1e5;
    /// Constant deceleration while braking in flight, in cm/s².
    braking_deceleration_flying: f32 = 0.0, in 0.0..=1e6;
    /// Whether a flier with no input stops at once.
    cheat_flying: bool = false;
    /// The world's drag on fliers and swimmers, in 1/s, outside volumes that have their own.
    fluid_friction: f32 = 0.3, in 0.0..=1e4;
    /// Top speed in a game's own mode that sets none, in cm/s.
    max_custom_movement_speed: f32 = 600.0, in 0.0..=1e5;

    /// Whether entering water starts swimming.
    can_swim: bool = true;
    /// Top speed in water, in cm/s.
    max_swim_speed: f32 = 300.0, in 0.0..=1e5;
    /// Constant deceleration while braking in water, in cm/s².
    braking_deceleration_swimming: f32 = 0.0, in 0.0..=1e6;
    /// The water's lift on a submerged character, as a share of its weight.
    buoyancy: f32 = 1.0, in 0.0..=100.0;
    /// Upward speed of a jump out of the water at a bank, in cm/s.
    out_of_water_z: f32 = 420.0, in 0.0..=1e5;
    /// Highest bank for that jump, above the capsule's centre, in cm.
    max_out_of_water_step_height: f32 = 40.0, in 0.0..=1e4;
    /// How far up the player must look for that jump, in degrees.
    jump_out_of_water_pitch: f32 = 11.25, in -90.0..=90.0;

    /// Whether leaving a moving base keeps its velocity along X.
    impart_base_velocity_x: bool = true;
    /// The same along Y.
    impart_base_velocity_y: bool = true;
    /// The same along Z.
    impart_base_velocity_z: bool = true;
    /// Whether that includes the velocity from the base's turning.
    impart_base_angular_velocity: bool = true;
    /// Whether the character keeps its yaw while its base turns.
    ignore_base_rotation: bool = false;
    /// Whether a base goes on carrying a character that has jumped from it.
    stay_based_in_air: bool = false;
    /// How far above the base that lasts, in cm.
    stay_based_in_air_height: f32 = 1000.0, in 0.0..=1e5;
    /// Half-life of a former base's velocity under root motion, in seconds. 0 drops it; −1 keeps it.
    former_base_velocity_decay_half_life: f32 = 0.0, in -1.0..=1e6;

    /// Whether movement is kept to a plane.
    constrain_to_plane: bool = false;
    /// That plane's normal, as [x, y, z].
    plane_constraint_normal: DVec3 = DVec3::ZERO;
    /// A point of that plane, in cm.
    plane_constraint_origin: DVec3 = DVec3::ZERO;
    /// Whether a new pawn is moved onto that plane.
    snap_to_plane_at_start: bool = false;

    /// Whether the character takes the controller's pitch at once.
    use_controller_rotation_pitch: bool = false;
    /// Whether the character takes the controller's roll at once.
    use_controller_rotation_roll: bool = false;
    /// Whether the character takes the controller's yaw at once.
    use_controller_rotation_yaw: bool = true;
    /// Whether the character turns towards its input.
    orient_rotation_to_movement: bool = false;
    /// Whether the character turns towards the controller's rotation.
    use_controller_desired_rotation: bool = false;
    /// The yaw of `RotationRate`, in degrees a second. A negative rate turns at once.
    rotation_rate_yaw: f32 = 360.0, in -1e6..=1e6;
    /// Its pitch. The character stays upright on the ground and while falling.
    rotation_rate_pitch: f32 = 0.0, in -1e6..=1e6;
    /// Its roll.
    rotation_rate_roll: f32 = 0.0, in -1e6..=1e6;
    /// Whether it goes on turning while an animation moves it.
    allow_physics_rotation_during_anim_root_motion: bool = false;
}

impl MovementSettings {
    /// The strength of gravity on this character, in cm/s². Never negative.
    pub fn gravity(&self) -> f32 {
        -self.gravity_z * self.gravity_scale
    }

    /// The capsule with its centre at `location`.
    pub fn capsule(&self, location: DVec3, crouched: bool) -> Capsule {
        let radius = self.capsule_radius;
        let half_height =
            if crouched { self.crouched_half_height.max(radius) } else { self.capsule_half_height };
        Capsule { centre: location, radius, half_height }
    }

    /// The unit normal of the plane that movement is kept to.
    pub(crate) fn plane_normal(&self) -> Option<DVec3> {
        self.constrain_to_plane.then(|| self.plane_constraint_normal.try_normalize())?
    }

    pub(crate) fn validate(&self) -> Result<(), SettingsError> {
        self.validate_ranges()?;
        for (key, vector) in [
            ("plane_constraint_normal", self.plane_constraint_normal),
            ("plane_constraint_origin", self.plane_constraint_origin),
        ] {
            if !is_in_world(vector) {
                let requirement = "three finite numbers within the world".to_owned();
                return Err(Self::TABLE.error(key, vector.length() as f32, requirement));
            }
        }
        if self.constrain_to_plane && self.plane_normal().is_none() {
            let requirement = "a direction, such as [0, 1, 0], to constrain to a plane".to_owned();
            return Err(Self::TABLE.error("plane_constraint_normal", 0.0, requirement));
        }
        if self.capsule_half_height < self.capsule_radius {
            let requirement = format!("at least capsule_radius ({})", self.capsule_radius);
            return Err(Self::TABLE.error(
                "capsule_half_height",
                self.capsule_half_height,
                requirement,
            ));
        }
        if self.can_crouch && self.crouched_half_height > self.capsule_half_height {
            let requirement = format!("at most capsule_half_height ({})", self.capsule_half_height);
            return Err(Self::TABLE.error(
                "crouched_half_height",
                self.crouched_half_height,
                requirement,
            ));
        }
        Ok(())
    }
}
