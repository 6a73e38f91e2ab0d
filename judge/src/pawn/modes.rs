//! Which modes a client can be in.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec3, Mode, Surroundings};

use crate::reach::envelope_of;

/// For how long a client that is first seen in a mode that nothing describes may stay in it, in seconds.
const LONGEST_INHERITED: f32 = 30.0;

/// For how long one that has left the water may still claim to swim, in seconds.
const LONGEST_DRY: f32 = 0.3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Modes {
    /// The mode that the game's code last set, and the one before it.
    given: [Option<Mode>; 2],
    /// Seconds since it did.
    age: f32,
    /// The mode that the client was first seen in, for as long as it keeps to that.
    inherited: Option<Mode>,
    /// For how many seconds it has claimed to swim since it was last in water.
    #[serde(default)]
    swum_dry: f32,
}

/// What a claimed mode is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// The profile and the level, or the server, leave it open to the client.
    Open,
    /// The server may have set it before the client was first seen.
    Inherited,
    /// The client has no way into it.
    False,
}

impl Modes {
    pub(super) fn given(mode: Option<Mode>) -> Self {
        Self { given: [mode, None], ..Self::default() }
    }

    pub(super) fn give(&mut self, mode: Mode) {
        (self.given, self.age) = ([Some(mode), self.given[0]], 0.0);
    }

    pub(super) fn inherit(&mut self, mode: Option<Mode>) {
        (self.inherited, self.age) = (mode, 0.0);
    }

    /// Takes a claim of `mode`, `seconds` after the last. Only a correction tells a client that its
    /// mode has ended, which may take `deadline` seconds.
    pub(super) fn observe(&mut self, mode: Option<Mode>, seconds: f32, deadline: f32) {
        self.age += seconds;
        let is_over = matches!(mode, Some(Mode::Custom(_))) && self.age > LONGEST_INHERITED;
        self.inherited = self.inherited.filter(|_| self.inherited == mode && !is_over);
        if self.age > deadline {
            // The game's movement ends a mode of its own without a word.
            let has_left = |given: &Mode| matches!(given, Mode::Custom(_)) && Some(*given) != mode;
            self.given = [self.given[0].filter(|given| !has_left(given)), None];
        }
    }

    /// `is_wet` says that the replay has lately been in water, and `seconds` is the time since the last claim.
    pub(super) fn standing(
        &mut self,
        character: &Character,
        world: &Surroundings,
        (location, mode): (DVec3, Mode),
        (is_wet, seconds): (bool, f32),
    ) -> Standing {
        let is_open = match mode {
            Mode::Walking | Mode::Falling => true,
            _ if self.given.contains(&Some(mode)) => true,
            Mode::Custom(_) => is_described(character, mode),
            Mode::Swimming => {
                // The replay follows the client, and so would go on swimming with it. Steps may
                // keep a swimmer's centre a little above the surface.
                let lower = DVec3::Z * f64::from(character.settings().movement.capsule_radius);
                let is_in_water = [location, location - lower]
                    .into_iter()
                    .any(|it| world.level().medium_at(it).is_water);
                self.swum_dry = if is_in_water { 0.0 } else { self.swum_dry + seconds };
                self.inherited.take_if(|_| is_in_water);
                is_in_water || (is_wet && self.swum_dry <= LONGEST_DRY)
            }
            Mode::NavWalking | Mode::Flying | Mode::None => false,
        };
        match (is_open, self.inherited == Some(mode)) {
            (true, _) => Standing::Open,
            (false, true) => Standing::Inherited,
            (false, false) => Standing::False,
        }
    }
}

/// Whether the profile has physics or an envelope for `mode`.
pub(super) fn is_described(character: &Character, mode: Mode) -> bool {
    character.simulates(mode) || envelope_of(character, mode).is_some()
}
