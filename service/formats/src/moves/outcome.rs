//! The columns of a move log that say what the game server made of a move.

use surefoot_sim::{DVec3, ServerOutcome, WORLD_LIMIT};

use super::cells::{Cell, vector};
use crate::error::{FormatError, Result, refuse};
use crate::numbers::Numbers;

pub(super) const NAMES: [&str; 9] = [
    "outcome_x",
    "outcome_y",
    "outcome_z",
    "outcome_vx",
    "outcome_vy",
    "outcome_vz",
    "outcome_mode",
    "outcome_corrected",
    "outcome_adopted",
];

/// `cells` are in the order of [`NAMES`]. A move that the server rejected has no outcome.
pub(super) fn read(
    cells: [Cell<'_>; NAMES.len()],
    numbers: &mut Numbers,
) -> Result<Option<ServerOutcome>> {
    let [x, y, z, vx, vy, vz, mode, corrected, adopted] = cells;
    let location = within_world([x, y, z], numbers, "the outcome's location")?;
    let velocity = within_world([vx, vy, vz], numbers, "the outcome's velocity")?;
    let mode = mode.parse(|text| numbers.mode(text))?;
    let corrected = corrected.parse(|text| numbers.boolean(text))?.unwrap_or(false);
    let adopted = adopted.parse(|text| numbers.boolean(text))?;

    // The judge steps on from an outcome, so a velocity or mode that was guessed could accuse.
    let missing = match (location, velocity, mode) {
        (Some(location), Some(velocity), Some(mode)) => {
            let mut outcome = ServerOutcome::new(location, velocity, mode);
            (outcome.corrected, outcome.adopted) = (corrected, adopted);
            return Ok(Some(outcome));
        }
        (None, None, None) if !corrected && adopted != Some(true) => return Ok(None),
        (None, ..) => "outcome_x, outcome_y and outcome_z",
        (_, None, _) => "outcome_vx, outcome_vy and outcome_vz",
        (.., None) => "outcome_mode",
    };
    refuse!("the outcome lacks {missing}; give its location, velocity and mode, or leave it empty")
}

/// An outcome is the server's word, so an impossible number in it is no player's doing.
fn within_world(cells: [Cell<'_>; 3], numbers: &mut Numbers, what: &str) -> Result<Option<DVec3>> {
    let read = vector(cells, numbers, what)?;
    for (cell, part) in cells.into_iter().zip(read.unwrap_or_default().to_array()) {
        if !(-WORLD_LIMIT..=WORLD_LIMIT).contains(&part) {
            let message = format!("{what} cannot be {part:?}; mend it, or leave the outcome empty");
            return Err(cell.blame(FormatError::new(message)));
        }
    }
    Ok(read)
}
