//! What a vote adds to its rule's score.

use super::measured::MEASURED;
use super::{Context, Size, THRESHOLD, Vote};
use crate::rules::Residual;

/// In nats, by context and then by size from slight to tenfold.
pub(super) type Row = [[u8; 5]; Context::ALL.len()];

/// The row for a measure that honest play has never given.
const OTHER: &str = "other";

/// The most that one weighs which must happen twice, in nats.
const TWICE: u8 = 11;

pub(super) fn of(residual: &Residual) -> f64 {
    let Vote { measure, context, size } = residual.vote();
    if size == Size::Impossible {
        return THRESHOLD;
    }
    let row_of = |measure| MEASURED.iter().find(|(name, _)| *name == measure);
    let row = row_of(measure).or_else(|| row_of(OTHER));
    let weight = row.map_or(0, |(_, row)| row[context as usize][size as usize]);
    // It gained nothing, so it costs nothing to wait for another where the first may be honest.
    let can_wait = residual.is_refused && context >= Context::Correction;
    weight.min(if can_wait || residual.one_arc.is_some() { TWICE } else { u8::MAX }).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_weight() {
        let manual = include_str!("../../../docs/rules.md");
        for (measure, row) in MEASURED {
            let cells = row.map(|sizes| sizes.map(|it| it.to_string()).join(" "));
            let line = format!("| `{measure}` | {} |", cells.join(" | "));
            assert!(manual.contains(&line), "docs/rules.md lacks {line}");
        }
    }
}
