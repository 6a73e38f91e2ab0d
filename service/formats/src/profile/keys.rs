//! Reads a profile's TOML into [`Settings`], taking keys as people and Unreal spell them.
//!
//! serde names a table's keys as it asks for the table, so no list of settings is kept here.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;

use serde::de::value::{MapDeserializer, StrDeserializer};
use serde::de::{Deserialize, Deserializer, IntoDeserializer, Visitor};
use surefoot_sim::{Settings, heading};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::VERSION;
use crate::error::{FormatError, Result, in_plain_words, quoted};
use crate::names::{fold, misspelling_of, nearest};
use crate::text::line_at;

/// Unreal's properties that Surefoot keeps in another form.
const UNPACKED: [&str; 2] = ["walkable_floor_angle", "rotation_rate"];

/// The line of each key, by its full name.
type KeyLines = HashMap<String, u64>;

pub(super) fn read(text: &str) -> Result<(Settings, KeyLines)> {
    let mut root = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        FormatError::new(format!(
            "not valid TOML: {}; a setting looks like `max_walk_speed = 512.5` or \
             `can_crouch = true`",
            error.message()
        ))
        .on_line(line_at(text, offset))
    })?;

    let lines = RefCell::default();
    let entry = |name: &str, value| Entry {
        text,
        lines: &lines,
        name: name.to_owned(),
        value,
        converted: None,
    };
    let version = root.get_ref().keys().find(|key| fold(key.get_ref()) == "version").cloned();
    if let Some(value) = version.and_then(|key| root.get_mut().remove(&key)) {
        let line = line_at(text, value.span().start);
        let version = i64::deserialize(entry("version", value)).map_err(|fault| fault.0)?;
        if version != VERSION {
            let message =
                format!("this Surefoot reads version {VERSION}, not {version}; upgrade it");
            return Err(FormatError::new(message).on_line(line));
        }
    }
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let settings = Settings::deserialize(entry("", root)).map_err(|fault| fault.0)?;
    Ok((settings, lines.into_inner()))
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Fault(FormatError);

impl serde::de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self(FormatError::new(message.to_string()))
    }
}

/// A value in the file.
struct Entry<'a> {
    text: &'a str,
    lines: &'a RefCell<KeyLines>,
    /// Its full name as the manual spells it, such as `movement.max_walk_speed`.
    name: String,
    value: Spanned<DeValue<'a>>,
    /// Stands in for `value`, if that was given in another form.
    converted: Option<f32>,
}

impl Entry<'_> {
    fn line(&self) -> u64 {
        line_at(self.text, self.value.span().start)
    }

    fn fault(&self, message: impl Into<String>) -> Fault {
        Fault(FormatError::new(message).within(&self.name).on_line(self.line()))
    }

    /// The settings behind one of Unreal's properties that Surefoot keeps in another form.
    fn unpack(self, typed: &str) -> Result<Vec<(&'static str, Option<f32>)>, Fault> {
        #[derive(serde::Deserialize)]
        struct Rates {
            pitch: Option<f32>,
            yaw: Option<f32>,
            roll: Option<f32>,
        }
        Ok(match recognise(typed, UNPACKED) {
            None => Vec::new(),
            Some("walkable_floor_angle") => {
                let wrong = self.fault("it must be between 0 and 90 degrees");
                let degrees = Some(f32::deserialize(self)?).filter(|it| (0.0..=90.0).contains(it));
                vec![("walkable_floor_z", Some(heading(degrees.ok_or(wrong)?).x as f32))]
            }
            Some(_) if !self.value.get_ref().is_table() => {
                return Err(self.fault("it must name its axes, as in { yaw = 540 }"));
            }
            Some(_) => {
                let Rates { pitch, yaw, roll } = Rates::deserialize(self)?;
                let rates = [
                    ("rotation_rate_pitch", pitch),
                    ("rotation_rate_yaw", yaw),
                    ("rotation_rate_roll", roll),
                ];
                rates.into_iter().filter(|(_, rate)| rate.is_some()).collect()
            }
        })
    }

    fn unknown_key(&self, key: &str, known: &[&str]) -> FormatError {
        let place = if self.name.is_empty() { "" } else { &format!(" in [{}]", self.name) };
        let hint = match (home_of(key), nearest(key, known.iter().copied())) {
            (Some(home), _) if known.contains(&home.as_str()) && !self.name.is_empty() => {
                format!("; it belongs under [{}.{home}]", self.name)
            }
            (Some(home), _) => format!("; it belongs under [{home}]"),
            (None, Some(nearest)) => format!("; the nearest is {nearest:?}"),
            (None, None) => String::new(),
        };
        FormatError::new(format!("unknown key {}{place}{hint}", quoted(key)))
    }
}

