//! How many of a player's claims were really checked.
//!
//! Verdicts do not say: a pending move, and one that the server would drop for its timestamp, is
//! clean wherever it claims to be.

use surefoot_judge::{ClientMove, Judgement, MoveKind, Reason, Verdict};

/// A packet holds at most three moves, of which one is new. This leaves room for repeats.
const MOST_MOVES_PER_CLAIM: u64 = 5;

#[derive(Default)]
pub(super) struct Claims {
    moves: u64,
    /// New moves with a location.
    made: u64,
    /// Those of them that the server would drop for their timestamp.
    stale: u64,
    checked: u64,
    /// Whether the times seem to be in another unit, which puts anything in reach.
    pub(super) is_mistimed: bool,
}

impl Claims {
    pub(super) fn observe(&mut self, logged: &ClientMove<'_>, judgement: &Judgement) {
        self.moves += 1;
        if logged.kind != MoveKind::New || logged.location.is_none() {
            return;
        }
        self.made += 1;
        match (judgement.location, judgement.verdict) {
            (Some(_), Verdict::Unverified(_))
            | (None, Verdict::Unverified(Reason::NoLevel | Reason::UnknownBase)) => {}
            (Some(_), _) => self.checked += 1,
            (None, _) => self.stale += 1,
        }
    }

    /// Whether so few were checked that a lack of incidents says nothing.
    pub(super) fn are_too_few(&self) -> bool {
        self.is_mistimed || self.are_rare() || self.are_stale() || self.checked * 2 < self.made
    }

    /// What to mend in the log, if the fault seems to lie there.
    pub(super) fn remedy(&self) -> Option<&'static str> {
        if self.are_rare() {
            Some("a claim needs the columns x, y and z, in a move whose kind is new")
        } else if self.are_stale() {
            Some(
                "many timestamps do not rise, so write all their decimals, and tell players apart \
                 in a column named player",
            )
        } else {
            None
        }
    }

    fn are_stale(&self) -> bool {
        self.stale * 3 >= self.made
    }

    fn are_rare(&self) -> bool {
        self.made == 0 || self.made * MOST_MOVES_PER_CLAIM < self.moves
    }
}
