//! The cheats, by the rule that each breaks.

use std::fmt;

use crate::Exploit;

macro_rules! cheats {
    ($($(#[$doc:meta])+ $variant:ident = $label:literal, $exploit:expr;)+) => {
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

            /// A plain and brief example of it.
            pub(crate) fn example(self) -> Exploit {
                match self {
                    $(Self::$variant => $exploit,)+
                }
            }
        }
    };
}

cheats! {
    /// Runs at one and a half times the top speed.
    Speed = "speed", Exploit::Speed(1.5);
    /// Jumps from one place to another in a single move.
    Teleport = "teleport", Exploit::Teleport(600.0);
    /// Turns gravity down to a twentieth.
    Flight = "flight", Exploit::LowGravity(0.05);
    /// Walks onto ledges that are well over the step height.
    StepUp = "step_up", Exploit::Ledge(57.0);
    /// Wall-runs through open air on a made-up normal.
    WallRun = "wall_run", Exploit::WallRunInAir;
    /// Runs its clock at one and a half times real time.
    Clock = "clock", Exploit::Clock(1.5);
    /// Adds 3% to every step, which the engine lets pass.
    Creep = "creep", Exploit::Creep(0.03);
    /// Walks through a wall.
    Noclip = "noclip", Exploit::Noclip;
    /// Climbs a wall that is not there.
    Climb = "climb", Exploit::ClimbInAir;
    /// Dashes without waiting for the cooldown.
    Ability = "ability", Exploit::DashInCooldown;
    /// Flies without leave.
    Mode = "mode", Exploit::Flying;
    /// Shrugs off a knockback.
    Impulse = "impulse", Exploit::Knockback(0.0);
    /// Sets its clock back to zero.
    Timestamp = "timestamp", Exploit::FalseReset;
    /// Sends three times the acceleration that it has.
    Input = "input", Exploit::Acceleration(3.0);
}

impl fmt::Display for Cheat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.label())
    }
}
