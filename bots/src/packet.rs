//! What a client and its game server say to each other.

use surefoot_sim::{ClientMove, Correction, CustomData, Input, Reply};

use crate::director::Deed;

/// What a player does in one frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Controls {
    pub(crate) input: Input,
    pub(crate) custom: Vec<CustomData<'static>>,
}

impl From<Input> for Controls {
    fn from(input: Input) -> Self {
        Self { input, custom: Vec::new() }
    }
}

/// One move as it travels. A [`ClientMove`] only borrows its custom data, so that is beside it.
#[derive(Debug, Clone)]
pub(crate) struct SentMove {
    pub(crate) bare: ClientMove<'static>,
    pub(crate) custom: Vec<CustomData<'static>>,
    /// Whether it comes at or after the start of a cheat. No server could know.
    pub(crate) is_tampered: bool,
}

impl SentMove {
    pub(crate) fn whole(&self) -> ClientMove<'_> {
        let mut whole: ClientMove<'_> = self.bare;
        whole.custom = &self.custom;
        whole
    }
}

/// Up to three moves: an old one, a pending one and a new one, in that order.
pub(crate) type Packet = Vec<SentMove>;

/// What a server sends to one client.
#[derive(Debug, Clone)]
pub(crate) enum Message {
    Reply(Reply),
    /// Another player's pawn, by its slot, as it was at a time in seconds.
    Pawn(u32, Correction, f64),
    /// Game state or a remote call, which arrives reliably.
    Deed(Deed),
}
