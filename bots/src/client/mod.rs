//! A predicting client: it moves at once, keeps its moves, and replays them after a correction.

use std::collections::VecDeque;

use surefoot_sim::{
    Character, ClientMove, CustomData, CustomValue, DVec3, Effect, Input, MoveClock, MoveKind,
    Reply, State, Surroundings,
};

use crate::classes::{CLIMB_NORMAL, WALL_NORMAL};
use crate::packet::{Controls, Packet, SentMove, Tampering};

/// The engine keeps no more unacknowledged moves than this.
const MOST_SAVED: usize = 96;
/// The send interval is kept within this, in seconds.
const SEND_INTERVAL: std::ops::RangeInclusive<f32> = 1.0 / 120.0..=0.2;
/// Inputs whose directions have at least this dot product can be combined: about 5°.
const COMBINABLE: f64 = 0.996;
/// A move is important if its input's direction has less than this dot product with the last
/// acknowledged one's, or its length differs by more than this in cm/s².
const IMPORTANT_TURN: f64 = 0.9;
const IMPORTANT_PUSH: f64 = 1.0;

#[derive(Debug, Clone)]
struct Saved {
    sent: SentMove,
    controls: Controls,
    /// In seconds.
    delta: f32,
    /// All that the move began with. A correction replaces only a part of it, and the abilities'
    /// memories are restored from here.
    start: State,
    clock_before: MoveClock,
}

/// How a client moves its character.
pub(crate) trait Mover {
    fn character(&self) -> &Character;

    /// Runs the move of `seconds` that ends at `timestamp`.
    fn step(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        controls: &Controls,
        _timestamp: f32,
        seconds: f32,
    ) -> Tampering {
        self.character().step_with_data(world, state, &controls.input, &controls.custom, seconds);
        Tampering::Off
    }
}

impl Mover for Character {
    fn character(&self) -> &Character {
        self
    }
}

#[derive(Debug)]
pub(crate) struct Client {
    pub(crate) state: State,
    clock: MoveClock,
    unacknowledged: VecDeque<Saved>,
    acknowledged: ClientMove<'static>,
    /// Whether the last saved move is being held back.
    has_pending: bool,
    /// Whether nothing has been applied since that move.
    can_combine: bool,
    /// In seconds.
    since_send: f32,
}

