//! `noclip`: passing through the level.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Capsule, DVec3, Hit, Surroundings};

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::reach::{Search, Way, envelope_of, wall_between};
use crate::tolerance::{IN_FLIGHT, ROUNDING};

/// A second line is tried this far above the highest step, for walls below the waist, in cm.
const ABOVE_STEP: f64 = 10.0;

/// A claim this near to the replay has gone the same way, even if that was a push out of the level, in cm.
const SAME_ROUTE: f64 = 5.0;

/// The face that the client has gone into, until it comes out somewhere. A level with a solid that
/// the game lacks looks the same, so nothing is said while it is inside.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Noclip(Option<Entry>);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Entry {
    origin: Origin,
    point: DVec3,
    /// Towards the side that it came from.
    normal: DVec3,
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

/// The lines along which two capsules' centres and knees go. Everything keeps a radius away from
/// the axis, so no honest step takes one of them through a face.
fn lines_between(seen: &Observation<'_>, capsules: [Capsule; 2]) -> [[DVec3; 2]; 2] {
    let low = f64::from(capsules[0].radius).max(seen.limits.step_height + ABOVE_STEP);
    let knees = capsules.map(|it| it.centre.with_z(it.centre.z.min(it.feet() + low)));
    [capsules.map(|capsule| capsule.centre), knees]
}

/// Whether the client may have left the replay's route, in a mode that collides.
fn has_own_route(seen: &Observation<'_>) -> bool {
    let collides = |mode| envelope_of(seen.character, mode).is_none_or(|(_, it)| it.clear_path);
    !seen.comparison.agrees()
        && seen.comparison.error > SAME_ROUTE
        && collides(seen.last_mode)
        && collides(seen.mode)
}

/// The wall between `from` and the claim, if no way of `seconds` and `length` cm leads round it.
fn sealing_wall(
    seen: &Observation<'_>,
    world: &mut Surroundings,
    from: Capsule,
    (seconds, length): (f64, f64),
) -> Option<Hit> {
    let to = seen.segment.to.capsule(seen.character);
    let [centres, _] = lines_between(seen, [from, to]);
    let wall = wall_between(world, centres[0], centres[1])?;
    let may_fly =
        seen.disturbances.is_driven || seen.disturbances.is_pushed || seen.disturbances.is_in_crowd;
    let search = Search { from, to, length, seconds, ceiling: seen.ceiling(), may_fly };
    (search.run(seen.character, seen.limits, world) == Way::None).then_some(wall)
}

/// A leap to a place that has no way to it, from the last claim or from where a correction leads.
pub(super) fn behind_wall(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
    let (segment, anchor) = (seen.segment, seen.character.capsule_of(seen.anchor));
    if !has_own_route(seen) || segment.to.is_buried() || !seen.is_modelled {
        return None;
    }
    wall_between(world, anchor.centre, segment.to.location)?;
    // The corrected past parted from the old one up to a correction's time ago.
    let seconds = segment.seconds + 2.0 * f64::from(seen.delays.correction.min(IN_FLIGHT));
    let length = segment.allowed_run.max(seen.limits.run_speed * seconds);
    let wall = sealing_wall(seen, world, segment.from.capsule(seen.character), (seconds, length))?;
    let residual = Entry::through(seen, &wall).exit(seen)?;
    Some(residual.of_measure("sealed_wall"))
}

impl Entry {
    fn find(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Self> {
        let segment = Some(seen.segment).filter(|_| has_own_route(seen))?;
        let capsules = [segment.from, segment.to].map(|stance| stance.capsule(seen.character));
        let is_sunk =
            segment.from.depth.max(segment.to.depth) > f64::from(capsules[0].radius) / 2.0;
        let longest = segment.allowed_run + segment.allowed_rise.max(segment.rise().abs());
        let wall = if segment.is_gap() {
            let span = (segment.seconds, segment.allowed_run);
            seen.is_modelled.then(|| sealing_wall(seen, world, capsules[0], span))?
        } else {
            lines_between(seen, capsules).into_iter().find_map(|ends| {
                // A claim that is exactly in a face has gone into it.
                let beyond = ends[1] + (ends[1] - ends[0]).normalize_or_zero() * ROUNDING;
                let wall = wall_between(world, ends[0], beyond)?;
                (is_sunk || !has_detour(world, ends, longest)).then_some(wall)
            })
        };
        Some(Self::through(seen, &wall?))
    }

    fn through(seen: &Observation<'_>, wall: &Hit) -> Self {
        let is_back = wall.impact_normal.dot(seen.segment.travel()) > 0.0;
        let normal = if is_back { -wall.impact_normal } else { wall.impact_normal };
        Self { origin: seen.segment.origin, point: wall.impact_point, normal }
    }

    fn exit(self, seen: &Observation<'_>) -> Option<Residual> {
        let measured = (self.point - seen.segment.to.location).dot(self.normal);
        (measured > 0.0).then(|| {
            let summary =
                format!("Went through a solid surface, and came out {measured:.0} cm behind it.");
            Residual::new(Rule::Noclip, Size::Double, self.origin, (measured, 0.0, "cm"), summary)
        })
    }
}

impl MovementRule for Noclip {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        self.0 = self.0.or_else(|| Entry::find(seen, world));
        self.0.take_if(|_| !seen.segment.to.is_buried())?.exit(seen)
    }

    fn scope(&self) -> Scope {
        Scope::Steps
    }

    fn skip(&mut self, seen: &Observation<'_>) {
        // A leap within the wall does not take it back out.
        self.0 = self.0.filter(|_| seen.leap.is_some_and(|it| !it.approaches));
    }

    fn explains_segment(&self) -> bool {
        true
    }

    fn is_at_rest(&self) -> bool {
        self.0.is_none()
    }
}
