//! The rules. Each is a small unit that turns what was observed into a measured breach.

pub(crate) mod ability;
mod breach;
pub(crate) mod clock;
pub(crate) mod creep;
mod envelope;
mod flight;
pub(crate) mod impulse;
pub(crate) mod input;
pub(crate) mod mode;
mod movement;
mod noclip;
pub(crate) mod speed;
mod step_up;
mod teleport;
pub(crate) mod timestamp;

use serde::{Deserialize, Serialize};

pub(crate) use self::breach::Breach;
pub(crate) use self::envelope::is_wall_running;
use self::movement::MovementRule;
pub(crate) use self::movement::Observation;
use crate::label::labelled_enum;

/// Lists the rules once, as `Variant(number) = "label"`. The number and the label never change.
///
/// `by field: Type` names a [`MovementRule`], and those run in the order listed: from the most
/// specific to the most general. The others need more than a stride, and their callers run them.
macro_rules! rules {
    ($(
        $(#[$doc:meta])+
        $variant:ident($number:literal) = $label:literal
        $(by $(#[$stored:meta])? $field:ident: $check:ty)?;
    )+) => {
        labelled_enum! {
            /// A rule that a move can break.
            pub enum Rule { $($(#[$doc])+ $variant($number) = $label,)+ }
        }

        /// What the movement rules remember of one pawn.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(crate) struct MovementRules {
            $($($(#[$stored])? $field: $check,)?)+
        }

        impl MovementRules {
            fn all(&self) -> impl Iterator<Item = &dyn MovementRule> {
                [$($(&self.$field as &dyn MovementRule,)?)+].into_iter()
            }

            fn all_mut(&mut self) -> impl Iterator<Item = &mut dyn MovementRule> {
                [$($(&mut self.$field as &mut dyn MovementRule,)?)+].into_iter()
            }
        }
    };
}

rules! {
    /// Covering, in one move, a distance far out of reach.
    Teleport(1) = "teleport" by #[serde(skip)] teleport: teleport::Teleport;
    /// A wall run with no wall, a forged normal, or at the wrong time.
    WallRun(4) = "wall_run" by #[serde(rename = "wall_run")] envelope: envelope::Stays;
    /// A climb with no wall, on a forged normal, or too fast.
    Climb(11) = "climb";
    /// Using an ability or a buff with no right to it, or beyond its envelope.
    Ability(12) = "ability";
    /// Walking up a ledge that is too high, or a slope that is too steep.
    StepUp(3) = "step_up" by step_up: step_up::StepUp;
    /// Passing through the level.
    Noclip(10) = "noclip" by noclip: noclip::Noclip;
    /// Staying higher than gravity allows.
    Flight(2) = "flight" by flight: flight::Flight;
    /// Moving faster than the character can.
    Speed(0) = "speed" by speed: speed::Speed;
    /// Small errors, all forward, that add up.
    Creep(9) = "creep";
    /// Not taking a knockback in full.
    Impulse(13) = "impulse";
    /// Flying without leave, falling on the floor, or standing on a base that is far away.
    Mode(5) = "mode";
    /// A client clock that runs ahead of real time.
    Clock(6) = "clock";
    /// A timestamp that no clock can show.
    Timestamp(7) = "timestamp";
    /// Input or a claim that no client can produce.
    Input(8) = "input";
    /// Turning, stopping or falling faster than the character can.
    Handling(14) = "handling";
}
