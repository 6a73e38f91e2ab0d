//! `noclip`: passing through the level.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Capsule, DVec3, Hit, Surroundings};

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::reach::{Search, Way, envelope_of, wall_between};
use crate::tolerance::{CONTACT_SLACK, IN_FLIGHT, ROUNDING};

/// A second line is tried this far above the highest step, for walls below the waist, in cm.
const ABOVE_STEP: f64 = 10.0;

/// A claim this near to the replay has gone the same way, even if that was a push out of the level, in cm.
const SAME_ROUTE: f64 = 5.0;

/// No difference between two copies of a level puts a capsule this far into it, in cm.
const DEEP: f64 = 8.0;

/// A way that drops this many times as far as it runs is straight down.
const STRAIGHT_DOWN: f64 = 10.0;

/// How far two pasts may have been apart beyond that, and two marks of the trail, in cm.
const CORRIDOR: f64 = 150.0;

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
    /// Whether another pawn, a body or a crevice may have put it there.
    #[serde(default)]
    is_pushed: bool,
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

/// A face on either of the lines between two capsules.
fn wall_on_lines(
    seen: &Observation<'_>,
    world: &mut Surroundings,
    capsules: [Capsule; 2],
) -> Option<Hit> {
    lines_between(seen, capsules).into_iter().find_map(|[from, to]| wall_between(world, from, to))
}

/// Whether the client may have left the replay's route, in a mode that collides.
fn has_own_route(seen: &Observation<'_>) -> bool {
    let collides = |mode| envelope_of(seen.character, mode).is_none_or(|(_, it)| it.clear_path);
    !seen.comparison.agrees()
        && seen.comparison.error > SAME_ROUTE
        && collides(seen.last_mode)
        && collides(seen.mode)
}

/// The wall between the ends of a search, if no way leads round it.
fn sealing_wall(
    seen: &Observation<'_>,
    world: &mut Surroundings,
    search: Search<'_>,
) -> Option<Hit> {
    let wall = wall_on_lines(seen, world, [search.from, search.to])?;
    (search.run(seen.character, seen.limits, world) == Way::None).then_some(wall)
}

/// A leap to a place that has no way to it, from the last claim or from where a correction leads.
/// `searched` is the time of the last search, since only the time since then pays for one.
pub(super) fn behind_wall(
    seen: &Observation<'_>,
    world: &mut Surroundings,
    searched: &mut Option<f64>,
) -> Option<Residual> {
    let (segment, anchor) = (seen.segment, seen.character.capsule_of(seen.anchor));
    if !has_own_route(seen) || segment.to.has_axis_inside(seen.character) || !seen.is_modelled {
        return None;
    }
    wall_on_lines(seen, world, [anchor, segment.to.capsule(seen.character)])?;
    // The corrected past parted from the old one up to a correction's time ago.
    let seconds = segment.seconds + 2.0 * f64::from(seen.delays.correction.min(IN_FLIGHT));
    let length = segment.allowed_run.max(seen.limits.run_speed * seconds).max(2.0 * segment.run());
    // The same moves made both, so they were never much further apart than they are now.
    let width = segment.run() + segment.allowed_run + seen.comparison.anchor_error + CORRIDOR;
    let corridor = (!seen.disturbances.has_unseen_steps).then_some((seen.trail, width));
    let now = seen.sent.server_time.unwrap_or(segment.origin.timestamp.into());
    let budget = searched.replace(now).map_or(f64::INFINITY, |then| (now - then).abs());
    let wall =
        sealing_wall(seen, world, Search { seconds, length, corridor, budget, ..seen.search() })?;
    let residual = Entry::through(seen, &wall).exit(seen)?;
    Some(residual.of_measure("sealed_wall"))
}

/// A claim that goes deeper into a wall which holds the server's pawn, and so is the game's too.
fn into_wall(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
    let (segment, depth) = (seen.segment, seen.segment.to.depth);
    let is_held =
        seen.own_outcome.is_some_and(|it| it.location.distance(segment.to.location) > DEEP)
            && seen.comparison.passage.server_collided;
    (is_held
        && seen.is_modelled
        && !(seen.disturbances.is_in_crowd || seen.delays.are_long())
        && depth > DEEP.max(segment.from.depth)
        // The replay can be wedged in a wall too, and a claim that agrees with it shows no depth.
        && depth - segment.from.depth <= segment.run() + CONTACT_SLACK
        && segment.run() > segment.rise().abs()
        && has_wall_at_knees(seen, world))
    .then(|| {
        let summary =
            format!("Went {depth:.0} cm into a solid surface that stopped its server's pawn.");
        Residual::new(
            Rule::Noclip,
            Size::of(depth / DEEP),
            segment.origin,
            (depth, 0.0, "cm"),
            summary,
        )
        .of_measure("into_wall")
    })
}

