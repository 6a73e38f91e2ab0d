//! The trust that a UE5 server can give a client between taking off and landing.

use glam::DVec3;

use crate::character::Character;
use crate::collision::Surroundings;
use crate::math::EngineVector;
use crate::mode::Mode;
use crate::state::State;

/// How far inside the leash a correction puts the client, so that the next move is not over it
/// again, in cm.
const LEASH_BUFFER: f64 = 10.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Leash {
    /// The mode at the last check, and the velocity of the base then, in cm/s.
    was: Option<(Mode, DVec3)>,
    /// The error that is tolerated in this fall, in cm.
    length: Option<f64>,
}

/// What the leash makes of a claim.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Trust {
    /// The usual check applies.
    None,
    /// It is not checked.
    Tolerated,
    /// It is too far, and the correction is to be moved this much towards it.
    Eased(DVec3),
}

impl Leash {
    pub(super) fn cut(&mut self) {
        *self = Self::default();
    }

    /// May move the server's pawn towards the claim.
    pub(super) fn check(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        state: &mut State,
        claim: DVec3,
    ) -> Trust {
        let network = &character.settings().network;
        let threshold = f64::from(network.client_authority_threshold_on_base_change);
        let longest = f64::from(network.max_falling_correction_leash);
        if threshold == 0.0 && longest == 0.0 {
            return Trust::None;
        }
        let carried = state.base().and_then(|base| world.body(base)).map(|base| base.velocity);
        let was = self.was.replace((state.mode, carried.unwrap_or_default()));
        let mut approach = |state: &mut State, most: f64| {
            let way = (claim - state.location).limited_to(most);
            character.in_motion(world, state, |mut motion| {
                let way = motion.world().frame().local(way);
                motion.move_by(way);
            });
        };
        match (was, state.mode) {
            (Some((mode, base)), Mode::Falling) if mode.is_ground() => {
                // Running the way that the base goes earns no trust, or it could be farmed for speed.
                let down = state.custom_gravity().unwrap_or(DVec3::NEG_Z);
                let along = (state.velocity - base).dot(base.on_plane(down).direction());
                let top_speed = f64::from(character.movement(state).max_walk_speed).max(1.0);
                let share = 1.0 - (along / top_speed).clamp(0.0, 1.0);
                approach(state, threshold * share);
                self.length = Some((share * claim.distance(state.location)).min(longest));
            }
            (_, Mode::Falling) => {}
            (_, mode) => {
                if let Some(length) = self.length.take().filter(|_| mode.is_ground()) {
                    let both = threshold > 0.0 && longest > 0.0;
                    approach(
                        state,
                        if both { threshold.min(length) } else { threshold.max(length) },
                    );
                }
            }
        }
        let error = claim - state.location;
        match self.length.filter(|&length| length > 0.0) {
            Some(length) if error.length() <= length => Trust::Tolerated,
            Some(length) => Trust::Eased(error.limited_to(length - LEASH_BUFFER)),
            None => Trust::None,
        }
    }
}
