//! What one character collides with, and the frame in which it sees that.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use crate::level::{Bodies, BodyId, Bounds, Level, Obstacle};

/// A turn of the world that makes gravity point along −Z, so that capsules are always upright.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Frame(Option<DMat3>);

impl Frame {
    /// The shortest such turn, for a unit `gravity`. It is exact where that lies along an axis.
    pub(crate) fn of(gravity: Option<DVec3>) -> Self {
        Self(gravity.map(|gravity| {
            let (axis, cosine) = (gravity.cross(DVec3::NEG_Z), -gravity.z);
            if cosine < -1.0 + 1e-9 {
                return DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
            }
            let [x, y, z] = DVec3::AXES.map(|unit| {
                unit + axis.cross(unit) + axis.cross(axis.cross(unit)) / (1.0 + cosine)
            });
            DMat3::from_cols(x, y, z)
        }))
    }

    pub(crate) fn is_turned(&self) -> bool {
        self.0.is_some()
    }

    /// Points and directions turn alike, since the origin stays put.
    pub(crate) fn local(&self, world: DVec3) -> DVec3 {
        self.0.map_or(world, |turn| turn * world)
    }

    pub(crate) fn world(&self, local: DVec3) -> DVec3 {
        self.0.map_or(local, |turn| turn.transpose() * local)
    }

    pub(super) fn transform(&self) -> Option<DAffine3> {
        self.0.map(DAffine3::from_mat3)
    }

    pub(super) fn world_bounds(&self, local: Bounds) -> Bounds {
        self.0.map_or(local, |turn| local.transformed(&DAffine3::from_mat3(turn.transpose())))
    }
}

#[derive(Debug, Clone)]
pub(super) struct View {
    pub(super) level: Arc<Level>,
    pub(super) bodies: Option<Arc<Bodies>>,
    pub(super) own_body: Option<BodyId>,
    /// The base, while it carries the character. All bones of its component are passed through.
    pub(super) carrier: Option<BodyId>,
    pub(super) frame: Frame,
}

impl View {
    pub(super) fn passes_through(&self, id: BodyId, is_pawn: bool) -> bool {
        self.own_body.map_or(is_pawn, |own| own == id)
            || self.carrier.is_some_and(|base| base.component == id.component)
    }

    /// Whether a part of the level is absent from where the level has it.
    pub(super) fn hides(&self, obstacle: &Obstacle) -> bool {
        obstacle.body.is_some_and(|id| {
            self.passes_through(id, false)
                || self.bodies.as_ref().is_some_and(|bodies| bodies.displaces(id))
        })
    }
}
