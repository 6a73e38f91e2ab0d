//! Moving bases: being carried, leaving with their velocity, and not standing on pawns.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Motion;
use crate::collision::Hit;
use crate::level::{BodyId, BodyRole, Pose};
use crate::math::{EngineVector, heading, up, yaw_of};
use crate::mode::Mode;
use crate::rotator::wrapped;

/// Share of the top speed with which a character is thrown off a pawn.
const JUMP_OFF_SPEED: f32 = 0.85;

/// The body that carries a character, and where that was when it last did.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Base {
    pub(crate) id: BodyId,
    pub(crate) pose: Pose,
}

impl Motion<'_> {
    /// Makes the floor's body the base. A pawn is none, and throws the character off instead.
    pub(super) fn stand_on_floor(&mut self) {
        match self.state.floor().filter(|floor| floor.walkable && floor.obstacle.is_pawn) {
            Some(floor) => self.jump_off(floor.impact_point),
            None => self.adopt_base(),
        }
    }

    pub(super) fn adopt_base(&mut self) {
        self.set_base(self.state.floor().filter(|it| it.walkable).and_then(|it| it.obstacle.body));
    }

    pub(crate) fn set_base(&mut self, id: Option<BodyId>) {
        self.state.base = id.and_then(|id| Some(Base { id, pose: self.world.body(id)?.pose }));
    }

    /// The engine picks a direction at random. This takes the one that leads off soonest.
    fn jump_off(&mut self, contact: DVec3) {
        let away = (self.state.location - contact).flat().try_normalize();
        let speed = JUMP_OFF_SPEED * self.traction().top_speed;
        let push = away.unwrap_or_else(|| heading(self.state.rotation.yaw)).times(speed);
        let rise = self.settings.jump_off_jump_z_factor * self.settings.jump_z_velocity;
        self.state.velocity =
            (self.state.velocity + push).limited_to(speed.into()).with_z(rise.into());
        self.outcome.left_to_chance = true;
        self.set_mode(Mode::Falling);
    }

    /// Keeps the feet where they were on the base. What is in the way stops that, with no slide.
    pub(crate) fn follow_base(&mut self) {
        let Some(Base { id, pose: before }) = self.state.base else { return };
        self.set_base(Some(id));
        let Some(now) = self.state.base.map(|base| base.pose) else { return };
        if now != before {
            let frame = *self.world.frame();
            let feet = frame.world(self.feet());
            self.world.set_carrier(Some(id));
            self.move_plainly(frame.local(now.to_world(before.to_relative(feet)) - feet));
            self.world.set_carrier(None);
            if !self.settings.ignore_base_rotation && now.rotation != before.rotation {
                let facing = frame.world(heading(self.state.rotation.yaw));
                let turned = frame.local(now.rotation * before.rotation.conjugate() * facing);
                self.state.rotation.yaw = wrapped(yaw_of(turned));
            }
        }
        if self.state.mode == Mode::Falling {
            let reach = up(-self.settings.stay_based_in_air_height);
            let below = self.world.sweep(self.capsule(), reach);
            if below.is_none_or(|hit| hit.obstacle.body != Some(id)) {
                self.fall_from_base();
            }
        }
    }

    /// Lets go of the base, and takes its velocity along.
    pub(super) fn fall_from_base(&mut self) {
        let Some(body) = self.state.base.take().and_then(|base| self.world.body(base.id)) else {
            return;
        };
        let (settings, frame) = (self.settings, self.world.frame());
        let mut velocity = body.velocity;
        if settings.impart_base_angular_velocity {
            velocity += body.tangential_velocity(frame.world(self.feet()));
        }
        let kept = [
            settings.impart_base_velocity_x,
            settings.impart_base_velocity_y,
            settings.impart_base_velocity_z,
        ];
        let imparted = frame.local(DVec3::select(kept.into(), velocity, DVec3::ZERO));
        self.state.velocity += imparted;
        let root_motion = &mut self.state.root_motion;
        root_motion.before_addition.iter_mut().for_each(|underneath| *underneath += imparted);
        root_motion.last_velocity +=
            if root_motion.before_addition.is_some() { imparted } else { DVec3::ZERO };
        if settings.former_base_velocity_decay_half_life != 0.0 {
            root_motion.former_base_velocity = imparted;
        }
    }

    /// Against a body under physics, `velocity` with that body's own speed along the hit's normal.
    pub(super) fn matched_to_body(&self, velocity: DVec3, hit: &Hit) -> Option<DVec3> {
        let body = self.world.body(hit.obstacle.body?).filter(|it| it.role == BodyRole::Physics)?;
        let frame = self.world.frame();
        let contact = body.velocity + body.tangential_velocity(frame.world(hit.impact_point));
        let normal = hit.impact_normal;
        Some(velocity - normal * (velocity - frame.local(contact)).dot(normal))
    }

    pub(super) fn feet(&self) -> DVec3 {
        self.state.location - up(self.capsule().half_height)
    }
}