/// The known key that `typed` is, in any letter case and with or without Unreal's `b` prefix.
fn recognise<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let typed = fold(typed);
    let spellings = [Some(typed.as_str()), typed.strip_prefix('b')];
    known.into_iter().find(|known| spellings.contains(&Some(&fold(known))))
}

/// Whether `typed` is a key of some top-level table, or one slip away from one.
pub(super) fn resembles_a_key(typed: &str) -> bool {
    let sections = toml::Table::try_from(Settings::default()).unwrap_or_default();
    let keys = sections.values().filter_map(toml::Value::as_table).flat_map(toml::Table::keys);
    let known: Vec<_> = keys.map(String::as_str).chain(UNPACKED).collect();
    recognise(typed, known.iter().copied()).or_else(|| misspelling_of(typed, &known)).is_some()
}

/// The top-level table that has this key.
fn home_of(key: &str) -> Option<String> {
    let sections = toml::Table::try_from(Settings::default()).ok()?;
    sections.into_iter().find_map(|(name, section)| {
        recognise(key, section.as_table()?.keys().map(String::as_str)).map(|_| name)
    })
}

impl<'a> Deserializer<'a> for Entry<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if let Some(number) = self.converted {
            return visitor.visit_f32(number);
        }
        ValueDeserializer::from(self.value.clone())
            .deserialize_any(visitor)
            .map_err(|error| self.fault(in_plain_words(error.message())))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let typed = self.value.get_ref().as_str().unwrap_or_default();
        match variants.iter().find(|variant| fold(variant) == fold(typed)) {
            Some(variant) => visitor.visit_enum(StrDeserializer::new(variant)),
            None => Err(self.fault(format!("it must be one of {variants:?}"))),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let Some(table) = self.value.get_ref().as_table() else {
            return Err(self.fault(format!("it must be a table, headed [{}]", self.name)));
        };
        let mut entries = Vec::new();
        for (typed, value) in table {
            let line = line_at(self.text, typed.span().start);
            let meant = match recognise(typed.get_ref(), known.iter().copied()) {
                Some(key) => vec![(key, None)],
                None if known.contains(&"walkable_floor_z") => {
                    let name = format!("{}.{}", self.name, typed.get_ref());
                    Entry { name, value: value.clone(), ..self }.unpack(typed.get_ref())?
                }
                None => Vec::new(),
            };
            if meant.is_empty() {
                return Err(Fault(self.unknown_key(typed.get_ref(), known).on_line(line)));
            }
            for (key, converted) in meant {
                let name = format!("{}.{key}", self.name).trim_start_matches('.').to_owned();
                if let Some(other) = self.lines.borrow_mut().insert(name.clone(), line) {
                    let message = format!("{name} is also set on line {other}; remove one");
                    return Err(Fault(FormatError::new(message).on_line(line)));
                }
                entries.push((key, Entry { name, value: value.clone(), converted, ..self }));
            }
        }
        visitor.visit_map(MapDeserializer::new(entries.into_iter()))
    }

    /// A table whose keys are names of the user's choosing.
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Some(table) = self.value.get_ref().as_table() else {
            return Err(self.fault(format!("it must hold tables, headed [{}.NAME]", self.name)));
        };
        // An envelope's name goes into incidents, and Postgres stores no text with a NUL.
        if let Some(key) = table.keys().find(|key| key.get_ref().contains('\0')) {
            let message = format!("{} holds a NUL character; rename it", quoted(key.get_ref()));
            let line = line_at(self.text, key.span().start);
            return Err(Fault(FormatError::new(message).within(&self.name).on_line(line)));
        }
        let entries = table.iter().map(|(key, value)| {
            let name = format!("{}.{}", self.name, key.get_ref());
            (key.get_ref().to_string(), Entry { name, value: value.clone(), ..self })
        });
        visitor.visit_map(MapDeserializer::new(entries))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Fault> for Entry<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
