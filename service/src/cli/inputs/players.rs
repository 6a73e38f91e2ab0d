//! Who is who in a file of moves, and who is still playing.

use std::collections::{BTreeSet, HashMap};

/// Gives players their numbers.
#[derive(Default)]
pub(super) struct PlayerIndex(HashMap<String, usize>);

impl PlayerIndex {
    pub(super) fn number(&mut self, player: &str) -> usize {
        let next = self.0.len();
        match self.0.get(player) {
            Some(&number) => number,
            None => *self.0.entry(player.to_owned()).or_insert(next),
        }
    }
}

/// A log does not say when a player leaves, and following one takes memory. So in a log of more
/// players than any match has, those who have long been silent are taken to have left.
pub(super) struct Attendance {
    rows: u64,
    /// The last row of each player, by their number.
    last_rows: Vec<u64>,
    present: BTreeSet<usize>,
    /// How many rows of others make a silence long.
    patience: u64,
    /// How often somebody who was taken to have left came back.
    pub(super) returns: u64,
}

impl Attendance {
    /// Nobody leaves while this many or fewer are present.
    const CROWD: usize = 500;
    /// Looking for the silent visits all who are present, so it is done once in this many rows.
    const ROUND: u64 = 5_000;

    pub(super) fn new() -> Self {
        let (rows, last_rows, present, returns) = Default::default();
        Self { rows, last_rows, present, patience: 50_000, returns }
    }

    /// Notes a row, and says whether its player was absent until now.
    pub(super) fn arrives(&mut self, number: usize) -> bool {
        self.rows += 1;
        let arrives = self.present.insert(number);
        let Some(last_row) = self.last_rows.get_mut(number) else {
            self.last_rows.push(self.rows);
            return arrives;
        };
        if arrives {
            // The log takes turns more slowly than was thought, which must not cost every turn.
            self.patience = self.patience.max(2 * (self.rows - *last_row));
            self.returns += 1;
        }
        *last_row = self.rows;
        arrives
    }

    /// The players who have just been given up.
    pub(super) fn departures(&mut self) -> Vec<usize> {
        if self.present.len() <= Self::CROWD || !self.rows.is_multiple_of(Self::ROUND) {
            return Vec::new();
        }
        let is_silent = |&number: &usize| self.rows - self.last_rows[number] > self.patience;
        self.present.extract_if(.., is_silent).collect()
    }
}
