//! Values in a JSON level, each knowing where it is in the file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use surefoot_sim::DVec3;

use crate::error::{FormatError, Result, quoted};
use crate::json::{self, Members};
use crate::names::{fold, misspelling_of};
use crate::text::line_at;

/// A value that may be absent, and where it is in the file.
pub(super) struct Field<'a> {
    file: &'a str,
    path: String,
    pub(super) raw: Option<&'a RawValue>,
    /// The value, or else the object that lacks it.
    near: &'a RawValue,
}

impl<'a> Field<'a> {
    pub(super) fn root(file: &'a str) -> Result<Self> {
        let raw = serde_json::from_str(file).map_err(|error| json::malformed(file, &error))?;
        Ok(Self { file, path: String::new(), raw: Some(raw), near: raw })
    }

    /// The items of an array. None, if it is absent.
    pub(super) fn items(&self) -> Result<impl Iterator<Item = Self>> {
        let items = self.optional::<Vec<&RawValue>>()?.unwrap_or_default().into_iter().enumerate();
        Ok(items.map(|(at, raw)| self.child(format_args!("[{at}]"), Some(raw))))
    }

    /// A whole number, which a script that keeps everything in floats writes as 2.0.
    pub(super) fn whole<T: TryFrom<i64>>(&self) -> Result<Option<T>> {
        let exact = |number: f64| T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
        let wrong = || self.error("it must be a whole number that fits 32 bits");
        self.optional()?.map(|number| exact(number).ok_or_else(wrong)).transpose()
    }

    pub(super) fn error(&self, message: impl Into<String>) -> FormatError {
        let offset = self.near.get().as_ptr().addr() - self.file.as_ptr().addr();
        let error = FormatError::new(message).on_line(line_at(self.file, offset));
        if self.path.is_empty() { error } else { error.within(&self.path) }
    }

    pub(super) fn child(&self, step: std::fmt::Arguments<'_>, raw: Option<&'a RawValue>) -> Self {
        let path = format!("{}{step}", self.path).trim_start_matches('.').to_owned();
        Self { file: self.file, path, raw, near: raw.unwrap_or(self.near) }
    }

    pub(super) fn optional<T: Deserialize<'a>>(&self) -> Result<Option<T>> {
        serde_json::from_str(self.raw.map_or("null", RawValue::get)).map_err(|error| {
            // The file is valid JSON, so only a list of fixed length can have anything left over.
            if error.to_string().starts_with("trailing") {
                self.error("each item must be 3 numbers, with decimal points and not commas")
            } else {
                self.error(json::complaint(&error))
            }
        })
    }

    pub(super) fn required<T: Deserialize<'a>>(&self) -> Result<T> {
        self.optional()?.ok_or_else(|| self.error("it is missing; add it"))
    }

    pub(super) fn numbers<const N: usize>(&self, form: &str) -> Result<Option<[f64; N]>> {
        let wrong_length = |_| self.error(format!("it must be {N} numbers: {form}"));
        let numbers = self.optional::<Vec<f64>>()?;
        numbers.map(|numbers| numbers.try_into().map_err(wrong_length)).transpose()
    }

    pub(super) fn vector(&self) -> Result<Option<DVec3>> {
        Ok(self.numbers("[x, y, z]")?.map(DVec3::from))
    }

    pub(super) fn points(&self) -> Result<Vec<DVec3>> {
        Ok(self.required::<Vec<[f64; 3]>>()?.into_iter().map(DVec3::from).collect())
    }

    pub(super) fn length(&self) -> Result<f64> {
        let length = self.required()?;
        if length > 0.0 { Ok(length) } else { Err(self.error("it must be above 0")) }
    }
}

#[derive(Default)]
pub(super) struct Reader {
    /// A few unknown keys, each with its first place.
    pub(super) ignored: BTreeMap<String, String>,
}

impl Reader {
    /// The members of an object, in the order of `keys`.
    pub(super) fn members<'a, const N: usize>(
        &mut self,
        object: &Field<'a>,
        keys: [&str; N],
    ) -> Result<[Field<'a>; N]> {
        const MOST_WARNINGS: usize = 5;
        let mut values = [None; N];
        for (key, raw) in object.required::<Members<'a>>()?.0 {
            let member = || object.child(format_args!(".{}", quoted(&key)), Some(raw));
            if let Some(at) =
                keys.iter().position(|&known| known == key || fold(known) == fold(&key))
            {
                if values[at].replace(raw).is_some() {
                    return Err(member().error("it is given twice; remove one"));
                }
            } else if let Some(meant) = misspelling_of(&key, &keys) {
                return Err(member().error(format!("unknown key; did you mean {meant:?}?")));
            } else if self.ignored.len() < MOST_WARNINGS {
                self.ignored.entry(quoted(&key)).or_insert_with(|| member().path);
            }
        }
        Ok(std::array::from_fn(|at| object.child(format_args!(".{}", keys[at]), values[at])))
    }
}
