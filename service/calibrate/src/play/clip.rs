//! An unbroken stretch of one player's moves.

use std::collections::BTreeSet;

use surefoot_sim::{CustomValue, DVec3, Input, Mode};

/// The bits of the compressed flags that the engine gives no meaning.
pub(crate) const GAME_FLAGS: u8 = !(Input::JUMP | Input::CROUCH);

/// Moves between which, as far as is known, the server did nothing to the pawn.
#[derive(Debug, Default)]
pub(crate) struct Clip {
    pub(crate) player: usize,
    pub(crate) grants: BTreeSet<String>,
    pub(crate) steps: Vec<Step>,
    pub(crate) claims: Vec<Claim>,
    /// Whether a claim left out its mode.
    pub(super) lacks_modes: bool,
}

/// One move.
#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) input: Input,
    pub(crate) seconds: f32,
    /// How many of the player's usual moves it is as long as. Over 1, the others may be lost.
    pub(crate) parts: u8,
    pub(crate) custom: Vec<(String, CustomValue)>,
}

/// Where a move ended, by the client's word.
#[derive(Debug)]
pub(crate) struct Claim {
    pub(crate) location: DVec3,
    pub(crate) mode: Mode,
    /// In seconds from any origin.
    pub(crate) time: f64,
    /// Every flag of the moves since the claim before.
    pub(crate) flags: u8,
    /// Its own move's input.
    pub(crate) input: Input,
    /// How many of the clip's steps lie behind it.
    pub(super) steps: usize,
    /// Whether another player was near enough to be in the way.
    pub(crate) is_crowded: bool,
    /// The way that it pushed, if something unseen held it back.
    pub(crate) pressing: Option<DVec3>,
    /// Whether the same happened in the air, or the game has no air control.
    pub(crate) is_scraping: bool,
}

impl Claim {
    pub(crate) fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }
}

impl Clip {
    /// The moves that lead to claim number `index` from the one before.
    pub(crate) fn steps_to(&self, index: usize) -> &[Step] {
        &self.steps[self.claims[index - 1].steps..self.claims[index].steps]
    }

    /// The mean velocity between two claims, in cm/s.
    pub(crate) fn velocity(&self, from: usize, to: usize) -> DVec3 {
        let (from, to) = (&self.claims[from], &self.claims[to]);
        (to.location - from.location) / (to.time - from.time)
    }

    /// The first claim that is at least `seconds` after claim number `index`.
    pub(crate) fn after(&self, index: usize, seconds: f64) -> Option<usize> {
        let due = self.claims[index].time + seconds;
        (index + 1..self.claims.len()).find(|&later| self.claims[later].time >= due)
    }
}
