//! The `[rules]` tables of a profile.

use serde::{Deserialize, Serialize};

use super::{SettingsError, settings_table};

/// What comes of breaking a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleState {
    /// Nothing.
    Off,
    /// An incident that is marked as such, and counts against nobody.
    Shadow,
    /// An incident.
    On,
}

/// The precision in which a game keeps positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Positions {
    /// As in Unreal 4.
    F32,
    /// As in Unreal 5.
    F64,
}

/// Declares each rule's table, and `[rules]` around them.
macro_rules! rule_tables {
    ($($name:ident, $table:literal => $type:ident { $($thresholds:tt)* })+) => {
        $(settings_table! {
            /// One rule's state and thresholds.
            $table => $type {
                /// Replaces the state that all rules have.
                state: Option<RuleState> = None;
                $($thresholds)*
            }
        })+

        settings_table! {
            /// How strictly moves are judged.
            "rules" => RuleSettings {
                /// The state of each rule that names none: `off`, `shadow` or `on`.
                state: RuleState = RuleState::On;
                /// What the game keeps positions in: `f64`, or `f32` as Unreal 4 does.
                positions: Positions = Positions::F64;
                /// The round trip of a player for whom none is reported, in seconds.
                round_trip: f32 = 0.3, in 0.0..=60.0;
                $(
                    /// The rule of this name.
                    $name: $type = $type::default();
                )+
            }
        }

        impl RuleSettings {
            /// The state of the rule with this name.
            pub fn state_of(&self, rule: &str) -> RuleState {
                let own = match rule {
                    $(stringify!($name) => self.$name.state,)+
                    _ => None,
                };
                own.unwrap_or(self.state)
            }

            pub(crate) fn validate(&self) -> Result<(), SettingsError> {
                $(self.$name.validate_ranges()?;)+
                self.validate_ranges()
            }
        }
    };
}

rule_tables! {
    speed, "rules.speed" => SpeedRule {
        /// Distance that a player may get ahead of the fastest legal run, in cm.
        ahead: f32 = 40.0, in 1.0..=1e6;
        /// Share by which speed may pass its limit for good. Less is left to `creep`.
        margin: f32 = 0.03, in 0.0..=10.0;
    }
    creep, "rules.creep" => CreepRule {
        /// Distance that small errors may add up to, in cm.
        ahead: f32 = 30.0, in 1.0..=1e6;
        /// Share of the distance run that they may add for good.
        margin: f32 = 0.001, in 0.0..=10.0;
    }
    teleport, "rules.teleport" => TeleportRule {
        /// Distance beyond three times the reach from which one claim is a teleport, in cm.
        distance: f32 = 100.0, in 1.0..=1e9;
    }
    flight, "rules.flight" => FlightRule {
        /// Height that a player may gain over the highest legal arc, in cm.
        height: f32 = 8.0, in 1.0..=1e6;
    }
    step_up, "rules.step_up" => StepUpRule {
        /// Height by which a ledge may pass the step height, in cm.
        height: f32 = 1.5, in 0.0..=1e6;
    }
    noclip, "rules.noclip" => NoclipRule {}
    wall_run, "rules.wall_run" => WallRunRule {
        /// How long a run may be wrong in any one way, in seconds.
        grace: f32 = 0.2, in 0.01..=1e3;
        /// How far a claimed normal may be from every real one in reach, in degrees.
        normal_angle: f32 = 20.0, in 0.0..=180.0;
    }
    climb, "rules.climb" => ClimbRule {
        /// How long a climb may be wrong in any one way, in seconds.
        grace: f32 = 0.2, in 0.01..=1e3;
        /// How far a claimed normal may be from every real one in reach, in degrees.
        normal_angle: f32 = 20.0, in 0.0..=180.0;
    }
    ability, "rules.ability" => AbilityRule {
        /// How long any other ability or envelope may be wrong in one way, in seconds.
        grace: f32 = 0.2, in 0.01..=1e3;
        /// How far a claimed normal may be from every real one in reach, in degrees.
        normal_angle: f32 = 20.0, in 0.0..=180.0;
    }
    mode, "rules.mode" => ModeRule {
        /// How long a false mode or base may be claimed, in seconds.
        grace: f32 = 0.5, in 0.01..=1e3;
    }
    impulse, "rules.impulse" => ImpulseRule {
        /// Least share of a knockback that must be taken.
        share: f32 = 0.95, in 0.0..=1.0;
    }
    clock, "rules.clock" => ClockRule {
        /// How far a client's clock may lead real time, in seconds.
        lead: f32 = 0.4, in 0.01..=1e6;
        /// Share by which it may run fast for good.
        drift: f32 = 0.001, in 0.0..=10.0;
        /// Time that it can bank in a stall, in seconds.
        bank: f32 = 5.25, in 0.0..=1e6;
    }
    timestamp, "rules.timestamp" => TimestampRule {
        /// Most moves in a second.
        move_rate: f32 = 1000.0, in 1.0..=1e9;
    }
    input, "rules.input" => InputRule {
        /// Most acceleration, as a multiple of `max_acceleration`.
        acceleration: f32 = 1.25, in 1.0..=1e9;
    }
    handling, "rules.handling" => HandlingRule {}
}
