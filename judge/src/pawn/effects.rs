//! What the server does to a pawn, and which of the replay's lines that goes into.

use surefoot_sim::{Bounds, Character, DVec3, Effect, Surroundings};

use super::Pawn;
use super::recent::renew;
use crate::ClientMove;
use crate::allowance::{IN_FLIGHT, NEAR_BODY};
use crate::timeline::{Interval, LONGEST_DELTA};

/// Teleports that are remembered at once.
const MOST_DESTINATIONS: usize = 16;

/// A server ignores a move that is less than this after the timestamp that it has, in seconds.
const SHORTEST_MOVE: f32 = 1e-6;

impl Pawn {
    /// A one-off effect reaches the client in a correction, and so only the server's line takes it.
    /// Both take a lasting one, or it would be lost if the two lines never met.
    pub(crate) fn apply(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        effect: &Effect,
    ) {
        let recent = &mut self.recent;
        let is_lasting = match *effect {
            Effect::Teleport(to) => {
                if self.destinations.len() == MOST_DESTINATIONS {
                    self.destinations.remove(0);
                }
                self.destinations.push((to, 0.0));
                false
            }
            Effect::Launch(velocity) => {
                self.reach.expect_launch(velocity);
                false
            }
            Effect::Grant { .. } => true,
            Effect::Mode(mode) => {
                (self.given_mode, recent.other_physics) = (Some(mode), IN_FLIGHT);
                true
            }
            Effect::Gravity(_) => {
                recent.other_physics = IN_FLIGHT;
                true
            }
            Effect::Velocity(_)
            | Effect::VelocityChange(_)
            | Effect::Impulse(_)
            | Effect::Force(_) => {
                recent.other_physics = IN_FLIGHT;
                false
            }
            _ => {
                recent.root_motion = IN_FLIGHT;
                true
            }
        };
        let is_grant = matches!(effect, Effect::Grant { .. });
        *(if is_grant { &mut recent.grant } else { &mut recent.effect }) = IN_FLIGHT;
        if is_lasting {
            self.replay.lines().for_each(|line| character.apply(world, line, effect));
        } else {
            character.apply(world, self.replay.displace_server(), effect);
        }
    }

    /// The server runs `seconds` by itself, after the move with the timestamp `last`.
    pub(crate) fn force(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        last: f32,
        seconds: f32,
    ) {
        let seconds = seconds.min(LONGEST_DELTA);
        character.force_step(world, self.replay.displace_server(), &self.last_input, seconds);
        self.forced_until = Some(self.forced_until.unwrap_or(last) + seconds);
        self.recent.loss = IN_FLIGHT;
    }

    /// The part of a move that the server runs: none of what a forced update has run already.
    pub(super) fn server_delta(
        &mut self,
        character: &Character,
        received: &ClientMove<'_>,
        interval: &Interval,
    ) -> f32 {
        let Some(forced) = self.forced_until else { return interval.delta };
        let period = character.settings().network.min_time_between_time_stamp_resets;
        let has_reset = received.timestamp - forced < -period / 2.0;
        let left = received.timestamp - if has_reset { forced - period } else { forced };
        self.forced_until = self.forced_until.filter(|_| left < SHORTEST_MOVE);
        if left < SHORTEST_MOVE { 0.0 } else { left.min(interval.delta) }
    }

    pub(crate) fn set_trusted(&mut self, trusted: bool) {
        self.trusted = trusted;
    }

    pub(crate) fn note_profile_change(&mut self) {
        self.recent.profile_change = IN_FLIGHT;
    }

    pub(crate) fn note_change_in(&mut self, region: &Bounds) {
        let is_near = |location: DVec3| region.distance_to(location) <= NEAR_BODY;
        let was_near = is_near(self.location()) || is_near(self.on_server().location);
        renew(&mut self.recent.base, was_near);
    }
}
