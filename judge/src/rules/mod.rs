//! The rules. Each measures something in a move against its limit, and forgives nothing.

pub(crate) mod ability;
pub(crate) mod clock;
mod creep;
mod dispute;
mod envelope;
mod flight;
mod handling;
mod impulse;
pub(crate) mod input;
mod jump;
mod leap;
mod leap_sum;
mod mode;
mod movement;
mod noclip;
mod observation;
mod residual;
mod speed;
mod step_up;
mod teleport;
pub(crate) mod timestamp;
pub(crate) mod unknown_base;

use serde::{Deserialize, Serialize};

pub(crate) use self::envelope::{has_surface, is_wall_running};
use self::movement::{MovementRule, Scope};
pub(crate) use self::observation::{Disturbances, Leap, Observation};
pub(crate) use self::residual::Residual;
use crate::label::labelled_enum;

/// Lists the rules once, as `Variant(number) = "label"`. The number and the label never change.
///
/// Each `by field: Type` names a [`MovementRule`], and those run in the order listed: from the most
/// specific to the most general. The others need no claim, and their callers run them.
macro_rules! rules {
    ($(
        $(#[$doc:meta])+
        $variant:ident($number:literal) = $label:literal $(by $field:ident: $check:ty),*;
    )+) => {
        labelled_enum! {
            /// A rule that a move can break.
            pub enum Rule { $($(#[$doc])+ $variant($number) = $label,)+ }
        }

        /// What the movement rules remember of one pawn.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(crate) struct MovementRules {
            $($(pub(crate) $field: $check,)*)+
        }

        impl MovementRules {
            /// Whether none of them needs to see a walk or fall that is just as replayed.
            #[inline(always)]
            pub(crate) fn are_at_rest(&self) -> bool {
                $($(self.$field.is_at_rest() &&)*)+ true
            }

            fn all_mut(&mut self) -> impl Iterator<Item = &mut dyn MovementRule> {
                [$($(&mut self.$field as &mut dyn MovementRule,)*)+].into_iter()
            }
        }
    };
}

rules! {
    /// Covering, in one move, a distance far out of reach.
    Teleport(1) = "teleport" by teleport: teleport::Teleport, by leap: leap::UnexplainedLeap;
    /// A mode that the client has no way into, falling on the floor, or a base that is far away.
    Mode(5) = "mode" by mode: mode::FalseClaims;
    /// A wall run with no wall, a forged normal, or at the wrong time.
    WallRun(4) = "wall_run" by envelopes: envelope::Envelopes;
    /// A climb with no wall, on a forged normal, or too fast.
    Climb(11) = "climb";
    /// Walking up a ledge that is too high, or a slope that is too steep.
    StepUp(3) = "step_up" by step_up: step_up::StepUp;
    /// Passing through the level.
    Noclip(10) = "noclip" by noclip: noclip::Noclip;
    /// Staying higher than gravity allows.
    Flight(2) = "flight" by flight: flight::Flight, by jumps: jump::Jumps;
    /// Moving faster than the character can.
    Speed(0) = "speed" by speed: speed::Speed, by dispute: dispute::Dispute, by leaps: leap_sum::LeapSum;
    /// Small errors, all forward, that add up.
    Creep(9) = "creep" by creep: creep::Creep;
    /// Using an ability or a buff with no right to it, or beyond its envelope.
    Ability(12) = "ability" by stamina: ability::Stamina, by anchor: ability::FalseAnchor;
    /// Turning, stopping or falling faster than the character can.
    Handling(14) = "handling" by handling: handling::Handling;
    /// Not taking a knockback in full.
    Impulse(13) = "impulse" by impulse: impulse::Impulse;
    /// A client clock that runs ahead of real time.
    Clock(6) = "clock";
    /// A timestamp that no clock can show.
    Timestamp(7) = "timestamp";
    /// Input or a claim that no client can produce.
    Input(8) = "input";
}
