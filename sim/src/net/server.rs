//! A game server's side of one remote player: it runs their moves, checks them, and answers.

use glam::DVec3;

use super::authority::{Leash, Trust};
use super::discrepancy::Discrepancy;
use super::{ClientMove, Correction, MoveClock, MoveKind, Rejection, Reply, ServerOutcome};
use crate::character::Character;
use crate::collision::Surroundings;
use crate::effect::Effect;
use crate::input::Input;
use crate::level::is_in_world;
use crate::settings::NetworkSettings;
use crate::state::State;

/// A client is not silent until this long after the server's own frame, in seconds.
const FRAME_SLACK: f32 = 0.06;

/// One remote player's pawn on an Unreal server. Times called `now` are its real time, in seconds.
#[derive(Debug, Clone)]
pub struct ServerPawn {
    state: State,
    clock: MoveClock,
    /// The input of the last accepted move.
    input: Option<Input>,
    /// When the pawn last moved, by a client's move or a forced one.
    last_update: f64,
    last_reset: f64,
    /// When the present run of forced updates began.
    forced_since: Option<f64>,
    no_forcing_until: f64,
    discrepancy: Discrepancy,
    leash: Leash,
    /// Whether the claim of the last accepted move has moved the pawn.
    adopted: bool,
    must_correct: bool,
    no_checks_until: f64,
    /// The answer that waits for the next network update, and whether it is urgent.
    outgoing: Option<(Reply, bool)>,
    /// When an acknowledgement, and when a correction, was last sent.
    last_sent: [f64; 2],
}

impl ServerPawn {
    /// A pawn that has just spawned, and whose client's clock is at 0.
    pub fn new(state: State, now: f64) -> Self {
        Self {
            state,
            clock: MoveClock::default(),
            input: None,
            last_update: now,
            last_reset: f64::NEG_INFINITY,
            forced_since: None,
            no_forcing_until: now,
            discrepancy: Discrepancy::default(),
            leash: Leash::default(),
            adopted: false,
            must_correct: false,
            no_checks_until: now,
            outgoing: None,
            last_sent: [f64::NEG_INFINITY; 2],
        }
    }

    /// The pawn as the server has it.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The same, for a game that changes it in a way that no [`Effect`] stands for.
    pub fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// What it would report of the move that it has just run, which had this timestamp.
    pub fn outcome(&self, timestamp: f32) -> ServerOutcome {
        let corrects =
            |(reply, _): &(Reply, bool)| reply.timestamp == timestamp && reply.correction.is_some();
        let corrected = self.outgoing.as_ref().is_some_and(corrects);
        ServerOutcome { corrected, adopted: Some(self.adopted), ..self.forced_outcome() }
    }

    /// What it would report of the forced update that it has just made, which had no claim.
    pub fn forced_outcome(&self) -> ServerOutcome {
        let State { location, velocity, mode, .. } = self.state;
        ServerOutcome { location, velocity, mode, corrected: false, adopted: Some(false) }
    }

    /// How often the client's clock has been found ahead, if the settings ask for that check.
    pub fn time_discrepancies(&self) -> u32 {
        self.discrepancy.detections
    }

    /// Sets the world's dilation times the pawn's own.
    pub fn set_dilation(&mut self, dilation: f32) {
        self.clock.set_dilation(dilation);
    }

    /// Applies what the game's code does to the pawn. A teleport makes the next check a correction.
    pub fn apply(&mut self, character: &Character, world: &mut Surroundings, effect: &Effect) {
        character.apply(world, &mut self.state, effect);
        if matches!(effect, Effect::Teleport(_)) {
            self.must_correct = true;
            self.leash.cut();
        }
    }

    /// Runs one move of a packet, whose order is old, pending, new. It gives the Δt that it used.
    pub fn receive(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        received: &ClientMove<'_>,
        now: f64,
    ) -> Result<f32, Rejection> {
        let network = &character.settings().network;
        let mut clock = self.clock;
        let tick = clock.accept(received.timestamp, network)?;
        if tick.reset {
            let half_period = f64::from(network.min_time_between_time_stamp_resets) / 2.0;
            if (now - self.last_reset) * f64::from(clock.dilation()) < half_period {
                return Err(Rejection::EarlyReset);
            }
            self.last_reset = now;
        }
        let waited = (now - self.last_update) as f32 * clock.dilation();
        let delta = self.discrepancy.settle(network, (tick.elapsed, waited), tick.delta);
        (self.clock, self.last_update, self.forced_since) = (clock, now, None);
        (self.input, self.adopted) = (Some(received.input), false);
        character.step_with_data(world, &mut self.state, &received.input, received.custom, delta);
        if received.kind == MoveKind::New && now >= self.no_checks_until {
            self.check(character, world, received, now);
        }
        Ok(delta)
    }