impl Client {
    pub(crate) fn new(state: State) -> Self {
        let (clock, unacknowledged, mut acknowledged) = <(_, _, ClientMove<'_>)>::default();
        acknowledged.mode = Some(state.mode);
        Self {
            state,
            clock,
            unacknowledged,
            acknowledged,
            has_pending: false,
            can_combine: true,
            since_send: f32::INFINITY,
        }
    }

    /// In seconds.
    pub(crate) fn timestamp(&self) -> f32 {
        self.clock.last()
    }

    /// Whether its latest move is one that honest physics would not have made.
    pub(crate) fn has_just_cheated(&self) -> bool {
        self.unacknowledged.back().is_some_and(|it| it.sent.tampering == Tampering::Differs)
    }

    /// Applies an effect from here on. Replaying earlier moves loses it, as it does in the engine.
    pub(crate) fn apply(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        effect: &Effect,
    ) {
        character.apply(world, &mut self.state, effect);
        self.can_combine = false;
    }

    pub(crate) fn set_dilation(&mut self, dilation: f32) {
        self.clock.set_dilation(dilation);
    }

    /// Applies game state that has replicated, which no replay may undo.
    pub(crate) fn learn(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        effect: &Effect,
    ) {
        let saved = self.unacknowledged.iter_mut().map(|saved| &mut saved.start);
        saved.chain([&mut self.state]).for_each(|state| character.apply(world, state, effect));
    }

    /// Makes a move for a frame of `seconds` of real time, and gives the packet to send if one is due.
    pub(crate) fn frame(
        &mut self,
        mover: &impl Mover,
        world: &mut Surroundings,
        mut controls: Controls,
        seconds: f32,
    ) -> Option<Packet> {
        let character = mover.character();
        let network = &character.settings().network;
        let longest = network.max_move_delta_time * self.clock.dilation();
        let elapsed = (seconds * self.clock.dilation()).min(longest);
        let mut timestamp = self.clock.last() + elapsed;
        if timestamp > network.min_time_between_time_stamp_resets {
            timestamp -= network.min_time_between_time_stamp_resets;
        }
        controls.input = controls.input.quantised();
        let combines = |pending: &mut Saved| {
            self.has_pending
                && self.can_combine
                && pending.delta + elapsed < longest
                && can_combine(character, pending, &controls, &self.state)
        };
        if let Some(pending) = self.unacknowledged.pop_back_if(combines) {
            (self.state, self.has_pending) = (pending.start, false);
            self.clock.set_last(pending.clock_before.last());
        }

        self.can_combine = true;
        let (start, clock_before) = (self.state.clone(), self.clock);
        let delta = self.clock.accept(timestamp, network).ok()?.delta;
        let sent = self.perform(mover, world, &controls, timestamp, delta);
        if self.unacknowledged.len() == MOST_SAVED {
            self.unacknowledged.pop_front();
        }
        self.unacknowledged.push_back(Saved { sent, controls, delta, start, clock_before });

        self.since_send += seconds;
        let interval = if self.state.velocity == DVec3::ZERO {
            network.client_net_send_move_delta_time_stationary
        } else {
            network.client_net_send_move_delta_time
        };
        let is_early =
            self.since_send < interval.clamp(*SEND_INTERVAL.start(), *SEND_INTERVAL.end());
        if is_early && !std::mem::replace(&mut self.has_pending, true) {
            return None;
        }
        Some(self.pack())
    }

    fn perform(
        &mut self,
        mover: &impl Mover,
        world: &mut Surroundings,
        controls: &Controls,
        timestamp: f32,
        delta: f32,
    ) -> SentMove {
        let tampering = mover.step(world, &mut self.state, controls, timestamp, delta);
        let normals =
            mover.character().active_abilities(&self.state).filter_map(|(ability, memory)| {
                let name = [("wall_run", WALL_NORMAL), ("climb", CLIMB_NORMAL)]
                    .into_iter()
                    .find(|it| it.0 == ability)?
                    .1;
                Some(CustomData { name, value: CustomValue::Vector(memory.vector) })
            });
        SentMove {
            bare: ClientMove::claiming(world, &self.state, timestamp, controls.input),
            custom: controls.custom.iter().copied().chain(normals).collect(),
            tampering,
            believed: (tampering != Tampering::Off).then(|| Box::new(self.state.clone())),
        }
    }

    /// The earliest important move that the server may have missed goes along again.
    fn pack(&mut self) -> Packet {
        let fresh = 1 + usize::from(std::mem::take(&mut self.has_pending));
        let earlier = self.unacknowledged.len().saturating_sub(fresh);
        let old = (self.unacknowledged.range(..earlier))
            .find(|saved| is_important(&saved.sent.bare, &self.acknowledged));
        let kinds = [MoveKind::Pending, MoveKind::New].into_iter().rev();
        let fresh = self.unacknowledged.range(earlier..).rev().zip(kinds).rev();
        self.since_send = 0.0;
        (old.map(|saved| (saved, MoveKind::Old)).into_iter().chain(fresh))
            .map(|(saved, kind)| {
                let mut sent = saved.sent.clone();
                sent.bare.kind = kind;
                sent
            })
            .collect()
    }

    pub(crate) fn receive(&mut self, mover: &impl Mover, world: &mut Surroundings, reply: &Reply) {
        let is_answered = |saved: &Saved| saved.sent.bare.timestamp == reply.timestamp;
        let Some(answered) = self.unacknowledged.iter().position(is_answered) else { return };
        self.acknowledged = self.unacknowledged[answered].sent.bare;
        self.unacknowledged.drain(..=answered);
        let Some(correction) = &reply.correction else { return };

        let mut state = self.unacknowledged.front().map_or(&self.state, |next| &next.start).clone();
        if !correction.apply(mover.character(), world, &mut state) {
            return;
        }
        self.state = state;
        let mut moves = std::mem::take(&mut self.unacknowledged);
        for saved in &mut moves {
            saved.start = self.state.clone();
            saved.sent =
                self.perform(mover, world, &saved.controls, saved.sent.bare.timestamp, saved.delta);
        }
        self.unacknowledged = moves;
    }
}

/// Whether `pending`, which ended in `now`, and a move with `next` can be run as one.
fn can_combine(character: &Character, pending: &Saved, next: &Controls, now: &State) -> bool {
    let (before, start) = (&pending.controls, &pending.start);
    let (old, new) = (before.input.acceleration, next.input.acceleration);
    let same_way = old == new || old.normalize_or_zero().dot(new.normalize_or_zero()) >= COMBINABLE;
    same_way
        && (old.length() - new.length()).abs() <= IMPORTANT_PUSH
        && (before.input.flags, &before.custom) == (next.input.flags, &next.custom)
        && !next.input.has(Input::JUMP)
        && (start.packed_mode(), start.base(), start.jumps_spent())
            == (now.packed_mode(), now.base(), now.jumps_spent())
        && character.capsule_of(start).at(now.location) == character.capsule_of(now)
        && character.movement(start).max_walk_speed == character.movement(now).max_walk_speed
        && !now.has_root_motion()
}

fn is_important(sent: &ClientMove<'_>, acknowledged: &ClientMove<'_>) -> bool {
    let (new, old) = (sent.input.acceleration, acknowledged.input.acceleration);
    (sent.input.flags, sent.mode) != (acknowledged.input.flags, acknowledged.mode)
        || (new.length() - old.length()).abs() > IMPORTANT_PUSH
        || (new != old && new.normalize_or_zero().dot(old.normalize_or_zero()) < IMPORTANT_TURN)
}

#[cfg(test)]
mod tests;
