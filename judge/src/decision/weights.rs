//! What a vote adds to its rule's score.

use super::measured::MEASURED;
use super::{BURST, Context, Size, THRESHOLD, Vote};
use crate::rules::Residual;

/// In nats, by context and then by size from slight to tenfold.
pub(super) type Row = [[u8; 5]; Context::ALL.len()];

/// The row for a measure that honest play has never given.
const OTHER: &str = "other";

/// The most that one weighs which must happen twice, in nats.
const TWICE: u8 = 11;

/// What a residual adds, and for how long those after it have the same cause.
#[derive(Debug, Clone, Copy)]
pub(super) struct Weight {
    pub(super) nats: f64,
    /// In seconds.
    pub(super) burst: f64,
}

impl Weight {
    pub(super) fn of(residual: &Residual) -> Self {
        let Vote { measure, context, size } = residual.vote();
        if size == Size::Impossible {
            return Self { nats: THRESHOLD, burst: BURST };
        }
        let row_of = |measure| MEASURED.iter().find(|(name, _)| *name == measure);
        let row = row_of(measure).or_else(|| row_of(OTHER));
        let nats = row.map_or(0, |(_, row)| row[context as usize][size as usize]);
        // It gained nothing, so it costs nothing to wait for another try where the first may be honest.
        let may_be_honest = match context {
            Context::Clear => false,
            _ => size < Size::Tenfold || context >= Context::Correction,
        };
        let one_try = residual.undone_in.filter(|_| may_be_honest && nats >= TWICE);
        let lasts = [one_try.map(|it| f64::from(it) + BURST), residual.one_arc.map(f64::from)];
        match lasts.into_iter().flatten().reduce(f64::max) {
            Some(seconds) => Self { nats: nats.min(TWICE).into(), burst: seconds.max(BURST) },
            None => Self { nats: nats.into(), burst: BURST },
        }
    }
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
