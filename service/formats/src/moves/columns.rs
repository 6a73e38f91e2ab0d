//! What a move log's columns mean, and how a row becomes a move.

use std::collections::BTreeMap;

use surefoot_judge::{ClientMove, CustomData, CustomValue};
use surefoot_sim::Settings;

use super::cells::{Cell, move_kind, vector};
use super::outcome;
use super::{LoggedMove, Row, Warnings};
use crate::error::{Result, quoted, refuse};
use crate::names::{fold, misspelling_of};
use crate::numbers::Numbers;

const NAMES: [&str; 15] = [
    "timestamp",
    "player",
    "server_time",
    "dt",
    "accel_x",
    "accel_y",
    "accel_z",
    "flags",
    "kind",
    "yaw",
    "pitch",
    "x",
    "y",
    "z",
    "mode",
];

/// Where each thing is in a row.
#[derive(Default)]
pub(super) struct Columns {
    /// In the order of [`NAMES`].
    known: [Option<usize>; NAMES.len()],
    /// In the order of [`outcome::NAMES`].
    outcome: [Option<usize>; outcome::NAMES.len()],
    /// By name: the column of a plain number, then those of a vector's x, y and z.
    custom: BTreeMap<String, [Option<usize>; 4]>,
}

impl Columns {
    pub(super) fn new(
        names: &[String],
        settings: &Settings,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut columns = Self::default();
        let mut unknown = Vec::new();
        let (folded, of_outcome) = (NAMES.map(fold), outcome::NAMES.map(fold));
        for (position, name) in names.iter().enumerate() {
            let key = fold(name);
            let slot = if let Some(at) = folded.iter().position(|known| *known == key) {
                &mut columns.known[at]
            } else if let Some(at) = of_outcome.iter().position(|known| *known == key) {
                &mut columns.outcome[at]
            } else if let Some((data, part)) = custom_column(name, settings) {
                &mut columns.custom.entry(data).or_default()[part]
            } else {
                unknown.extend((!name.is_empty()).then_some(name));
                continue;
            };
            if slot.replace(position).is_some() {
                refuse!("column {} comes twice; remove or rename one", quoted(name));
            }
        }

        let mut expected = Vec::from_iter(NAMES.into_iter().zip(columns.known));
        // In a log that has no outcomes, a column such as "outcome" is the game's own.
        if columns.outcome.iter().any(Option::is_some) {
            expected.extend(outcome::NAMES.into_iter().zip(columns.outcome));
        }
        let absent = expected.into_iter().filter(|(_, column)| column.is_none());
        let absent: Vec<_> = absent.map(|(name, _)| name).collect();
        for name in unknown {
            // Ignoring a column such as player_id would merge the players, and accuse them all.
            let player =
                absent.iter().copied().find(|&it| it == "player" && fold(name).starts_with(it));
            if let Some(meant) = misspelling_of(name, &absent).or(player) {
                refuse!(
                    "unknown column {}; did you mean {meant:?}? If not, rename it",
                    quoted(name)
                );
            }
            let name = quoted(name);
            warnings.once(&name, || format!("ignored the unknown column {name}"));
        }
        Ok(columns)
    }

    /// Reads a row. The move borrows its custom data from `custom`.
    pub(super) fn read<'a>(
        &'a self,
        row: &'a Row,
        numbers: &mut Numbers,
        custom: &'a mut Vec<CustomData<'a>>,
    ) -> Result<LoggedMove<'a>> {
        let cell = |column| Cell { row, column };
        let [
            timestamp,
            player,
            server_time,
            dt,
            ax,
            ay,
            az,
            flags,
            kind,
            yaw,
            pitch,
            x,
            y,
            z,
            mode,
        ] = self.known.map(cell);

        let mut logged = ClientMove::default();
        let Some(timestamp) = timestamp.number(numbers)? else {
            refuse!("the move has no \"timestamp\"; give it one, or remove the row");
        };
        logged.timestamp = timestamp;
        logged.server_time = server_time.number(numbers)?;
        logged.delta_time = dt.number(numbers)?;
        logged.kind = kind.parse(move_kind)?.unwrap_or_default();
        for (axis, cell) in [ax, ay, az].into_iter().enumerate() {
            logged.input.acceleration[axis] = cell.number(numbers)?.unwrap_or(0.0);
        }
        logged.input.flags = flags.parse(|text| numbers.flags(text))?.unwrap_or(0);
        logged.input.yaw = yaw.number(numbers)?;
        logged.input.pitch = pitch.number(numbers)?;
        logged.location = vector([x, y, z], numbers, "the location")?;
        logged.mode = mode.parse(|text| numbers.mode(text))?;
        logged.outcome = outcome::read(self.outcome.map(cell), numbers)?;

        for (name, columns) in &self.custom {
            let [plain, x, y, z] = columns.map(cell);
            let number = plain.parse(|text| numbers.custom(text))?.map(CustomValue::Number);
            let vector = vector([x, y, z], numbers, "custom data")?.map(CustomValue::Vector);
            if number.is_some() && vector.is_some() {
                refuse!("custom data {} is both a number and a vector; rename one", quoted(name));
            }
            custom.extend(number.or(vector).map(|value| CustomData { name, value }));
        }
        logged.custom = custom;
        Ok(LoggedMove { line: row.line, player: player.text(), client_move: logged })
    }
}

/// The name of the data in a `custom.` column, and its part: 0 for a number, 1 to 3 for an axis.
fn custom_column(column: &str, settings: &Settings) -> Option<(String, usize)> {
    let (_, name) = column.split_once('.').filter(|(prefix, _)| fold(prefix) == "custom")?;
    let name = name.trim().to_lowercase().replace([' ', '-', '.'], "_");
    let axis = (1..)
        .zip(["_x", "_y", "_z"])
        .find_map(|(part, suffix)| name.strip_suffix(suffix).map(|name| (name, part)));
    let (name, part) = axis.unwrap_or((&name, 0));

    let mut in_profile = settings.data_names();
    Some((in_profile.find(|known| fold(known) == fold(name)).unwrap_or(name).to_owned(), part))
}