/// A capsule of the wrong posture may be in a ceiling, but never in a wall at this height.
fn has_wall_at_knees(seen: &Observation<'_>, world: &mut Surroundings) -> bool {
    let capsules = [seen.segment.from, seen.segment.to].map(|it| it.capsule(seen.character));
    let [_, [from, to]] = lines_between(seen, capsules);
    let ahead =
        (to - from).with_z(0.0).normalize_or_zero() * (f64::from(capsules[1].radius) - DEEP);
    wall_between(world, from, to + ahead).is_some()
}

impl Entry {
    fn find(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Self> {
        let segment = Some(seen.segment).filter(|_| has_own_route(seen))?;
        let capsules = [segment.from, segment.to].map(|stance| stance.capsule(seen.character));
        let is_sunk =
            segment.from.depth.max(segment.to.depth) > f64::from(capsules[0].radius) / 2.0;
        let longest = segment.allowed_run + segment.allowed_rise.max(segment.rise().abs());
        let wall = if segment.is_gap() {
            seen.is_modelled.then(|| sealing_wall(seen, world, seen.search()))?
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

    /// A correction puts nobody deep into a wall, so a leap that ends there has gone in by itself.
    fn find_in_leap(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Self> {
        let to = seen.segment.to;
        let is_inside = seen.leap.is_some_and(|it| !it.approaches)
            && to.depth_aside > DEEP
            && to.is_in_level(seen.character, world);
        let radius = f64::from(to.capsule(seen.character).radius);
        let is_that_wall = |it: &Self| (it.point - to.location).dot(it.normal) < 2.0 * radius;
        is_inside.then(|| Self::find(seen, world))?.filter(is_that_wall)
    }

    fn through(seen: &Observation<'_>, wall: &Hit) -> Self {
        let is_back = wall.impact_normal.dot(seen.segment.travel()) > 0.0;
        let normal = if is_back { -wall.impact_normal } else { wall.impact_normal };
        let (segment, lately) = (seen.segment, seen.disturbances);
        // A push is sudden, and at most as long as two capsules can overlap.
        let width = 2.0 * f64::from(segment.to.capsule(seen.character).radius);
        let is_sudden = (CONTACT_SLACK..width).contains(&(segment.run() - segment.allowed_run));
        let is_moved = is_sudden
            || segment.is_gap()
            || lately.is_carried
            || seen.is_helped()
            || seen.may_be_corrected;
        // One that stands pressed against a slant may be wedged. The engine frees it by the shortest
        // way, which may be through its floor.
        let is_dropped = segment.is_rough
            && seen.comparison.passage.collided
            && seen.paces[1].velocity.length() * seen.paces[1].seconds <= ROUNDING
            && segment.run() < -segment.rise() / STRAIGHT_DOWN;
        let is_pushed = (lately.is_in_crowd && is_moved) || is_dropped;
        Self { origin: segment.origin, point: wall.impact_point, normal, is_pushed }
    }

    fn exit(self, seen: &Observation<'_>) -> Option<Residual> {
        let measured = (self.point - seen.segment.to.location).dot(self.normal);
        (measured > 0.0).then(|| {
            let summary =
                format!("Went through a solid surface, and came out {measured:.0} cm behind it.");
            let size = if self.is_pushed { Size::Double } else { Size::Tenfold };
            Residual::new(Rule::Noclip, size, self.origin, (measured, 0.0, "cm"), summary)
        })
    }
}

impl MovementRule for Noclip {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        if seen.is_displaced() {
            self.skip(seen);
            self.0 = self.0.or_else(|| Entry::find_in_leap(seen, world));
            return None;
        }
        self.0 = self.0.or_else(|| Entry::find(seen, world));
        let entry = self.0.take_if(|_| !seen.segment.to.is_inside(seen.character));
        entry.and_then(|it| it.exit(seen)).or_else(|| into_wall(seen, world))
    }

    fn scope(&self) -> Scope {
        Scope::Claims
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
