//! A predicting client: it moves at once, keeps its moves, and replays them after a correction.

use std::collections::VecDeque;

use surefoot_proto::v1::MoveKind;
use surefoot_sim::{Character, Input, MoveClock, State, Surroundings};

use crate::packet::{Packet, Reply, SentMove, as_sent, rounded};

/// A move shorter than this is held back to travel with the next, in seconds.
const SEND_INTERVAL: f32 = 0.0125;

/// The engine keeps no more unacknowledged moves than this.
const MOST_SAVED: usize = 96;

#[derive(Debug, Clone, Copy)]
struct Saved {
    sent: SentMove,
    seconds: f32,
}

#[derive(Debug)]
pub(crate) struct Client {
    pub(crate) state: State,
    clock: MoveClock,
    unacknowledged: VecDeque<Saved>,
    /// The flags of the last move that the server has answered.
    acknowledged_flags: u8,
    pending: Option<SentMove>,
}

impl Client {
    pub(crate) fn new(state: State) -> Self {
        let (clock, unacknowledged) = (MoveClock::default(), VecDeque::new());
        Self { state, clock, unacknowledged, acknowledged_flags: 0, pending: None }
    }

    /// Makes a move for a frame of `seconds`, and gives the packet to send if one is due.
    pub(crate) fn frame(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        input: Input,
        seconds: f32,
    ) -> Option<Packet> {
        let network = &character.settings().network;
        let mut timestamp = self.clock.last() + seconds.min(network.max_move_delta_time);
        if timestamp > network.min_time_between_time_stamp_resets {
            timestamp -= network.min_time_between_time_stamp_resets;
        }
        let seconds = self.clock.accept(timestamp, network).ok()?.delta;
        let input = as_sent(input);
        character.step(world, &mut self.state, &input, seconds);

        let sent = SentMove {
            kind: MoveKind::New,
            timestamp,
            input,
            location: rounded(self.state.location, 100.0),
            mode: self.state.mode,
            wall_normal: character.active_memory(&self.state).map(|run| run.vector),
        };
        let packet = self.pack(sent, seconds);
        if self.unacknowledged.len() == MOST_SAVED {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back(Saved { sent, seconds });
        packet
    }

    fn pack(&mut self, sent: SentMove, seconds: f32) -> Option<Packet> {
        let pending = self.pending.take();
        if pending.is_none() && seconds < SEND_INTERVAL {
            self.pending = Some(SentMove { kind: MoveKind::Pending, ..sent });
            return None;
        }
        // The earliest press or release that the server may have missed goes along again.
        let old = (self.unacknowledged.iter().map(|saved| saved.sent))
            .find(|old| old.input.flags != self.acknowledged_flags)
            .filter(|old| pending.is_none_or(|pending| pending.timestamp != old.timestamp))
            .map(|old| SentMove { kind: MoveKind::Old, ..old });
        Some(Packet {
            moves: [old, pending, Some(sent)].into_iter().flatten().collect(),
            trusted: None,
        })
    }

    pub(crate) fn receive(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        reply: &Reply,
    ) {
        let is_answered = |saved: &Saved| saved.sent.timestamp == reply.timestamp;
        let Some(answered) = self.unacknowledged.iter().position(is_answered) else { return };
        self.acknowledged_flags = self.unacknowledged[answered].sent.input.flags;
        self.unacknowledged.drain(..=answered);
        if let Some(correction) = reply.correction {
            self.state = correction;
            for saved in &self.unacknowledged {
                character.step(world, &mut self.state, &saved.sent.input, saved.seconds);
            }
        }
    }
}
