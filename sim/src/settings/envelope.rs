//! The limits of a custom mode, which can be checked without simulating it.

use std::collections::BTreeMap;

use super::{SettingsError, settings_table};
use crate::mode::Mode;

settings_table! {
    /// The most that a custom mode lets a character do. Where it says so, 0 is no limit.
    "envelopes" => Envelope {
        /// The custom movement mode that it is for.
        custom_mode: u8 = 0, in 0.0..=239.0;
        /// The modes that it can start from, as a move log writes them. Empty means any.
        entry_modes: Vec<String> = Vec::new();
        /// A grant that it needs.
        grant: Option<String> = None;
        /// Greatest distance from the capsule's axis to a surface, in cm. 0 needs none.
        surface_distance: f32 = 0.0, in 0.0..=2e4;
        /// Least slope of that surface, in degrees: 0 is a floor, 90 a wall and 180 a ceiling.
        min_slope: f32 = 0.0, in 0.0..=180.0;
        /// Its greatest slope, in degrees.
        max_slope: f32 = 180.0, in 0.0..=180.0;
        /// Whether that surface must be no lower than the feet, as a ledge to pull up onto is.
        surface_above_feet: bool = false;
        /// Name of the custom move data in which the client claims that surface's normal.
        normal_data: Option<String> = None;
        /// Top horizontal speed, in cm/s.
        max_speed: f32 = 600.0, in 0.0..=1e5;
        /// Top upward speed, in cm/s.
        max_climb_speed: f32 = 0.0, in 0.0..=1e5;
        /// Whether speed beyond those two, brought into the mode, lasts in it.
        keeps_momentum: bool = false;
        /// Share of gravity that acts on upward momentum.
        gravity_scale: f32 = 1.0, in 0.0..=100.0;
        /// Fastest gain of speed, in cm/s². 0 is no limit.
        max_acceleration: f32 = 0.0, in 0.0..=1e6;
        /// Longest stay, in seconds. 0 is no limit.
        max_duration: f32 = 0.0, in 0.0..=1e6;
        /// Time for one charge to come back, from the start of a stay, in seconds.
        cooldown: f32 = 0.0, in 0.0..=1e6;
        /// Starts that can be saved up.
        charges: u8 = 1, in 1.0..=255.0;
        /// Speed that starting may add, in cm/s.
        entry_boost: f32 = 0.0, in 0.0..=1e5;
        /// Speed that leaving may add, in cm/s.
        exit_boost: f32 = 0.0, in 0.0..=1e5;
        /// Whether the character can jump out of it.
        can_jump: bool = true;
        /// Whether the character collides in it. If not, it may pass through the level.
        clear_path: bool = true;
    }
}

impl Envelope {
    /// Whether the mode can start from `mode`.
    pub fn starts_from(&self, mode: Mode) -> bool {
        self.entry_modes.is_empty() || self.entry_modes.iter().any(|it| it.parse() == Ok(mode))
    }

    /// A profile's envelopes as a list, if all are possible.
    pub(crate) fn checked(
        named: &BTreeMap<String, Self>,
    ) -> Result<Vec<(String, Self)>, SettingsError> {
        let mut checked = Vec::new();
        for (name, envelope) in named {
            envelope.validate(&checked).map_err(|error| SettingsError {
                key: error.key.replacen('.', &format!(".{name}."), 1),
                ..error
            })?;
            checked.push((name.clone(), envelope.clone()));
        }
        Ok(checked)
    }

    fn validate(&self, others: &[(String, Self)]) -> Result<(), SettingsError> {
        self.validate_ranges()?;
        Self::TABLE.within("min_slope", self.min_slope, 0.0..=self.max_slope)?;
        if let Some((other, _)) = others.iter().find(|(_, it)| it.custom_mode == self.custom_mode) {
            let requirement = format!("other than that of {other}");
            return Err(Self::TABLE.error("custom_mode", self.custom_mode.into(), requirement));
        }
        let wrong: Vec<_> =
            self.entry_modes.iter().filter(|it| it.parse::<Mode>().is_err()).collect();
        if wrong.is_empty() {
            return Ok(());
        }
        let requirement = format!("0: write modes such as walking or custom:1, not {wrong:?}");
        Err(Self::TABLE.error(
            "entry_modes: the number of unknown modes",
            wrong.len() as f32,
            requirement,
        ))
    }
}
