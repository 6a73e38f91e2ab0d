//! The cheats, by the rule that each breaks.

use std::fmt;

macro_rules! cheats {
    ($($(#[$doc:meta])+ $variant:ident = $label:literal;)+) => {
        /// A way to cheat, named after the rule that it breaks.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Cheat {
            $($(#[$doc])+ $variant,)+
        }

        impl Cheat {
            /// Every cheat.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// The name of the rule that it breaks.
            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $label,)+
                }
            }
        }
    };
}

cheats! {
    /// Runs at one and a half times the top speed.
    Speed = "speed";
    /// Jumps from one place to another in a single move.
    Teleport = "teleport";
    /// Turns gravity down to a twentieth.
    Flight = "flight";
    /// Walks onto ledges that are well over the step height.
    StepUp = "step_up";
    /// Wall-runs through open air on a made-up normal.
    WallRun = "wall_run";
    /// Runs its clock at one and a half times real time.
    Clock = "clock";
    /// Adds 3% to every step, which the engine lets pass.
    Creep = "creep";
    /// Walks through a wall.
    Noclip = "noclip";
    /// Climbs a wall that is not there.
    Climb = "climb";
    /// Dashes without waiting for the cooldown.
    Ability = "ability";
    /// Flies without leave.
    Mode = "mode";
    /// Shrugs off a knockback.
    Impulse = "impulse";
    /// Sets its clock back to zero.
    Timestamp = "timestamp";
    /// Sends three times the acceleration that it has.
    Input = "input";
    /// Drops from the top of a jump at 30 m/s.
    Handling = "handling";
}

impl fmt::Display for Cheat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.label())
    }
}
