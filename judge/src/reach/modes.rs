//! What the mode that a character is in does to its bounds.

use surefoot_sim::{Character, Envelope, Mode};

use super::limits::{MovementLimits, hypot};
use super::{Arrival, Reach, is_ability};
use crate::tolerance::LONGEST_SEGMENT;

/// The limits of a custom mode, with its name.
pub(crate) fn envelope_of(character: &Character, mode: Mode) -> Option<(&str, &Envelope)> {
    let Mode::Custom(number) = mode else { return None };
    let found = character.envelopes().iter().find(|(_, it)| it.custom_mode == number);
    found.map(|(name, envelope)| (name.as_str(), envelope))
}

/// A mode that cannot be jumped out of may still end in a jump, from a floor or in the air.
pub(super) fn can_jump_from(character: &Character, from: Mode, to: Mode) -> bool {
    is_ability(from)
        && (from != to || envelope_of(character, from).is_none_or(|(_, it)| it.can_jump))
}

impl Reach {
    /// Sets the bounds on speed for a segment, and gives the gravity that surely acts, in cm/s².
    ///
    /// Speed above the character's own lasts in the air, and is braked away on the ground.
    pub(super) fn bound_by_mode(
        &mut self,
        character: &Character,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
    ) -> f64 {
        let modes = [self.last_mode, arrival.mode];
        let on_ground = modes == [Mode::Walking; 2] && arrival.seconds <= LONGEST_SEGMENT;
        let is_crouched = [self.last, arrival.stance]
            .iter()
            .all(|it| it.posture.crouched && !it.is_inside(character));
        let own = match [self.last, arrival.stance].iter().any(|it| it.posture.crouched) {
            true if on_ground && is_crouched => limits.crouch_speed,
            true => limits.crouch_speed.max(arrival.top_speed),
            false => arrival.top_speed,
        };
        // Moves that were lost may have had other flags, and have sped up for that long.
        let unseen = if arrival.has_missing_moves || arrival.seconds > LONGEST_SEGMENT {
            (own + limits.acceleration * arrival.seconds).min(limits.run_speed)
        } else {
            0.0
        };
        match character.settings().abilities.slide.as_ref().filter(|_| arrival.may_slide) {
            Some(slide) if on_ground => {
                let (drag, deceleration) =
                    (slide.friction.into(), slide.braking_deceleration.into());
                let drop = (self.last.location.z - arrival.stance.location.z).max(0.0);
                let gained =
                    (2.0 * limits.most_gravity * f64::from(slide.slope_gain) * drop).sqrt();
                let slippery = MovementLimits { drag, deceleration, ..*limits };
                self.run_speed =
                    hypot(slippery.braked(self.run_speed, arrival.seconds).max(0.0), gained);
            }
            _ if on_ground => self.run_speed = limits.braked(self.run_speed, arrival.seconds),
            _ => {}
        }
        self.run_speed = self.run_speed.max(own).max(unseen);

        let [left, entered] = modes.map(|mode| envelope_of(character, mode).map(|(_, it)| it));
        let mut gravity = limits.gravity;
        for envelope in left.into_iter().chain(entered) {
            self.run_speed = self.run_speed.max(envelope.max_speed.into());
            if envelope.max_climb_speed > 0.0 {
                self.rise_speed = self.rise_speed.max(envelope.max_climb_speed.into());
                gravity = 0.0;
            }
            gravity = gravity.min(limits.gravity * f64::from(envelope.gravity_scale));
        }
        if modes[0] != modes[1] {
            if let Some(left) = left {
                let boost = f64::from(left.exit_boost);
                self.run_speed =
                    hypot(self.run_speed, boost).max(f64::from(left.max_speed) + boost);
            }
            self.run_speed += entered.map_or(0.0, |entered| entered.entry_boost.into());
        }
        gravity
    }
}
