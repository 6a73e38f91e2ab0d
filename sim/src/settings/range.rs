//! Range checks for settings.

use std::ops::RangeInclusive;

/// A setting that the simulation cannot run with.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{key} is {value}, but must be {requirement}")]
#[non_exhaustive]
pub struct SettingsError {
    /// The setting's full name in a profile, such as `movement.max_walk_speed`.
    pub key: String,
    /// What it was set to.
    pub value: f64,
    /// What it should be, such as "between 0 and 1".
    pub requirement: String,
}

/// A table of a profile, for naming its keys in errors.
pub(crate) struct Section(pub(crate) &'static str);

impl Section {
    pub(crate) fn within(
        &self,
        key: &str,
        value: f32,
        range: RangeInclusive<f32>,
    ) -> Result<(), SettingsError> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(self.error(key, value, format!("between {} and {}", range.start(), range.end())))
    }

    /// A flag that asks for an ability. Only the slide may share the crouch flag.
    pub(crate) fn flag(&self, flag: u8, lowest: u8) -> Result<(), SettingsError> {
        if flag.is_power_of_two() && flag >= lowest {
            return Ok(());
        }
        Err(self.error("flag", flag.into(), format!("a single bit from {lowest:#04x} to 0x80")))
    }

    pub(crate) fn error(&self, key: &str, value: f32, requirement: String) -> SettingsError {
        // Through text, so that 0.1 is shown as typed and not as 0.10000000149.
        let value = value.to_string().parse().unwrap_or(f64::NAN);
        SettingsError { key: format!("{}.{key}", self.0), value, requirement }
    }
}
