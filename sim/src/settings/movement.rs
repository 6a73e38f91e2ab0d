//! The settings of `UCharacterMovementComponent` and its character.

use serde::{Deserialize, Serialize};

use super::{Section, SettingsError};

/// Declares each setting once: its documentation, type, engine default and allowed range.
macro_rules! movement_settings {
    ($($(#[$doc:meta])+ $name:ident: $type:ty = $default:expr $(, in $range:expr)?;)+) => {
        /// How a character moves. Names are Unreal's, in snake case and without the `b` prefix.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct MovementSettings {
            $($(#[$doc])+ pub $name: $type,)+
        }

        impl Default for MovementSettings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl MovementSettings {
            fn validate_ranges(&self) -> Result<(), SettingsError> {
                $($(TABLE.within(stringify!($name), self.$name as f32, $range)?;)?)+
                Ok(())
            }
        }
    };
}

const TABLE: Section = Section("movement");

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

    /// Top speed on the ground, and under the player's own power in the air, in cm/s.
    max_walk_speed: f32 = 600.0, in 0.0..=1e5;
    /// Top speed on the ground while crouched, in cm/s.
    max_walk_speed_crouched: f32 = 300.0, in 0.0..=1e5;
    /// Top speed under the faintest input, in cm/s.
    min_analog_walk_speed: f32 = 0.0, in 0.0..=1e5;
    /// Acceleration at full input, in cm/s².
    max_acceleration: f32 = 2048.0, in 0.0..=1e6;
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

    /// Upward speed at the start of a jump, in cm/s.
    jump_z_velocity: f32 = 420.0, in 0.0..=1e5;
    /// How long holding the button keeps up the jump speed, in seconds.
    jump_max_hold_time: f32 = 0.0, in 0.0..=60.0;
    /// Jumps allowed between landings.
    jump_max_count: u8 = 1;
    /// Whether gravity acts while a jump is held.
    apply_gravity_while_jumping: bool = true;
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

    /// Whether the character takes the controller's yaw at once.
    use_controller_rotation_yaw: bool = true;
    /// Whether the character turns towards its input.
    orient_rotation_to_movement: bool = false;
    /// Whether the character turns towards the controller's yaw.
    use_controller_desired_rotation: bool = false;
    /// The yaw of `RotationRate`, in degrees a second. A negative rate turns at once.
    rotation_rate_yaw: f32 = 360.0, in -1e6..=1e6;
}

impl MovementSettings {
    /// The strength of gravity on this character, in cm/s². Never negative.
    pub fn gravity(&self) -> f32 {
        -self.gravity_z * self.gravity_scale
    }

    pub(crate) fn validate(&self) -> Result<(), SettingsError> {
        self.validate_ranges()?;
        if self.capsule_half_height < self.capsule_radius {
            let requirement = format!("at least capsule_radius ({})", self.capsule_radius);
            return Err(TABLE.error("capsule_half_height", self.capsule_half_height, requirement));
        }
        if self.can_crouch && self.crouched_half_height > self.capsule_half_height {
            let requirement = format!("at most capsule_half_height ({})", self.capsule_half_height);
            return Err(TABLE.error(
                "crouched_half_height",
                self.crouched_half_height,
                requirement,
            ));
        }
        Ok(())
    }
}
