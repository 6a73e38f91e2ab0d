//! Whether there is a way between two places, for a claim whose route was not seen.
//!
//! The search moves a point over a grid, and lets it through any opening and over anything that a
//! jump could clear. So it finds every way that a capsule has, and some that it has not.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use surefoot_sim::{Capsule, Character, DVec2, DVec3, Hit, Surroundings};

use super::footing::lower_cap;
use super::{MovementLimits, STANDING_GAP, Trail};

/// The side of a cell, in radii: a passage that a capsule fits through holds a row of them.
const CELL: f64 = 1.3;

/// The most between two heights that are tried, in cm. A crouched capsule is taller.
const LAYER: f64 = 60.0;

/// What a ledge may be higher than it seems to a point, in cm.
const LEDGE_SLACK: f64 = 10.0;

/// How much longer a way along the grid can be than the straight one.
const GRID_DETOUR: f64 = 1.09;

/// A face that is steeper than walkable by less, as a normal's Z, may have floor beside it.
const NEARLY_WALKABLE: f64 = 0.1;

/// The time from one jump off a wall to the next, in seconds.
const KICK_PERIOD: f64 = 0.4;

/// Rays that a search may cast for each second of play, and the most seconds that count.
/// They bound the work, whatever the client claims.
const RAYS_A_SECOND: f64 = 24_000.0;
const LONGEST_BUDGET: f64 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    Exists,
    /// Everything in reach has been searched.
    None,
    /// There was too much to search.
    Unknown,
}

/// Lengths are in cm.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) from: Capsule,
    pub(crate) to: Capsule,
    /// The most ground that the character could have covered, in this many seconds.
    pub(crate) length: f64,
    pub(crate) seconds: f64,
    /// The highest that its centre could have got from the start with no new foothold.
    pub(crate) ceiling: f64,
    /// Whether something else than a jump may have lifted it.
    pub(crate) may_fly: bool,
    /// For a way that a correction made: the claims that it replaced, and how far from them it kept.
    pub(crate) corridor: Option<(&'a Trail, f64)>,
    /// The real seconds that pay for its rays.
    pub(crate) budget: f64,
}

/// A place that the search has got to. Heights are of the centre of the capsule's lower cap.
#[derive(Debug, Clone, Copy)]
struct Node {
    cell: (i32, i32),
    /// Just above the floor.
    low: f64,
    /// As high as the character can be here.
    ceiling: f64,
    travelled: f64,
    /// Whether `ceiling` has what an ability gains at a wall in this cell.
    has_used_wall: bool,
}

/// How a cell's floor was first got to. Lengths are in cm.
#[derive(Debug, Clone, Copy)]
struct Visit {
    /// At which it was entered.
    height: f64,
    ceiling: f64,
    travelled: f64,
}

impl Visit {
    fn covers(&self, ceiling: f64, travelled: f64) -> bool {
        ceiling <= self.ceiling + LEDGE_SLACK && travelled >= self.travelled
    }
}

/// A face of the level on the line between two points, from either side. Bodies are left out, since
/// the client may see them elsewhere.
pub(crate) fn wall_between(world: &mut Surroundings, from: DVec3, to: DVec3) -> Option<Hit> {
    let hit = world.cast_two_sided_ray(from, to - from);
    hit.filter(|hit| hit.obstacle.body.is_none() && !hit.started_inside())
}

