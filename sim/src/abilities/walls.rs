//! Finding and following walls, for the abilities that hold on to them.

use glam::DVec3;

use crate::collision::{Capsule, Contact, Hit};
use crate::math::{EPSILON, EngineVector};
use crate::movement::Motion;

/// What counts as a wall in reach.
#[derive(Debug, Clone, Copy)]
pub(super) struct Walls {
    /// From the capsule's axis, in cm.
    pub(super) reach: f32,
    /// From the vertical, in degrees.
    pub(super) max_tilt: f32,
}

impl Walls {
    pub(super) fn is_upright(self, normal: DVec3) -> bool {
        // The slack lets a tilt of 0 accept walls whose normals carry rounding.
        normal.z.abs() <= libm::sin(f64::from(self.max_tilt).to_radians()) + EPSILON
    }

    pub(super) fn holds(self, hit: &Hit) -> bool {
        hit.obstacle.rules.can_grip && self.is_upright(hit.impact_normal)
    }

    /// The wall that a level trace from the capsule's centre along `direction` finds.
    pub(super) fn trace(self, motion: &mut Motion<'_>, direction: DVec3) -> Option<Hit> {
        let centre = motion.state().location;
        let hit = motion.world().cast_ray(centre, direction.flat().direction().times(self.reach));
        hit.filter(|hit| self.holds(hit))
    }

    /// The normal of the nearest wall that `suits`.
    pub(super) fn nearest(
        self,
        motion: &mut Motion<'_>,
        suits: impl Fn(DVec3) -> bool,
    ) -> Option<DVec3> {
        let centre = Capsule { radius: 0.0, half_height: 0.0, ..motion.capsule() };
        let mut nearest: Option<Contact> = None;
        motion.world().visit_contacts(centre, self.reach.into(), |contact, obstacle| {
            if nearest.is_none_or(|nearest| contact.gap < nearest.gap)
                && obstacle.rules.can_grip
                && self.is_upright(contact.face_normal)
                && suits(contact.face_normal)
            {
                nearest = Some(contact);
            }
        });
        self.trace(motion, -nearest?.face_normal).map(|hit| hit.impact_normal)
    }
}
