//! How many of a player's claims were really checked.
//!
//! Verdicts do not say: a pending move, and one that the server would drop for its timestamp, is
//! clean wherever it claims to be.

use surefoot_judge::{ClientMove, MoveKind, Verdict};

/// A packet holds at most three moves, of which one is new. This leaves room for repeats.
const MOST_MOVES_PER_CLAIM: u64 = 5;

#[derive(Default)]
pub(super) struct Claims {
    moves: u64,
    /// New moves with a location.
    made: u64,
    /// Those of them whose timestamp is not after that of the one before.
    stale: u64,
    checked: u64,
    last_timestamp: Option<f32>,
}

impl Claims {
    pub(super) fn observe(&mut self, logged: &ClientMove<'_>, verdict: Verdict) {
        self.moves += 1;
        if logged.kind != MoveKind::New || logged.location.is_none() {
            return;
        }
        self.made += 1;
        let last = self.last_timestamp.replace(logged.timestamp);
        if last.is_some_and(|last| logged.timestamp <= last) {
            self.stale += 1;
        } else if !matches!(verdict, Verdict::Unverified(_)) {
            self.checked += 1;
        }
    }

    /// Whether so few were checked that a lack of incidents says nothing.
    pub(super) fn are_too_few(&self) -> bool {
        self.are_rare() || self.checked * 2 < self.made
    }

    /// What to mend in the log, if the fault seems to lie there.
    pub(super) fn remedy(&self) -> Option<&'static str> {
        if self.are_rare() {
            Some("a claim needs the columns x, y and z, in a move whose kind is new")
        } else if self.stale * 3 >= self.made {
            Some(
                "many timestamps do not rise, so write all their decimals, and tell players apart \
                 in a column named player",
            )
        } else {
            None
        }
    }

    fn are_rare(&self) -> bool {
        self.made == 0 || self.made * MOST_MOVES_PER_CLAIM < self.moves
    }
}
