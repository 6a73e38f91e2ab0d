//! What is read of a pawn in a checkpoint of version 1. It is then taken up afresh.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, Mode, State};

use crate::pawn::Pawn;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PawnV1 {
    replay: ReplayV1,
    given_mode: Option<Mode>,
    trusted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ReplayV1 {
    client: State,
}

impl PawnV1 {
    pub(super) fn take_up(self, character: &Character) -> Pawn {
        Pawn::taken_up(character, self.replay.client, self.given_mode, self.trusted)
    }
}
