//! What a client and its game server say to each other.

use surefoot_sim::{ClientMove, Correction, CustomData, Input, Reply, State};

use crate::action::ServerAction;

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
    pub(crate) tampering: Tampering,
    /// Where the client's pawn ended, while a cheat is switched on. It stands for what a server
    /// that believes the cheat's false claim would work out by itself.
    pub(crate) believed: Option<Box<State>>,
}

/// What a cheat did to the physics of a move. No server could know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tampering {
    /// No cheat was switched on.
    Off,
    /// Honest physics would have done the same, from that start with that input.
    Idle,
    /// Honest physics would have done something else.
    Differs,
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
    Action(ServerAction),
}
