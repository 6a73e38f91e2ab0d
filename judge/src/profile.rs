//! What the judge knows about one class of character.

use surefoot_sim::{Character, Settings, SettingsError};

/// How one class of character moves. Players and matches share it.
#[derive(Debug, Clone)]
pub struct Profile {
    character: Character,
}

impl Profile {
    /// Checks `settings` and makes a profile of them.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        Character::new(settings).map(Self::from)
    }

    /// The character that replays are made with.
    pub fn character(&self) -> &Character {
        &self.character
    }

    /// The character's settings.
    pub fn settings(&self) -> &Settings {
        self.character.settings()
    }
}

/// For a character with a game's own abilities.
impl From<Character> for Profile {
    fn from(character: Character) -> Self {
        Self { character }
    }
}
