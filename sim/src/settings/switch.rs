//! Settings that change with a flag, a grant or custom data: aiming, going prone, a buff.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{MovementOverrides, MovementSettings, Section, SettingsError};
use crate::input::{CustomData, CustomValue, Input};
use crate::state::State;

/// Settings are worked out beforehand for every combination of switches, so there can be few.
const MOST_SWITCHES: usize = 8;

/// Overrides that apply while all the conditions that are given hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Switch {
    /// Bits of the compressed flags that must all be set.
    pub flag: u8,
    /// A grant that the server must have given.
    pub grant: Option<String>,
    /// The name of a number in the custom move data, which must not be 0.
    pub data: Option<String>,
    /// The value that this number must have instead.
    pub equals: Option<f64>,
    /// Where switches set the same key, the highest wins, and of equals the last by name.
    pub priority: i32,
    /// What it changes.
    pub movement: MovementOverrides,
}

impl Switch {
    fn is_on(&self, input: &Input, custom: &[CustomData<'_>], state: &State) -> bool {
        let holds = |name: &str| match CustomData::find(custom, name) {
            Some(CustomValue::Number(number)) => {
                self.equals.map_or(number != 0.0, |it| it == number)
            }
            _ => false,
        };
        input.flags & self.flag == self.flag
            && state.is_granted(self.grant.as_deref())
            && self.data.as_deref().is_none_or(holds)
    }

    fn resizes(&self) -> bool {
        let MovementOverrides { capsule_radius, capsule_half_height, crouched_half_height, .. } =
            self.movement;
        capsule_radius.or(capsule_half_height).or(crouched_half_height).is_some()
    }

    fn validate(&self, name: &str) -> Result<(), SettingsError> {
        let error = |key: &str, value: f32, requirement: &str| {
            Err(Section("switches").error(&format!("{name}.{key}"), value, requirement.to_owned()))
        };
        match self.equals {
            Some(equals) if self.data.is_none() || !equals.is_finite() => {
                error("equals", equals as f32, "a finite number, beside the name of its data")
            }
            _ if self.grant.as_deref() == Some("") => {
                error("grant", 0.0, "a name that is not empty")
            }
            _ if self.data.as_deref() == Some("") => error("data", 0.0, "a name that is not empty"),
            _ if self.flag == 0 && self.grant.is_none() && self.data.is_none() => {
                error("flag", 0.0, "set, unless the switch has a grant or data")
            }
            _ => Ok(()),
        }
    }
}

/// A character's switches, and its settings for each combination of them.
#[derive(Debug, Clone)]
pub(crate) struct Switchboard {
    /// From the lowest priority up. Each has a bit in a combination, from the lowest up.
    switches: Vec<Switch>,
    combinations: Vec<MovementSettings>,
    /// The bits of those that change the capsule.
    pub(crate) resizing: u8,
}

impl Switchboard {
    pub(crate) fn new(
        base: MovementSettings,
        named: &BTreeMap<String, Switch>,
    ) -> Result<Self, SettingsError> {
        Section("switches").within("count", named.len() as f32, 0.0..=MOST_SWITCHES as f32)?;
        let mut ranked: Vec<_> = named.iter().collect();
        ranked.sort_by_key(|(_, switch)| switch.priority);
        let mut board = Self { switches: Vec::new(), combinations: vec![base], resizing: 0 };
        for (name, switch) in ranked {
            switch.validate(name)?;
            for without in 0..board.combinations.len() {
                let mut with = board.combinations[without].clone();
                switch.movement.apply_to(&mut with);
                if switch.movement.crouched_half_height.is_none() {
                    with.crouched_half_height =
                        with.crouched_half_height.min(with.capsule_half_height);
                }
                with.validate().map_err(|error| SettingsError {
                    key: format!("switches.{name}.{}", error.key),
                    ..error
                })?;
                board.combinations.push(with);
            }
            board.resizing |= u8::from(switch.resizes()) << board.switches.len();
            board.switches.push(switch.clone());
        }
        Ok(board)
    }

    pub(crate) fn wanted(&self, input: &Input, custom: &[CustomData<'_>], state: &State) -> u8 {
        let bits = self.switches.iter().rev().map(|switch| switch.is_on(input, custom, state));
        bits.fold(0, |combination, bit| combination << 1 | u8::from(bit))
    }

    /// The bits of the switches that need a grant which `state` lacks.
    pub(crate) fn denied(&self, state: &State) -> u8 {
        let bits = self.switches.iter().rev().map(|it| !state.is_granted(it.grant.as_deref()));
        bits.fold(0, |combination, bit| combination << 1 | u8::from(bit))
    }

    /// Bits beyond its switches are ignored, as in a state that was made under another profile.
    pub(crate) fn settings(&self, combination: u8) -> &MovementSettings {
        &self.combinations[usize::from(combination) & (self.combinations.len() - 1)]
    }

    pub(crate) fn combinations(&self) -> &[MovementSettings] {
        &self.combinations
    }
}
