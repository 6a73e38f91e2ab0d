//! `noclip`: passing through the level.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Hit, Surroundings};

use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::overdraft::Origin;
use crate::reach::envelope_of;

/// A second line is tried this far above the highest step, for walls below the waist, in cm.
const ABOVE_STEP: f64 = 10.0;

/// A claim this near to the replay has gone the same way, even if that was a push out of the level, in cm.
const SAME_ROUTE: f64 = 5.0;

/// The face that the client has gone into, until it comes out somewhere. A level with a solid that
/// the game lacks looks the same, so nothing is said while it is inside.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Noclip(Option<Entry>);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Entry {
    origin: Origin,
    point: DVec3,
    /// Towards the side that it came from.
    normal: DVec3,
}

/// Bodies are left out, since the client may see them elsewhere.
fn wall_between(world: &mut Surroundings, from: DVec3, to: DVec3) -> Option<Hit> {
    world
        .cast_two_sided_ray(from, to - from)
        .filter(|hit| hit.obstacle.body.is_none() && !hit.started_inside())
}

/// Whether a route of at most `length` cm could bend round whatever is between two points.
fn has_detour(world: &mut Surroundings, [from, to]: [DVec3; 2], length: f64) -> bool {
    let bulge = (length * length - from.distance_squared(to)).max(0.0).sqrt() / 2.0;
    let along = (to - from).normalize_or_zero();
    let side = along.cross(DVec3::Z).try_normalize().unwrap_or(DVec3::X);
    let bends = [side, -side, side.cross(along), along.cross(side)];
    bends.into_iter().flat_map(|way| [way * bulge, way * bulge / 2.0]).any(|bend| {
        let corner = from.midpoint(to) + bend;
        wall_between(world, from, corner).is_none() && wall_between(world, corner, to).is_none()
    })
}

impl Entry {
    fn find(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Self> {
        let stride = seen.stride;
        let collides = |mode| envelope_of(seen.character, mode).is_none_or(|(_, it)| it.clear_path);
        if seen.comparison.agrees()
            || seen.comparison.error <= SAME_ROUTE
            || stride.is_gap()
            || !collides(seen.last_mode)
            || !collides(seen.mode)
        {
            return None;
        }
        // Everything keeps a radius away from the axis, so no honest step takes that through a face.
        let capsules = [stride.from, stride.to].map(|stance| stance.capsule(seen.character));
        let radius = f64::from(capsules[0].radius);
        let low = radius.max(seen.powers.step_height + ABOVE_STEP);
        let centres = capsules.map(|capsule| capsule.centre);
        let knees = capsules.map(|it| it.centre.with_z(it.centre.z.min(it.feet() + low)));
        let longest = stride.allowed_run + stride.allowed_rise.max(stride.rise().abs());
        let wall = [centres, knees].into_iter().find_map(|ends| {
            let wall = wall_between(world, ends[0], ends[1])?;
            let is_sunk = stride.from.depth.max(stride.to.depth) > radius / 2.0;
            (is_sunk || !has_detour(world, ends, longest)).then_some(wall)
        })?;
        let normal = if wall.impact_normal.dot(stride.travel()) > 0.0 {
            -wall.impact_normal
        } else {
            wall.impact_normal
        };
        Some(Self { origin: stride.origin, point: wall.impact_point, normal })
    }
}

impl MovementRule for Noclip {
    fn check(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Breach> {
        self.0 = self.0.or_else(|| Entry::find(seen, world));
        let to = seen.stride.to;
        let Entry { origin, point, normal } = self.0.take_if(|_| !to.is_buried())?;
        let measured = (point - to.location).dot(normal);
        (measured > 0.0).then(|| {
            let summary =
                format!("Went through a solid surface, and came out {measured:.0} cm behind it.");
            Breach::new(Rule::Noclip, origin, (measured, 0.0, "cm"), summary)
        })
    }

    fn interrupt(&mut self) {
        self.0 = None;
    }

    fn explains_stride(&self) -> bool {
        true
    }

    fn is_at_rest(&self) -> bool {
        self.0.is_none()
    }
}
