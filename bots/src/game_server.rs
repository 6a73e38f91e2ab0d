//! A game server's side of one pawn: it simulates each move again, and corrects the client.

use surefoot_sim::{Character, MoveClock, State, Surroundings};

use crate::packet::{Packet, Reply};

/// The shortest time between two acknowledgements, and between two corrections, in seconds.
const REPLY_INTERVAL: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct GameServer {
    pub(crate) state: State,
    clock: MoveClock,
    /// When an acknowledgement, and when a correction, may next be sent, in seconds.
    next_reply: [f64; 2],
}

impl GameServer {
    pub(crate) fn new(state: State) -> Self {
        Self { state, clock: MoveClock::default(), next_reply: [0.0; 2] }
    }

    pub(crate) fn receive(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        packet: &Packet,
        now: f64,
    ) -> Option<Reply> {
        let network = &character.settings().network;
        let mut accepted = None;
        for sent in &packet.moves {
            accepted = self.clock.accept(sent.timestamp, network).ok().map(|tick| {
                character.step(world, &mut self.state, &sent.input, tick.delta);
                sent
            });
        }
        let newest = accepted?;
        self.state = packet.trusted.unwrap_or(self.state);

        let error = newest.location.distance_squared(self.state.location);
        let is_wrong =
            error > network.max_position_error_squared.into() || newest.mode != self.state.mode;
        let next = &mut self.next_reply[usize::from(is_wrong)];
        if now < *next {
            return None;
        }
        *next = now + REPLY_INTERVAL;
        Some(Reply { timestamp: newest.timestamp, correction: is_wrong.then_some(self.state) })
    }
}
