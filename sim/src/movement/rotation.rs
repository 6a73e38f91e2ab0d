//! Which way the character faces. It never affects collision, only abilities and root motion.

use glam::{DMat3, DQuat, DVec3};

use super::Motion;
use crate::math::EPSILON;
use crate::rotator::{Rotator, wrapped};

/// An angle this close to its target is left alone, in degrees.
const TOLERANCE: f32 = 1e-3;

impl Motion<'_> {
    pub(super) fn face_controller(&mut self) {
        let (settings, input, rotation) = (self.settings, self.input, &mut self.state.rotation);
        for (angle, control, follows) in [
            (&mut rotation.pitch, input.pitch, settings.use_controller_rotation_pitch),
            (&mut rotation.yaw, input.yaw, settings.use_controller_rotation_yaw),
            (&mut rotation.roll, input.roll, settings.use_controller_rotation_roll),
        ] {
            *angle = control.filter(|_| follows).map_or(*angle, wrapped);
        }
    }

    pub(super) fn turn(&mut self, seconds: f32) {
        let settings = self.settings;
        let may_turn =
            self.animation.is_none() || settings.allow_physics_rotation_during_anim_root_motion;
        if let Some(target) = self.desired_rotation().filter(|_| may_turn) {
            let rotation = &mut self.state.rotation;
            for (angle, target, rate) in [
                (&mut rotation.pitch, target.pitch, settings.rotation_rate_pitch),
                (&mut rotation.yaw, target.yaw, settings.rotation_rate_yaw),
                (&mut rotation.roll, target.roll, settings.rotation_rate_roll),
            ] {
                let most = if rate < 0.0 { 180.0 } else { rate * seconds };
                let short_way = wrapped(target - *angle);
                if short_way.abs() > TOLERANCE {
                    *angle = wrapped(*angle + short_way.clamp(-most, most));
                }
            }
        }
        if let Some((_, turn)) = self.animation.filter(|&(_, turn)| turn != DQuat::IDENTITY) {
            let (frame, own) = (self.world.frame(), self.state.rotation.to_quat());
            let [x, y, z] = DVec3::AXES.map(|axis| frame.local(turn * frame.world(own * axis)));
            self.state.rotation = Rotator::from_quat(DQuat::from_mat3(&DMat3::from_cols(x, y, z)));
        }
    }

    fn desired_rotation(&self) -> Option<Rotator> {
        let (settings, input, own) = (self.settings, self.input, self.state.rotation);
        let target = if settings.orient_rotation_to_movement {
            let owner = self.character.owner_of(self.state.mode);
            let is_free =
                owner.is_none_or(|slot| self.character.abilities()[slot].orients_to_movement());
            (is_free && input.acceleration.length_squared() >= EPSILON)
                .then(|| Rotator::towards(input.acceleration))?
        } else if settings.use_controller_desired_rotation {
            Rotator {
                pitch: input.pitch.unwrap_or(own.pitch),
                yaw: input.yaw.unwrap_or(own.yaw),
                roll: input.roll.unwrap_or(own.roll),
            }
        } else {
            return None;
        };
        Some(if self.is_on_foot() { Rotator::facing(target.yaw) } else { target })
    }
}
