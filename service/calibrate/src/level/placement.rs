//! Tells which axes and scale put a level under its players' feet.
//!
//! Indexing a level anew for each would take minutes. So rays are taken the other way, from the
//! game's space into one copy of the level.

use std::sync::Arc;

use surefoot_sim::{DAffine3, DMat3, DVec3, Level, LevelSource, Surroundings};

use super::{apart, half_height_over, standing};
use crate::numbers::{densest, share, spread};
use crate::play::Sample;

/// Rays of each kind for one placement. A first few of them sort out the hopeless ones.
const RAYS: [usize; 2] = [16, 200];
/// Heights over the floor this near each other are the same, in cm.
const SAME_HEIGHT: f64 = 2.0;
/// The copy is at least this long across, in cm. A smaller one is all within every query's margin.
const LEAST_SIZE: f64 = 5_000.0;

/// How well the play fits a level that has been turned and scaled.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Its position among those that were offered.
    pub index: usize,
    /// From 0 to 1: whether walkers have a floor at one depth, pass through nothing, and are stopped
    /// by walls.
    pub fit: f64,
}

/// Rates each of `changes`, which turn or mirror the level about its origin and scale it evenly.
///
/// The best comes first, and of near equals the earliest. With no walking to go by, it gives none.
pub fn rank_placements(
    sample: &Sample,
    source: &LevelSource,
    level: &Arc<Level>,
    changes: &[DMat3],
) -> Vec<Placement> {
    /// Fits in the same band of this width are equal.
    const BAND: f64 = 0.04;
    let probes = Probes::of(sample);
    if probes.feet.len() < RAYS[0] {
        return Vec::new();
    }
    let (level, growth) = enlarged(source, level).unwrap_or((level.clone(), 1.0));
    let mut world = Surroundings::new(level);
    let rate = |(index, change): (usize, &DMat3)| {
        let mut view = View { world: &mut world, into: change.inverse() * growth };
        Placement { index, fit: probes.fit(&mut view) }
    };
    let mut ranking: Vec<_> = changes.iter().enumerate().map(rate).collect();
    let best = ranking.iter().map(|it| it.fit).fold(0.0, f64::max);
    ranking.sort_by_key(|it| ((best - it.fit) / BAND) as u32);
    ranking
}

fn enlarged(source: &LevelSource, level: &Level) -> Option<(Arc<Level>, f64)> {
    let bounds = level.bounds();
    let growth = Some(LEAST_SIZE / bounds.min.distance(bounds.max)).filter(|&it| it > 2.0)?;
    let mut copy = LevelSource::default();
    (copy.shapes, copy.instances) = (source.shapes.clone(), source.instances.clone());
    for instance in &mut copy.instances {
        instance.transform = DAffine3::from_scale(DVec3::splat(growth)) * instance.transform;
    }
    Some((Arc::new(Level::new(&copy).ok()?), growth))
}

/// A level as it would lie in the game's space.
struct View<'a> {
    world: &'a mut Surroundings,
    /// From the game's space to the level's.
    into: DMat3,
}

impl View<'_> {
    /// How far a ray gets, in cm, and the normal of what it hits.
    fn cast(&mut self, start: DVec3, travel: DVec3) -> Option<(f64, DVec3)> {
        let hit = self.world.cast_ray(self.into * start, self.into * travel)?;
        let normal = (self.into.transpose() * hit.normal).normalize_or_zero();
        Some((f64::from(hit.fraction) * travel.length(), normal))
    }

    fn is_within(&self, point: DVec3, reach: f64) -> bool {
        self.world.level().bounds().distance_to(self.into * point)
            <= reach * self.into.x_axis.length()
    }

    /// Whether the whole level is narrower than `length`.
    fn is_smaller_than(&self, length: f64) -> bool {
        let bounds = self.world.level().bounds();
        bounds.min.distance(bounds.max) < length * self.into.x_axis.length()
    }
}

/// What the play says about any level that it took place in.
struct Probes {
    /// Where walkers were.
    feet: Vec<DVec3>,
    /// Ways that they went, each from a start.
    paths: Vec<(DVec3, DVec3)>,
    /// Ways that they could not go.
    pushes: Vec<(DVec3, DVec3)>,
    half_height: f64,
    radius: f64,
}

impl Probes {
    fn of(sample: &Sample) -> Self {
        let movement = &sample.settings.movement;
        let (half_height, radius) =
            (movement.capsule_half_height.into(), movement.capsule_radius.into());
        // A way no longer than this cannot have cut a corner.
        let strides = sample.clips.iter().flat_map(|clip| {
            let claims = apart(clip.claims.iter(), usize::MAX);
            Vec::from_iter(
                claims.windows(3).map(|it| (it[0].location, it[2].location - it[0].location)),
            )
        });
        let paths: Vec<_> = strides.filter(|it| it.1.length() < 3.0 * radius).collect();
        let pressing = sample.claims().filter(|it| it.pressing.is_some() && !it.is_crowded);
        let pushes = apart(pressing, RAYS[1]).into_iter();
        Self {
            feet: standing(sample, RAYS[1]).iter().map(|it| it.location).collect(),
            paths: spread(&paths, RAYS[1]),
            pushes: pushes.filter_map(|it| Some((it.location, it.pressing?))).collect(),
            half_height,
            radius,
        }
    }

    fn fit(&self, view: &mut View<'_>) -> f64 {
        let depth = 3.0 * self.half_height;
        let within = self.feet.iter().filter(|&&it| view.is_within(it, depth)).count();
        if share(within, self.feet.len()) < 0.25 || view.is_smaller_than(depth) {
            return 0.0;
        }
        let hope = self.footing(view, &spread(&self.feet, RAYS[0]));
        if hope < 0.25 {
            return hope;
        }
        let blocked = self.paths.iter().filter(|it| view.cast(it.0, it.1).is_some()).count();
        let is_open = |it: &&(DVec3, DVec3)| view.cast(it.0, it.1 * 2.0 * self.radius).is_none();
        let unstopped = self.pushes.iter().filter(is_open).count();
        // A wall is crossed in a moment, so each crossing weighs much. A low one escapes a ray.
        self.footing(view, &self.feet)
            * (1.0 - 5.0 * share(blocked, self.paths.len())).max(0.5)
            * (1.0 - 0.3 * share(unstopped, self.pushes.len().max(5)))
    }

    /// The share of `feet` that are at one height over a floor, which need not be the profile's.
    fn footing(&self, view: &mut View<'_>, feet: &[DVec3]) -> f64 {
        let floors =
            feet.iter().filter_map(|&it| view.cast(it, DVec3::Z * -3.0 * self.half_height));
        let mut heights: Vec<_> =
            floors.map(|(drop, normal)| half_height_over(drop, normal, self.radius)).collect();
        heights.retain(|&height| height > self.half_height / 4.0);
        densest(&mut heights, SAME_HEIGHT).map_or(0.0, |(height, count)| {
            let is_as_given = (height - self.half_height).abs() < SAME_HEIGHT;
            share(count, feet.len()) * if is_as_given { 1.0 } else { 0.9 }
        })
    }
}
