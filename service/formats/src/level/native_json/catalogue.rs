//! The named shapes of a JSON level.

use std::collections::{BTreeMap, HashMap};

use surefoot_sim::{LevelSource, Shape};

use super::fields::Field;
use crate::error::{Result, quoted};
use crate::names::nearest;

/// Shapes are numbered by first use, so that their names and order are no part of the hash.
#[derive(Default)]
pub(super) struct Catalogue {
    unused: BTreeMap<String, Shape>,
    numbers: HashMap<String, usize>,
    /// The names that differ only in letter case and outer spaces.
    alike: HashMap<String, Vec<String>>,
}

impl Catalogue {
    pub(super) fn declare(&mut self, name: String, shape: Shape, place: &Field<'_>) -> Result<()> {
        self.alike.entry(loosely(&name)).or_default().push(name.clone());
        match self.unused.insert(name, shape) {
            Some(_) => Err(place.error("two shapes have this name; rename one")),
            None => Ok(()),
        }
    }

    /// The number in `level` of the shape that `field` names, in any letter case if only one fits.
    pub(super) fn number(&mut self, field: &Field<'_>, level: &mut LevelSource) -> Result<usize> {
        let typed: String = field.required()?;
        let name = match self.alike.get(&loosely(&typed)).map(Vec::as_slice) {
            Some([only]) => only,
            _ => &typed,
        };
        if let Some(first_use) = self.unused.remove(name) {
            self.numbers.insert(name.clone(), level.add_shape(first_use));
        }
        self.numbers.get(name).copied().ok_or_else(|| {
            let names = self.unused.keys().chain(self.numbers.keys()).map(String::as_str);
            let hint = nearest(name, names).map_or_else(
                || "add it to \"shapes\"".to_owned(),
                |nearest| format!("did you mean {}?", quoted(nearest)),
            );
            field.error(format!("no shape is named {}; {hint}", quoted(name)))
        })
    }
}

fn loosely(name: &str) -> String {
    name.trim().to_lowercase()
}
