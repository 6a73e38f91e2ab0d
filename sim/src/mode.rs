//! Movement modes, and their forms on the wire and in text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Which physics moves a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Movement is switched off.
    None,
    /// On a floor.
    Walking,
    /// On a navigation mesh.
    NavWalking,
    /// In the air, rising or falling.
    Falling,
    /// In water.
    Swimming,
    /// Free of gravity.
    Flying,
    /// One of the game's own modes, by number.
    Custom(u8),
}

/// The bit of the packed byte that says that landings select NavWalking.
const NAV_GROUND: u8 = 8;
const FIRST_CUSTOM_BYTE: u8 = 16;
const NAMED: [(Mode, &str); 6] = [
    (Mode::None, "none"),
    (Mode::Walking, "walking"),
    (Mode::NavWalking, "nav_walking"),
    (Mode::Falling, "falling"),
    (Mode::Swimming, "swimming"),
    (Mode::Flying, "flying"),
];

impl Mode {
    /// Reads the byte that a client sends. `None` if the engine never packs that value.
    pub fn from_packed(byte: u8) -> Option<Self> {
        match byte.checked_sub(FIRST_CUSTOM_BYTE) {
            Some(custom) => Some(Self::Custom(custom)),
            None => NAMED.get(usize::from(byte & 7)).map(|&(mode, _)| mode),
        }
    }

    /// The mode that a landing selects, from the same byte. A custom mode's byte has no room for it.
    pub(crate) fn ground_of_packed(byte: u8) -> Option<Self> {
        let ground = if byte & NAV_GROUND == 0 { Self::Walking } else { Self::NavWalking };
        (byte < FIRST_CUSTOM_BYTE).then_some(ground)
    }

    pub(crate) fn packed_with(self, ground: Self) -> u8 {
        let has_bit = ground == Self::NavWalking && !matches!(self, Self::Custom(_));
        self.packed() | if has_bit { NAV_GROUND } else { 0 }
    }

    /// Whether it is one of the two modes on the ground.
    pub fn is_ground(self) -> bool {
        matches!(self, Self::Walking | Self::NavWalking)
    }

    /// The byte that a client sends for this mode.
    pub fn packed(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Walking => 1,
            Self::NavWalking => 2 + NAV_GROUND,
            Self::Falling => 3,
            Self::Swimming => 4,
            Self::Flying => 5,
            Self::Custom(number) => FIRST_CUSTOM_BYTE.saturating_add(number),
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Custom(number) => write!(out, "custom:{number}"),
            _ => out.write_str(NAMED[usize::from(self.packed() & 7)].1),
        }
    }
}

/// Text that names no movement mode.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a movement mode: use walking, nav_walking, falling, swimming, flying, \
     custom:N or the packed byte"
)]
pub struct ParseModeError(String);

impl FromStr for Mode {
    type Err = ParseModeError;

    /// Reads a mode as [`Display`](fmt::Display) writes it, in any letter case, or a packed byte.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim().to_ascii_lowercase();
        let mode = if let Some(number) = name.strip_prefix("custom:") {
            number.trim().parse().ok().map(Self::Custom)
        } else if let Ok(byte) = name.parse() {
            Self::from_packed(byte)
        } else {
            NAMED.iter().find(|(_, known)| *known == name).map(|&(mode, _)| mode)
        };
        mode.ok_or_else(|| ParseModeError(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_and_names_are_those_of_the_engine() {
        for (byte, name) in [(1, "walking"), (10, "nav_walking"), (3, "falling"), (17, "custom:1")]
        {
            let mode = Mode::from_packed(byte).unwrap();
            assert_eq!((mode.packed(), mode.to_string().as_str()), (byte, name));
            assert_eq!(name.to_uppercase().parse(), Ok(mode));
        }
        assert_eq!("11".parse(), Ok(Mode::Falling));
        assert!("7".parse::<Mode>().is_err());
    }
}