impl Search<'_> {
    #[cold]
    pub(crate) fn run(
        &self,
        character: &Character,
        limits: &MovementLimits,
        world: &mut Surroundings,
    ) -> Way {
        let [start, goal] = [self.from, self.to].map(|it| it.centre.with_z(lower_cap(&it)));
        let radius = f64::from(self.from.radius);
        let side = (CELL * radius).max(1.0);
        let longest = GRID_DETOUR * self.length + 2.0 * side;
        let abilities = &character.settings().abilities;
        let climbs = || character.envelopes().iter().filter(|(_, it)| it.max_climb_speed > 0.0);
        let may_fly = self.may_fly
            || abilities.grapple.is_some()
            || climbs().any(|(_, it)| it.surface_distance == 0.0);
        let kicks = if character.envelopes().is_empty() {
            0.0
        } else {
            (self.seconds / KICK_PERIOD).floor()
        };
        let jumps = (1.0 + f64::from(limits.air_jumps)) * limits.full_jump();
        let above_floor = limits.step_height.max(radius + jumps) + STANDING_GAP + LEDGE_SLACK;
        let walkable = f64::from(character.settings().movement.walkable_floor_z) - NEARLY_WALKABLE;
        let highest = start.z.max(goal.z) + longest / 2.0 + above_floor + kicks * jumps;
        // What an ability can add to the ceiling, beside a wall.
        let by_wall = if climbs().next().is_some() { f64::INFINITY } else { kicks * jumps };
        let most_rays = (RAYS_A_SECOND * self.budget.min(LONGEST_BUDGET)) as u32;
        let lowest = start.z.min(goal.z)
            - longest / 2.0
            - limits.gravity * self.seconds * self.seconds / 8.0;

        let place = |(x, y): (i32, i32), z: f64| {
            (start.truncate() + DVec2::new(x.into(), y.into()) * side).extend(z)
        };
        let left = |cell| place(cell, 0.0).truncate().distance(goal.truncate());
        // Where a point that has got to `at` with this ceiling comes down, and how high it can get then.
        let settle = |world: &mut Surroundings, cell, z: f64, ceiling: f64, travelled| {
            let floor = world.cast_ray(place(cell, z), DVec3::Z * (lowest - z).min(0.0));
            let low = floor.map_or(lowest, |hit| hit.impact_point.z + STANDING_GAP).min(z);
            let stands = floor.is_some_and(|hit| hit.impact_normal.z.abs() >= walkable);
            let is_wet = world.level().medium_at(place(cell, z)).is_water;
            let base = if is_wet { z } else { low - STANDING_GAP };
            let ceiling = if stands || is_wet { ceiling.max(base + above_floor) } else { ceiling };
            Node { cell, low, ceiling: ceiling.min(highest), travelled, has_used_wall: false }
        };
        let ceiling = if may_fly {
            highest
        } else {
            (self.ceiling - self.from.half_axis()).max(start.z) + LEDGE_SLACK
        };
        let mut nodes = vec![settle(world, (0, 0), start.z, ceiling, 0.0)];
        let (mut open, mut seen, mut rays) =
            (BinaryHeap::from([(Reverse(0), 0)]), HashMap::new(), 0);
        while let Some((_, index)) = open.pop() {
            let Node { cell, low, ceiling, travelled, mut has_used_wall } = nodes[index];
            let roof = wall_between(world, place(cell, low), place(cell, ceiling.max(low)));
            let top = roof.map_or(ceiling, |hit| hit.impact_point.z - STANDING_GAP).max(low);
            if left(cell) <= 1.5 * side
                && goal.z <= ceiling
                && wall_between(world, place(cell, goal.z.clamp(low, top)), goal).is_none()
            {
                return Way::Exists;
            }
            for (x, y) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)] {
                let next = (cell.0 + x, cell.1 + y);
                let travelled = travelled + side * f64::from(x * x + y * y).sqrt();
                let is_open = travelled + left(next) <= longest
                    && self.corridor.is_none_or(|(trail, width)| {
                        trail.passes_within(place(next, 0.0).truncate(), width)
                    });
                // On open ground, most neighbours have been entered as high and as soon already.
                let is_known =
                    seen.get(&(next, (low / LAYER).floor() as i64)).is_some_and(|it: &Visit| {
                        it.height >= top - LEDGE_SLACK && it.covers(ceiling, travelled + side)
                    });
                let mut z = if is_open && !is_known { top } else { continue };
                while z >= low {
                    rays += 2;
                    if rays > most_rays {
                        return Way::Unknown;
                    }
                    let mut below = z;
                    if wall_between(world, place(cell, z), place(next, z)).is_none() {
                        let node = settle(world, next, z, ceiling, travelled);
                        let key = (next, (node.low / LAYER).floor() as i64);
                        if !seen
                            .get(&key)
                            .is_some_and(|it| it.covers(node.ceiling, travelled + side))
                        {
                            seen.insert(key, Visit { height: z, ceiling: node.ceiling, travelled });
                            open.push((
                                Reverse((travelled + 2.0 * left(next)) as u64),
                                nodes.len(),
                            ));
                            nodes.push(node);
                        }
                        below = node.low;
                    } else if !std::mem::replace(&mut has_used_wall, true) && by_wall > 0.0 {
                        let ceiling = ceiling.max(low + above_floor + by_wall).min(highest);
                        if ceiling > nodes[index].ceiling + LEDGE_SLACK {
                            open.push((Reverse(0), nodes.len()));
                            nodes.push(Node { ceiling, has_used_wall, ..nodes[index] });
                        }
                    }
                    z = if below > low + radius {
                        (below - LAYER).max(low + radius / 2.0)
                    } else {
                        break;
                    };
                }
            }
        }
        Way::None
    }
}