    /// The server's own frame of `frame` seconds. It gives the Δt of a forced update, if it makes one.
    pub fn tick(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        now: f64,
        frame: f32,
    ) -> Option<f32> {
        let network = &character.settings().network;
        if frame > network.server_forced_update_hitch_threshold {
            self.no_forcing_until = now + f64::from(network.server_forced_update_hitch_cooldown);
        }
        let input = self.input.filter(|_| network.max_client_update_interval > 0.0)?;
        let silence = (now - self.last_update) as f32 * self.clock.dilation();
        let patience =
            (network.max_client_update_interval * self.clock.dilation()).max(frame + FRAME_SLACK);
        let is_due = match self.forced_since {
            Some(since) => now - since <= network.max_client_forced_update_duration.into(),
            None => silence > patience,
        };
        if !is_due || now < self.no_forcing_until {
            return None;
        }
        self.forced_since.get_or_insert(now);
        self.last_update = now;
        self.clock.set_last(self.clock.last() + silence);
        character.force_step(world, &mut self.state, &input, silence);
        Some(silence)
    }

    /// The answer that goes out in a network update. The latest wins, and one too soon is dropped.
    pub fn reply(&mut self, network: &NetworkSettings, now: f64) -> Option<Reply> {
        let (reply, is_urgent) = self.outgoing.take()?;
        let corrects = reply.correction.is_some();
        let usual = network.network_min_time_between_client_adjustments;
        let wait = match (corrects, is_urgent) {
            (false, _) => network.network_min_time_between_client_ack_good_moves,
            (true, false) => usual,
            (true, true) => {
                usual.min(network.network_min_time_between_client_adjustments_large_correction)
            }
        };
        let last_sent = &mut self.last_sent[usize::from(corrects)];
        if now - *last_sent <= wait.into() {
            return None;
        }
        *last_sent = now;
        self.must_correct &= !corrects;
        Some(reply)
    }

    fn check(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        received: &ClientMove<'_>,
        now: f64,
    ) {
        let network = &character.settings().network;
        let claim = received.world_location(world).filter(|&claim| is_in_world(claim));
        let simulated = self.state.location;
        let trust = claim.map(|claim| self.leash.check(character, world, &mut self.state, claim));
        self.adopted = self.state.location != simulated;
        let error = claim.map_or(f64::INFINITY, |claim| claim.distance(self.state.location));
        let other_mode = received.packed_mode().is_some_and(|it| it != self.state.packed_mode());
        let is_forced = self.must_correct
            || (self.discrepancy.is_resolving
                && network.movement_time_discrepancy_force_corrections_during_resolution);
        let is_wrong = (other_mode || error * error > network.max_position_error_squared.into())
            && !network.ignore_client_movement_error_checks_and_correction
            && trust != Some(Trust::Tolerated);

        let correction = (is_forced || is_wrong).then(|| {
            let mut correction = Correction::of(world, &self.state);
            correction.location += match trust {
                Some(Trust::Eased(towards)) if self.state.base().is_none() => towards,
                _ => DVec3::ZERO,
            };
            let sending = network.client_adjust_update_cost / network.net_speed;
            self.no_checks_until =
                now + f64::from(network.client_error_update_rate_limit.max(sending));
            correction
        });
        let adopts = correction.is_none() && network.server_accept_client_authoritative_position;
        if let Some(claim) = claim.filter(|_| adopts) {
            let mode = received.mode.unwrap_or(self.state.mode);
            character.place(world, &mut self.state, claim, mode);
            self.adopted = true;
        }
        let is_large = error > network.network_large_client_correction_distance.into();
        let reply = Reply { timestamp: received.timestamp, correction };
        self.outgoing = Some((reply, is_forced || is_large || other_mode));
    }
}
